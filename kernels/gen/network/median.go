// Package network describes the median's kernels as networks of minima and maxima, which both the
// AVX2 and the NEON generator compile.
//
// One kernel takes a source row into scratch, as integers. For a median of k by k, the next sorts the
// run of k pixels around each, once for all the windows that hold that run. The last merges k+1 such
// rows into two rows of medians, whose windows share k-1 of them. Runs of three are quicker to sort
// again than to store.
package network

import "fmt"

// Signature is that of every kernel. rows lists where each of its rows starts. It makes n bytes of
// each plane, rounded up to a vector, and may keep values in the [SpillBytes] at spills.
const Signature = "func(rows **byte, n, pixel int, spills *byte)"

// SpillBytes is the room for values that find no register.
const SpillBytes = 1024

// A Kernel treats each lane of its vectors alike.
type Kernel struct {
	Name, Doc string
	Floats    bool // its values are float32, and not bytes
	Rows      []Row
	steps     []*value
}

// A Row holds a vector of each of its planes in turn.
type Row struct {
	Planes  int
	Shifted bool // it has only one plane, which is read again a pixel further on for each of the others
	Image   bool // it is not scratch, and so is worth prefetching
}

// Step returns how many vectors the row holds for each turn of a loop.
func (r Row) Step() int {
	if r.Shifted {
		return 1
	}
	return r.Planes
}

// A value is what one step makes.
type value struct {
	op    Op
	of    []*value
	place Place // of a load or a store
}

// Kernels returns every network.
func Kernels() (all []*Kernel) {
	for _, kind := range []string{"Bytes", "Floats"} {
		add := func(name, doc string) *Kernel {
			all = append(all, &Kernel{Name: name + kind, Doc: doc, Floats: kind == "Floats"})
			return all[len(all)-1]
		}
		k := add("take", "copies a row, as integers of the same order.")
		k.output(false, k.ordered(k.input(Row{Planes: 1, Image: true})[0]))

		k = add("median3", "makes two rows of medians from 4 that were taken.")
		k.medians(3, func() []*value { return k.sortedRun(3) })

		for _, size := range []int{5, 7} {
			k = add(fmt.Sprint("sort", size), "sorts the runs of a row into the planes of another.")
			k.output(false, k.sortedRun(size)...)

			k = add(fmt.Sprint("median", size), fmt.Sprintf("makes two rows of medians from %d sorted ones.", size+1))
			k.medians(size, func() []*value { return k.input(Row{Planes: size}) })
		}
	}
	return all
}

// sortedRun adds a row, and returns so many of its pixels in order.
func (k *Kernel) sortedRun(size int) []*value {
	var singles [][]*value
	for _, v := range k.input(Row{Planes: size, Shifted: true}) {
		singles = append(singles, []*value{v})
	}
	return k.ranks(singles, 0, size-1)
}

// medians adds size+1 rows of sorted runs, and the two rows that are made of them.
func (k *Kernel) medians(size int, nextRun func() []*value) {
	var runs [][]*value
	for range size + 1 {
		runs = append(runs, nextRun())
	}
	middle := size * size / 2
	shared := k.ranks(runs[1:size], middle-size, middle)
	for _, own := range [][]*value{runs[0], runs[size]} {
		k.output(true, k.ordered(k.merge(shared, own)[size]))
	}
}

// ranks returns the values from lo to hi, in order, of some sorted lists of one length. Each half
// leaves out what would miss those ranks whatever the other half held.
func (k *Kernel) ranks(lists [][]*value, lo, hi int) []*value {
	if len(lists) == 1 {
		return lists[0][lo : hi+1]
	}
	half := (len(lists) + 1) / 2
	m, n := half*len(lists[0]), (len(lists)-half)*len(lists[0])
	a := k.ranks(lists[:half], max(lo-n, 0), min(hi, m-1))
	b := k.ranks(lists[half:], max(lo-m, 0), min(hi, n-1))
	below := max(lo-n, 0) + max(lo-m, 0)
	return k.merge(a, b)[lo-below : hi-below+1]
}

// merge is Batcher's odd-even merge of two sorted lists.
func (k *Kernel) merge(a, b []*value) []*value {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0:
		return a
	case len(a) == 1 && len(b) == 1:
		return []*value{k.step(Min, a[0], b[0]), k.step(Max, a[0], b[0])}
	}
	even := k.merge(everyOther(a), everyOther(b))
	odd := k.merge(everyOther(a[1:]), everyOther(b[1:]))
	merged := []*value{even[0]}
	for even = even[1:]; len(even) > 0 && len(odd) > 0; even, odd = even[1:], odd[1:] {
		merged = append(merged, k.merge(even[:1], odd[:1])...)
	}
	return append(append(merged, even...), odd...)
}

func everyOther(list []*value) (half []*value) {
	for i := 0; i < len(list); i += 2 {
		half = append(half, list[i])
	}
	return half
}

// ordered takes a float32 to an int32 of the same order, or back. Bytes need no change.
func (k *Kernel) ordered(v *value) *value {
	if !k.Floats {
		return v
	}
	return k.step(Xor, v, k.step(SignMask, v))
}

func (k *Kernel) step(op Op, of ...*value) *value {
	v := &value{op: op, of: of}
	k.steps = append(k.steps, v)
	return v
}

// input adds a row, and returns its planes. They are loaded when they are wanted.
func (k *Kernel) input(row Row) (values []*value) {
	for plane := range row.Planes {
		values = append(values, &value{op: Load, place: Place{len(k.Rows), plane}})
	}
	k.Rows = append(k.Rows, row)
	return values
}

// output adds a row with these planes.
func (k *Kernel) output(image bool, values ...*value) {
	for plane, v := range values {
		k.step(Store, v).place = Place{len(k.Rows), plane}
	}
	k.Rows = append(k.Rows, Row{Planes: len(values), Image: image})
}
