package dataset

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/storage"
)

// connect moves to the network's file system, if a path or an option is an address. It returns the
// paths without their credentials, which nothing else in this package sees.
func (o *opening) connect(paths []string) (names []string, err error) {
	all := append(slices.Clone(paths), o.images, o.masks)
	first := slices.IndexFunc(all, storage.IsAddress)
	if first < 0 {
		return paths, nil
	}
	if storage.Connect == nil {
		return nil, fmt.Errorf(`%s is an address: import _ "github.com/fixpix/fixpix/dataset/remote" to read it`, storage.Redact(all[first]))
	}
	network, err := storage.Connect()
	if err != nil {
		return nil, err
	}
	for i, address := range all {
		if !storage.IsAddress(address) {
			continue
		}
		if all[i], err = network.Admit(address); err != nil {
			return nil, err
		}
	}
	o.FS, o.images, o.masks = network, all[len(paths)], all[len(paths)+1]
	return all[:len(paths)], nil
}
