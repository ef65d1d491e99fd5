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
func (s *Set) holdOut(catalog Catalog, share float64, val bool) (indexes []int, err error) {
	classes := map[int32][]int{}
	for i, label := range catalog.Labels {
		classes[label] = append(classes[label], i)
	}
	type sample struct {
		label int32
		name  string
	}
	held := map[sample]bool{}
	for label, members := range classes {
		tickets := s.ranked(catalog, members)
		for _, t := range tickets[:heldOutOf(len(tickets), share)] {
			held[sample{label, t.name}] = true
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

// A ticket is a name's place in the ranking of its class.
type ticket struct {
	name   string
	hash   [sha256.Size]byte
	source string // its fingerprint, which settles the order of names that several sources share
}

// ranked returns the different names of some samples, in an order that does not depend on where any source is stored.
func (s *Set) ranked(catalog Catalog, indexes []int) []ticket {
	names, seen := make([][]string, len(s.parts)), map[string]bool{}
	var lone []string // sources of one sample, such as .npz files, count as one
	for _, i := range indexes {
		name := catalog.Names[i]
		if seen[name] { // a file that is listed twice stays on one side
			continue
		}
		seen[name] = true
		if n, _ := locate(s.ends, s.stored(i)); s.parts[n].Len() > 1 {
			names[n] = append(names[n], name)
		} else {
			lone = append(lone, name)
		}
	}
	tickets := ticketsOf(lone, "")
	for n, p := range s.parts {
		if names[n] != nil {
			tickets = append(tickets, ticketsOf(names[n], Describe(p.Source).Fingerprint)...)
		}
	}
	slices.SortStableFunc(tickets, func(a, b ticket) int {
		return cmp.Or(bytes.Compare(a.hash[:], b.hash[:]), strings.Compare(a.source, b.source))
	})
	return tickets
}

// ticketsOf hashes some different paths of one source, each by as few of its last parts as tell it from the others.
func ticketsOf(names []string, source string) []ticket {
	uses := map[string]int{}
	for _, name := range names {
		uses[path.Base(name)]++
	}
	for _, name := range names {
		if uses[path.Base(name)] > 1 {
			for _, ending := range endings(name)[1:] {
				uses[ending]++
			}
		}
	}
	tickets := make([]ticket, len(names))
	for i, name := range names {
		key := path.Base(name)
		if uses[key] > 1 {
			for _, key = range endings(name) {
				if uses[key] == 1 {
					break
				}
			}
		}
		tickets[i] = ticket{name, sha256.Sum256([]byte(norm.NFC.String(key))), source}
	}
	return tickets
}

// endings returns a path's last part, its last two, and so on.
func endings(name string) (all []string) {
	for i := len(name) - 1; i >= 0; i-- {
		if name[i] == '/' {
			all = append(all, name[i+1:])
		}
	}
	return append(all, name)
}
