package main

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
	"github.com/fixpix/fixpix/kernels/gen/neon"
)

// The first pass multiplies half rows by single weights, and the second multiplies
// vectors of weights by single values, so nothing is transposed.
const (
	middle    = 0  // the first pass's rows; a single word must come from v0-v15
	weights   = 8  // four outputs for each frequency; negated, as 32768 is no int16
	rowOrder  = 12 // puts two rows of samples in order
	signs     = 13
	firstBias = 14
	zigzag    = 16 // the block, and later sums
	gathered  = 24 // its half rows, and in the second pass sums
)

// firstRow is the first of the x registers that point at the rows of samples. x0 runs along them.
const firstRow = 9

// A transform is an inverse DCT being written.
type transform struct {
	*neon.Func
	size  int
	parts []halfRow // as they lie from gathered on
	wraps bool      // sums may pass 32 bits, so they must start from their bias: a rounding shift would not wrap
	spare []int     // vectors are dealt in turn, which leaves the scheduler the most freedom
}

type halfRow struct{ row, half int }

// at returns the place in zigzag order of one of its four coefficients. The places rise.
func (h halfRow) at(i int) int { return spec.Zigzag(h.row, 4*h.half+i) }

func idct(file *neon.File, size int) {
	name := fmt.Sprintf("idct%dNEON", size)
	fn := file.Func(name, "func(dst *byte, stride, dstStep int, coefs *int16, coefBytes int, quant *int16, n int)",
		fmt.Sprintf("%s turns n > 0 blocks into %[2]dx%[2]d samples each.", name, size)).Reorder()
	t := transform{Func: fn, size: size, wraps: size < 8, spare: []int{15, 16, 17, 18, 19, 20, 21, 22, 23}}
	for _, row := range frequencies(size) {
		t.parts = append(t.parts, halfRow{row, 0}, halfRow{row, 1})
	}
	// In this order each two lie within four vectors, which one TBL reaches.
	slices.SortStableFunc(t.parts, func(a, b halfRow) int { return cmp.Or(a.at(0)/8-b.at(0)/8, a.at(3)/8-b.at(3)/8) })

	for i := range 32 {
		weight := spec.Weight(size, i%min(size, 4), i/4)
		if i >= 4 || t.wraps { // otherwise it starts a sum
			weight = -weight
		}
		fn.Words(weight)
	}
	fn.Words(0x0100, 0x0302, 0x0607, 0x0405, 0x0908, 0x0b0a, 0x0e0f, 0x0c0d)
	fn.Asm("ld1 {v%d.8h-v%d.8h}, [x7], #64\n ldr q%d, [x7], #16\n movi v%d.16b, #128", weights, weights+3, rowOrder, signs)
	if t.wraps {
		t.bias(firstBias, 0)
	}
	for row := range size {
		fn.Asm("mov x8, #%d\n madd x%d, x1, x8, x0", row, firstRow+row)
	}
	fn.Asm("mov x0, #0")
	fn.Asm("loop:")
	fn.Turn(size*size, "value made", fmt.Sprintf("Decoding: JPEG inverse DCT, %dx%[1]d", size))
	t.gather()
	for half := range halves {
		t.columns(half)
	}
	t.spare = append(t.spare, 24, 25, 26, 27, 28, 29, 30, 31)
	t.rows()
	fn.Asm("add x0, x0, x2\n add x3, x3, x4\n subs x6, x6, #1\n b.gt loop\n ret")
}

// frequencies returns those that count at a size.
func frequencies(size int) (all []int) {
	for u := range 8 {
		if spec.Weight(size, 0, u) != 0 {
			all = append(all, u)
		}
	}
	return all
}

func (t *transform) take() (v int) {
	v, t.spare = t.spare[0], t.spare[1:]
	return v
}

func (t *transform) free(vectors ...int) { t.spare = append(t.spare, vectors...) }

// bias sets a vector to what rounds a pass.
func (t *transform) bias(v, pass int) {
	round := spec.Shift(t.size, pass) - 1
	t.Asm("movi v%d.4s, #%d, lsl #%d", v, 1<<(round%8), round/8*8)
}

// narrow returns the instruction that ends a pass.
func (t *transform) narrow() string {
	if t.wraps {
		return "sqshrn"
	}
	return "sqrshrn"
}

// gather dequantises a block, and takes it out of zigzag order.
func (t *transform) gather() {
	for v := 0; v < 8; v += 2 {
		t.Asm(`
			ldp q%[1]d, q%[2]d, [x3, #%[5]d]
			ldp q%[3]d, q%[4]d, [x5, #%[5]d]
			mul v%[1]d.8h, v%[1]d.8h, v%[3]d.8h
			mul v%[2]d.8h, v%[2]d.8h, v%[4]d.8h`, zigzag+v, zigzag+v+1, middle+v, middle+v+1, 16*v)
	}
	for i := range len(t.parts) / 2 {
		a, b := t.parts[2*i], t.parts[2*i+1]
		first, last := a.at(0)/8, max(a.at(3), b.at(3))/8
		for lane := range 8 {
			t.Words((t.parts[2*i+lane/4].at(lane%4)-8*first)*0x202 + 0x100)
		}
		t.Asm("ldr q%[1]d, [x7, #%[2]d]\n tbl v%[1]d.16b, {v%[3]d.16b-v%[4]d.16b}, v%[1]d.16b", gathered+i, 16*i, zigzag+first, zigzag+last)
	}
}

// butterfly replaces two vectors by a-b and a+b. Weights are negated, so that is their sum and their difference.
func (t *transform) butterfly(a, b int) (sum, difference int) {
	sum = t.take()
	t.Asm("sub v%[1]d.4s, v%[2]d.4s, v%[3]d.4s\n add v%[2]d.4s, v%[2]d.4s, v%[3]d.4s", sum, a, b)
	t.free(b)
	return sum, a
}

// columns does the first pass for four columns. Outputs share their even parts, as in the reference.
func (t *transform) columns(half int) {
	row := func(u int) (suffix, operand string) {
		i := slices.Index(t.parts, halfRow{u, half})
		return halves[i%2].suffix, fmt.Sprintf("v%d.%s", gathered+i/2, halves[i%2].words)
	}
	weigh := func(n int, rows ...int) int {
		v, op := t.take(), "smull"
		for _, u := range rows {
			suffix, operand := row(u)
			t.Asm("%s%s v%d.4s, %s, v%d.h[%d]", op, suffix, v, operand, weights+u/2, u%2*4+n)
			op = "smlal"
		}
		return v
	}
	even := [4]int{t.take()}
	suffix, dc := row(0)
	t.Asm("sshll%s v%d.4s, %s, #%d", suffix, even[0], dc, bits.Len(uint(spec.Weight(t.size, 0, 0)))-1)
	if t.wraps {
		t.Asm("add v%[1]d.4s, v%[1]d.4s, v%[2]d.4s", even[0], firstBias)
	}
	if t.size == 8 {
		even[0], even[1] = t.butterfly(even[0], weigh(0, 4))
	}
	for n := range t.size / 4 {
		even[n], even[t.size/2-1-n] = t.butterfly(even[n], weigh(n, 2, 6))
	}
	var odd [4]int
	for n := range t.size / 2 {
		odd[n] = weigh(n, 1, 3, 5, 7)
	}
	for n := range t.size / 2 {
		sum, difference := t.butterfly(even[n], odd[n])
		for _, out := range [][2]int{{n, sum}, {t.size - 1 - n, difference}} {
			t.Asm("%s%s v%d.%s, v%d.4s, #%d", t.narrow(), halves[half].suffix, middle+out[0], halves[half].words, out[1], spec.Shift(t.size, 0))
		}
		t.free(sum, difference)
	}
}

// rows does the second pass, and stores two rows at a time.
func (t *transform) rows() {
	for row := 0; row < t.size; row += 2 {
		samples := t.take()
		for i, half := range halves {
			even, odd := t.sums(row + i)
			if t.size == 8 {
				words := t.take()
				t.Asm(`
					subhn v%[1]d.4h, v%[2]d.4s, v%[3]d.4s
					addhn2 v%[1]d.8h, v%[2]d.4s, v%[3]d.4s
					sqrshrn%[4]s v%[5]d.%[6]s, v%[1]d.8h, #%[7]d`, words, even, odd, half.suffix, samples, half.bytes, spec.Shift(8, 1)-16)
				t.free(words)
			} else {
				t.Asm("subhn%s v%d.%s, v%d.4s, v%d.4s", half.suffix, samples, half.words, even, odd)
			}
			t.free(even, odd)
		}
		if t.size == 8 {
			t.Asm("tbl v%[1]d.16b, {v%[1]d.16b}, v%[2]d.16b", samples, rowOrder)
		} else {
			t.Asm("sqshrn v%[1]d.8b, v%[1]d.8h, #%[2]d", samples, spec.Shift(t.size, 1)-16)
		}
		t.Asm("eor v%[1]d.16b, v%[1]d.16b, v%[2]d.16b", samples, signs)
		t.Asm(`
			str %[1]s%[2]d, [x%[3]d, x0]
			add x%[4]d, x%[5]d, x0
			st1 {v%[2]d.%[1]s}[%[6]d], [x%[4]d]`, map[int]string{8: "d", 4: "s", 2: "h"}[t.size], samples, firstRow+row, 19+row, firstRow+row+1, max(4/t.size, 1))
		t.free(samples)
	}
}

// sums returns a row's even part, with any bias, and its odd part, negated.
func (t *transform) sums(row int) (even, odd int) {
	even, odd = t.take(), t.take()
	if t.wraps {
		t.bias(even, 1)
	}
	for _, u := range frequencies(t.size) {
		op, sum := "smlal", odd
		if u%2 == 0 {
			op, sum = "smlsl", even
		}
		if u == 1 || u == 0 && !t.wraps {
			op = "smull"
		}
		t.Asm("%s%s v%d.4s, v%d.%s, v%d.h[%d]", op, halves[u%2].suffix, sum, weights+u/2, halves[u%2].words, middle+row, u)
	}
	return even, odd
}
