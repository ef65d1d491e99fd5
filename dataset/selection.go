package dataset

import (
	"encoding/binary"
	"errors"
	"slices"
)

// selected returns a view of the samples at some indexes, in that order and numbered from 0.
// An index may come twice. The classes keep their numbers. Closing either set closes both.
func (s *Set) selected(indexes []int) (*Set, error) {
	if len(indexes) == 0 {
		return nil, errors.New("no sample is chosen")
	}
	view, fingerprint := *s, newDigest()
	view.chosen = make([]int, len(indexes))
	fingerprint.add("chosen", s.description.Fingerprint)
	var word [8]byte
	for i, index := range indexes {
		if err := checkIndex(s, index); err != nil {
			return nil, err
		}
		view.chosen[i] = s.stored(index)
		fingerprint.Write(binary.LittleEndian.AppendUint64(word[:0], uint64(index)))
	}
	view.boxes = pick(s.boxes, indexes)
	d := &view.description
	d.Samples, d.Fingerprint = len(indexes), fingerprint.String()
	d.Files, d.Weights = filesOf(d.Files, indexes), pick(d.Weights, indexes)
	return &view, nil
}

// stored returns a sample's place among all those of the set's parts.
func (s *Set) stored(index int) int {
	if s.chosen == nil {
		return index
	}
	return s.chosen[index]
}

// filesOf returns how many of some samples each file has, or nil if they are not in the files' order.
func filesOf(files, indexes []int) (counts []int) {
	if !slices.IsSorted(indexes) {
		return nil
	}
	end := 0
	for _, length := range files {
		end += length
		if n, _ := slices.BinarySearch(indexes, end); n > 0 {
			counts, indexes = append(counts, n), indexes[n:]
		}
	}
	return counts
}
