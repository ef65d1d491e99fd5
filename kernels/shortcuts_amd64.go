//go:build !purego

package kernels

import "github.com/fixpix/fixpix/internal/cpu"

// Short cuts that only amd64 needs. Without them, other kernels give the same bytes.

// ramps stands in on AVX2, which looks up slowly, for tables that rise evenly from 0 to 255.
// gen/amd64/lookup.go explains its layout.
type ramps [3]struct {
	lo, span [32]byte
	halves   [2]struct{ whole, fraction [16]uint16 }
}

// fit reports whether r now gives just what the tables do.
func (r *ramps) fit(t tables) bool {
	if cpu.Active() != cpu.AVX2 || len(t) == 0 || period%len(t) != 0 {
		return false
	}
	for c := range t {
		lo, span, slope, ok := rampOf(&t[c])
		if !ok {
			return false
		}
		for i := c; i < 3*32; i += len(t) {
			vector, word := &r[i/32], i%32/16*8+i%8
			vector.lo[i%32], vector.span[i%32] = byte(lo), byte(span)
			vector.halves[i%16/8].whole[word], vector.halves[i%16/8].fraction[word] = uint16(slope>>16), uint16(slope)
		}
	}
	return true
}

// rampOf looks for a Q16 slope that gives every entry of a table.
func rampOf(table *[256]byte) (lo, span, slope int, ok bool) {
	for lo < 255 && table[lo+1] == 0 {
		lo++
	}
	for lo+span < 255 && table[lo+span] < 255 {
		span++
	}
	least, most := 0, 1<<24
	for x, level := range table {
		d := min(max(x-lo, 0), span)
		if d == 0 && level != 0 {
			return 0, 0, 0, false
		}
		if d > 0 {
			least = max(least, (int(level)<<16+d-1)/d)
		}
		if d > 0 && level < 255 { // which is clipped
			most = min(most, (int(level+1)<<16-1)/d)
		}
	}
	return lo, span, least, least <= most
}

func (r *ramps) apply(dst, src []byte, n int) bool {
	if anySIMD() {
		rampAVX2(&dst[0], &src[0], n, &r[0].lo[0])
	}
	return anySIMD()
}

// fromGraySIMD makes gray and blends with it in one go, which spares x86 a round of shuffles.
func fromGraySIMD(dst, src []byte, w, c int, b blender) bool {
	amount := int(uint16(b.gain)) | 1<<(31-b.bits)
	switch {
	case wide():
		fromGrayAVX512(&dst[0], &src[0], w*c, c, c, &pixelShuffles[c].spread, &pixelShuffles[c].closeUp, amount)
	case anySIMD() && c == 3:
		fromGrayRGBAVX2(&dst[0], &src[0], w*c, amount)
	case anySIMD():
		fromGrayAVX2(&dst[0], &src[0], w*c, c, c, &pixelShuffles[c].spread, &pixelShuffles[c].closeUp, amount)
	}
	return anySIMD()
}

// trianglesSIMD lists the taps of the outputs [from, to), whose filters lie inside the source.
func (t *taps) trianglesSIMD(s *sampler, outputs centers, left int) (from, to int) {
	const mostTaps = 64 // whose total fits 32 bits
	if !anySIMD() || s.filter != Bilinear || t.width > mostTaps {
		return 0, 0
	}
	edge := func(i int) int64 { return outputs.at(i) - s.radius + onePixel }
	outside := func(i int) bool { return edge(i) < 0 || outputs.at(i)+s.radius > int64(s.Src)*onePixel }
	for to = s.Count; to > 0 && outside(to-1); {
		to--
	}
	for from < to && outside(from) {
		from++
	}
	if to -= (to - from) % 4; from < to {
		edges := [4]int64{edge(from), edge(from + 1), edge(from + 2), edge(from + 3)}
		trianglesAVX2(&t.start[from], &t.count[from], &t.of(from)[0], t.width/2, to-from, &edges, 4*outputs.step, 2*s.radius, left)
	}
	return from, to
}

// scatteredPicks stands in for a picker's groups where those hold few pixels each. It lists their offsets.
type scatteredPicks []int32

func (s *scatteredPicks) fit(p *picker) {
	if *s = (*s)[:0]; p.pixel > 4 || 5*len(p.groups) <= 2*len(p.x) {
		return
	}
	for i := range roundUp(len(p.x), 8) {
		*s = append(*s, p.x[min(i, len(p.x)-1)]*int32(p.pixel))
	}
	p.reach = int(max(p.x[0], p.x[len(p.x)-1]))*p.pixel + 4
}

func (s scatteredPicks) pick(dst, src []byte, pixel, ahead int) bool {
	switch {
	case len(s) == 0:
		return false
	case pixel == 1:
		pickApart1AVX2(&dst[0], &src[0], &s[0], len(s), ahead)
	case pixel == 2:
		pickApart2AVX2(&dst[0], &src[0], &s[0], len(s), ahead)
	case pixel == 3:
		pickApart3AVX2(&dst[0], &src[0], &s[0], len(s), ahead)
	default:
		pickApart4AVX2(&dst[0], &src[0], &s[0], len(s), ahead)
	}
	return true
}

// weighSquaresSIMD does both passes of a shrinking float32 resize for one row, if it has two taps each way.
func (w *Workspace) weighSquaresSIMD(dst []float32, src *feed, output int) bool {
	z := &w.floatResizer
	t, down := &z.across, z.y.weights[output]
	if !anySIMD() || !z.sparse || t.quads != 2 || t.channels < 3 || t.channels > 4 || len(down) != 2 || down[0] == 0 || down[1] == 0 {
		return false
	}
	row, reach := z.y.start[output], 4*t.reach()
	a, b := w.readable(src.at(row), reach, 0), w.readable(src.at(row+z.y.step), reach, 1)
	weighSquaresAVX2(&dst[0], 4*t.channels, &a[0], &b[0], (*[2]float32)(down), 4*t.channels*t.step, &t.starts[0], &t.weights[0], len(t.starts)/4)
	return true
}
