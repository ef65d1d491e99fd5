package network

import "slices"

// An Op is what an instruction does.
type Op uint8

// The operations. Bytes compare as unsigned, and doublewords as signed.
const (
	Load Op = iota
	Store
	Min
	Max
	SignMask // a doubleword's sign, in all of its bits but the highest
	Xor
)

// A Place is a vector in memory. The row after a kernel's last is its spills.
type Place struct{ Row, Plane int }

// Shift returns how many pixels on from its row's pointer a place is, or else how many vectors.
func (k *Kernel) Shift(p Place) (pixels, vectors int) {
	if p.Row < len(k.Rows) && k.Rows[p.Row].Shifted {
		return p.Plane, 0
	}
	return 0, p.Plane
}

// An Instruction works on numbered registers.
type Instruction struct {
	Op    Op
	To    int   // unless it is a store
	Of    []int // unless it is a load
	Place Place // of a load or a store
}

// Compile returns one turn of k's loop, for so many registers of so many bytes.
func (k *Kernel) Compile(registers, bytes int) []Instruction {
	a := allocator{
		steps: needed(k.steps), held: make([]*value, registers),
		spilled: make([]*value, SpillBytes/bytes), spillRow: len(k.Rows),
	}
	for len(a.steps) > 0 {
		step := a.steps[0]
		in := Instruction{Op: step.op, Place: step.place}
		for _, operand := range step.of {
			in.Of = append(in.Of, a.fetch(operand))
		}
		if a.steps = a.steps[1:]; step.op != Store {
			in.To = a.take(step)
		}
		a.code = append(a.code, in)
	}
	return a.code
}

// needed returns the steps that lead to a store.
func needed(steps []*value) (kept []*value) {
	read := map[*value]bool{}
	for _, step := range slices.Backward(steps) {
		if step.op == Store || read[step] {
			kept = append(kept, step)
			for _, operand := range step.of {
				read[operand] = true
			}
		}
	}
	slices.Reverse(kept)
	return kept
}

// An allocator deals out registers. When none is free, it takes that of the value which is wanted last.
type allocator struct {
	steps    []*value // that are yet to come
	held     []*value // by each register
	spilled  []*value // to each plane of the spills
	spillRow int
	code     []Instruction
}

// wait returns how many steps come before the next that reads v.
func (a *allocator) wait(v *value) int {
	if i := slices.IndexFunc(a.steps, func(step *value) bool { return slices.Contains(step.of, v) }); i >= 0 {
		return i
	}
	return len(a.steps)
}

func (a *allocator) dead(v *value) bool { return a.wait(v) == len(a.steps) }

// fetch returns a register that holds v.
func (a *allocator) fetch(v *value) int {
	if r := slices.Index(a.held, v); r >= 0 {
		return r
	}
	from := v.place
	if v.op != Load {
		from = Place{a.spillRow, slices.Index(a.spilled, v)}
	}
	r := a.take(v)
	a.code = append(a.code, Instruction{Op: Load, To: r, Place: from})
	return r
}

// take returns a register for v.
func (a *allocator) take(v *value) int {
	old := slices.MaxFunc(a.held, func(x, y *value) int { return a.wait(x) - a.wait(y) })
	r := slices.Index(a.held, old)
	if !a.dead(old) && old.op != Load && !slices.Contains(a.spilled, old) {
		plane := slices.IndexFunc(a.spilled, a.dead)
		a.spilled[plane] = old
		a.code = append(a.code, Instruction{Op: Store, Of: []int{r}, Place: Place{a.spillRow, plane}})
	}
	a.held[r] = v
	return r
}
