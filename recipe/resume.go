package recipe

import (
	"iter"
	"slices"
)

// maxRespelledBytes is the most text that is hashed in search of equivalents, so that a refusal is quick.
const maxRespelledBytes = 1 << 20

// ResumeFingerprint returns the fingerprint to store with a run. It is that of the recipe without
// input.limits and input.allow_truncated, which decide whether a file is read and never what it
// becomes. So a run that stopped at such a file can go on once they admit it.
func (r *Recipe) ResumeFingerprint() string {
	d := r.document()
	d.Input.Limits, d.Input.AllowTruncated = limits{}, false
	return digest(newSpeller(r.spelledOut).document(d))
}

// Equivalents returns fingerprints that a run of r may have been stored under, starting with [Recipe.ResumeFingerprint].
// They are those with and without each key that changes no byte: a limit, allow_truncated, and an "antialias: false"
// that version 1 does not need.
func (r *Recipe) Equivalents() []string {
	fingerprints := []string{r.ResumeFingerprint(), r.Fingerprint()}
	var optional []string
	d, budget := r.document(), maxRespelledBytes
	newSpeller(func(path string) bool {
		optional = append(optional, path)
		return false
	}).document(d)
	inputs := d.Input.admissions()
	for kept := range subsets(optional) {
		s := newSpeller(func(path string) bool { return slices.Contains(kept, path) })
		for _, d.Input = range inputs {
			text := s.document(d)
			fingerprints = append(fingerprints, digest(text))
			if budget -= len(text); budget < 0 {
				return fingerprints
			}
		}
	}
	return fingerprints
}

// admissions returns in with every choice of its limits, with and without allow_truncated.
func (in input) admissions() (all []input) {
	given := slices.DeleteFunc(in.Limits.each(), func(l *limit) bool { return *l == 0 })
	whole := in.Limits
	for dropped := range subsets(given) {
		in.Limits = whole
		for _, l := range dropped {
			*l = 0
		}
		for _, in.AllowTruncated = range []bool{false, true} {
			all = append(all, in)
		}
	}
	return all
}

// subsets yields all of the items, and then every other choice of them.
func subsets[T any](items []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		if len(items) == 0 {
			yield(nil)
			return
		}
		for rest := range subsets(items[1:]) {
			if !yield(append(items[:1:1], rest...)) || !yield(rest) {
				return
			}
		}
	}
}
