package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The sets of files that need no peer. Each set is a folder of the inputs, and Pillow makes
// the others when they are first wanted: bench/peers/pillow_library.py lists them.
const (
	photoSet = "photos"
	pngSet   = "png"
	largeSet = "large" // if --large is given
)

const mostLargePhotos = 4

// stageLarge takes the large photos from a folder.
func (in *inputs) stageLarge(folder string) error {
	var large inputs
	if err := large.pick(folder, mostLargePhotos); err != nil {
		return fmt.Errorf("--large: %w", err)
	}
	in.sets[largeSet] = large.jpegs
	return writeNumbered(filepath.Join(in.dir, largeSet), ".jpg", large.jpegs)
}

// readSet adds a set that a peer has written.
func (in *inputs) readSet(name string) error {
	entries, err := os.ReadDir(filepath.Join(in.dir, name))
	files := make([][]byte, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		files[i], err = os.ReadFile(filepath.Join(in.dir, name, entries[i].Name()))
	}
	if err == nil && len(files) > 0 {
		in.sets[name] = files
	}
	return err
}

// provide reports whether a row's files are there, having asked Pillow for them if need be.
func (s *session) provide(r row) bool {
	if r.set == "" || r.files(s.inputs) != nil {
		return true
	}
	i := slices.IndexFunc(s.running, func(p *peer) bool { return p.versions[pillow] != "" })
	if i < 0 {
		s.note("The rows whose files Pillow makes are left out.")
		return false
	}
	a, err := s.running[i].ask(request{Make: r.set})
	if text, failed := a.Errors[pillow]; failed {
		err = errors.New(text)
	}
	if err == nil {
		err = s.inputs.readSet(r.set)
	}
	if err != nil {
		s.fault(err, "Pillow could not make the files for `%s`.", r.name)
	}
	return r.files(s.inputs) != nil
}
