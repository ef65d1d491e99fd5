package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// A Describer is a [Source] that knows more of itself than its length.
type Describer interface {
	Describe() Description
}

// A Description is what is known of a source without reading its samples. Any field
// may be empty.
type Description struct {
	// Format and Split say how [Open] read the files, and Targets what the samples have beside
	// their images. PassedOver words the splits and the files that it left out.
	Format, Split       string
	Targets, PassedOver []string
	Samples             int
	PerBox              bool // they are boxes: see [Choice.PerBox]

	// Classes names the labels from FirstLabel up.
	Classes    []string
	FirstLabel int

	// CategoryIDs has COCO's own id for each label from 0 up, or -1 for a label that has none. It is
	// nil for other formats, and for sources that give one class different ids.
	CategoryIDs []int64

	// Files holds the number of samples in each of the files that store several, in
	// order. They add up to the source's length. A local shuffle keeps each together.
	Files []int

	// Weights, unless nil, says how often each sample is to come in an epoch, in proportion to the others.
	Weights []float64

	// Fingerprint changes when the list of samples does, and FileNames when the names do of the files
	// that the list leads to, so that a run is not resumed on other data. Both stay the same when the data is moved.
	Fingerprint, FileNames string

	numbered bool // labels are stored as numbers, so the fingerprint does without the classes' names
}

// Describe returns the description of a source, which has only its length unless it is a [Describer].
func Describe(s Source) (d Description) {
	if describer, ok := s.(Describer); ok {
		d = describer.Describe()
	}
	d.Samples = s.Len()
	return d
}

// add takes in how another source was read.
func (d *Description) add(other Description) {
	union := func(all, more []string) []string {
		return append(all, where(more, func(text string) bool { return text != "" && !slices.Contains(all, text) })...)
	}
	join := func(all, more string) string {
		return strings.Join(union(union(nil, strings.Split(all, " + ")), []string{more}), " + ")
	}
	d.Format, d.Split = join(d.Format, other.Format), join(d.Split, other.Split)
	d.PerBox = d.PerBox || other.PerBox
	d.Targets, d.PassedOver = union(d.Targets, other.Targets), union(d.PassedOver, other.PassedOver)
}

// String says what was read, and on a second line what was passed over, if anything was.
func (d Description) String() string {
	text := counted(d.Samples, "sample", "samples")
	if d.PerBox {
		text += " (one for each box)"
	}
	if d.Format != "" {
		text += " read as " + d.Format
	}
	if d.Split != "" {
		text += ", split " + d.Split
	}
	if len(d.Classes) > 0 {
		text += fmt.Sprintf(", %s (%s)", counted(len(d.Classes), "class", "classes"), strings.Join(d.Classes[:min(len(d.Classes), 3)], ", "))
		if len(d.Classes) > 3 {
			text = strings.TrimSuffix(text, ")") + ", ...)"
		}
	}
	if len(d.Targets) > 0 {
		text += ", with " + strings.Join(d.Targets, ", ")
	} else if d.Format != "" {
		text += ", with no labels or targets"
	}
	if d.Weights != nil {
		text += ", drawn by weight"
	}
	if len(d.PassedOver) > 0 {
		text += "\npassed over: " + strings.Join(d.PassedOver[:min(len(d.PassedOver), maxShown)], "; ")
	}
	return text
}
