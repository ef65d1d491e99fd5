package dataset

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func (o *Options) sideOfHoldout() string {
	return splitWords[strings.ToLower(cmp.Or(o.Split, "train"))]
}

// holdOut returns the samples that are held out, or else the others, in the source's order.
//
// Each class is ranked by a hash of its names, and the first of those are held out. So the
// order of listing does not matter, and a new file moves at most one other across. What is
// hashed never changes, or a model would be validated on what it was trained on.
func holdOut(catalog Catalog, share float64, val bool) (indexes []int, err error) {
	classes := map[int32][]string{}
	for i, label := range catalog.Labels {
		classes[label] = append(classes[label], catalog.Names[i])
	}
	type sample struct {
		label int32
		name  string
	}
	held := map[sample]bool{}
	for label, names := range classes {
		names = ranked(distinct(names)) // a file that is listed twice stays on one side
		for _, name := range names[:heldOutOf(len(names), share)] {
			held[sample{label, name}] = true
		}
	}
	if len(held) == 0 {
		return nil, errors.New("no class has two samples, one to train on and one to hold out")
	}
	for i, name := range catalog.Names {
		if held[sample{catalog.Labels[i], name}] == val {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// heldOutOf returns the nearest number to a share of n that leaves neither side empty. A lone sample is trained on.
func heldOutOf(n int, share float64) int {
	return min(max(int(math.Round(share*float64(n))), 1), n-1)
}

// ranked sorts some different paths by a hash of what does not depend on where they are
// stored: the base name if no other has it, or else the path below the folder of them all.
func ranked(names []string) []string {
	uses, folder := map[string]int{}, names[0]
	for _, name := range names {
		uses[path.Base(name)]++
		for !strings.HasPrefix(name, folder) {
			folder = folder[:len(folder)-1]
		}
	}
	folder, _ = path.Split(folder)
	type ticket struct {
		hash [sha256.Size]byte
		name string
	}
	tickets := make([]ticket, len(names))
	for i, name := range names {
		key := path.Base(name)
		if uses[key] > 1 {
			key = name[len(folder):]
		}
		tickets[i] = ticket{sha256.Sum256([]byte(norm.NFC.String(key))), name}
	}
	slices.SortStableFunc(tickets, func(a, b ticket) int { return bytes.Compare(a.hash[:], b.hash[:]) })
	for i, t := range tickets {
		names[i] = t.name
	}
	return names
}
