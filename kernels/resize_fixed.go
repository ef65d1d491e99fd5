package kernels

import (
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/cpu"
)

const (
	midBits  = 6 // fraction bits between the two passes
	midShift = weightBits - midBits
	midHalf  = 1 << (midShift - 1)
)

// A resizer holds the tables of the last fixed-point resize.
//
// Source rows are filtered two at a time, into one slot of a ring. On amd64 the rows a and b alternate,
// so that one multiply-add takes two vertical taps:
//
//	amd64      a0 b0 a1 b1 a2 b2 ...
//	elsewhere  a0 a1 a2 ... b0 b1 b2 ...
type resizer struct {
	madeFor  resizerKey
	x, y     taps
	channels int

	needed   []int32 // the source rows that are read, in order
	ring     []int16
	slotMask int
	pairs    []ringTap // of each output row in turn
	firsts   []int32   // where each row's start in those, and where the last one's end

	simd    simdResizer
	generic genericResizer
	exact   exactResizer
	useSIMD bool
	slotLen int // int16 values in one slot of the ring
	reach   int // bytes of a source row that the horizontal pass touches

	shortened []byte // the image between the passes, if the vertical one is first
}

type resizerKey struct {
	x, y     sampler
	channels int
	tier     cpu.Tier
}

// A ringTap is one slot's share in an output row. Assembly reads it.
type ringTap struct {
	offset  int64 // of the slot, in bytes
	weights [2]int16
	high    [2]int16 // as in [taps]
}

func (z *resizer) prepare(x, y *sampler, channels int) {
	key := resizerKey{*x, *y, channels, cpu.Active()}
	if z.madeFor == key {
		return
	}
	z.madeFor, z.channels = key, channels
	z.x.set(x)
	z.y.set(y)
	if x.arithmetic == OpenCV {
		z.x.pinEdges()
	}

	z.listRows(y.arithmetic == Native && y.step < 2*y.radius)
	z.slotLen, z.reach, z.useSIMD = z.simd.set(&z.x, &z.y, channels)
	switch {
	case z.useSIMD && !key.averagesPairs():
	case x.arithmetic == Native:
		z.slotLen, z.reach = z.generic.set(&z.x, channels)
	default:
		z.slotLen, z.reach, z.useSIMD = z.exact.set(z), 0, false
	}
	z.slotMask = 1<<bits.Len(uint(z.y.width/2)) - 1
	z.ring = sized(z.ring, (z.slotMask+1)*z.slotLen)
	z.listPairs()
}

// listRows numbers the rows that are read, so that skipped ones do not split a pair. None
// is skipped if the filters overlap.
func (z *resizer) listRows(overlap bool) {
	starts, counts := z.y.start, z.y.count
	end := starts[len(starts)-1] + counts[len(starts)-1]
	needed, n := sized(z.needed, min(int(end), len(z.y.weights))+1), int32(0)
	if overlap {
		for ; n < end; n++ {
			needed[n] = n
		}
	} else {
		next := int32(0)
		for i, start := range starts {
			for next = max(next, start); next < start+counts[i]; next, n = next+1, n+1 {
				needed[n] = next
			}
			starts[i] = n - (next - start)
		}
	}
	needed[n] = end - 1
	z.needed = needed[:(n+1)&^1]
}

// listPairs lays out each output row's taps. A row that starts on a pair's second row gives
// the first a weight of zero.
func (z *resizer) listPairs() {
	pairs, n := sized(z.pairs, len(z.y.start)*(z.y.width/2+1)), 0
	z.firsts = sized(z.firsts, len(z.y.start)+1)
	for y, start := range z.y.start {
		z.firsts[y] = int32(n)
		weights, slot := z.y.of(y)[:z.y.count[y]], int(start)>>1
		for k := -int(start & 1); k < len(weights); k, slot, n = k+2, slot+1, n+1 {
			pair := &pairs[n]
			pair.offset, pair.high = int64(slot&z.slotMask*z.slotLen*2), [2]int16{}
			pair.weights[0], pair.weights[1] = pairAt(weights, k)
			if len(z.y.high) > 0 {
				pair.high[0], pair.high[1] = pairAt(z.y.high[y*z.y.width:][:len(weights)], k)
			}
		}
		if z.y.arithmetic == OpenCV && len(weights) == 1 && z.y.of(y)[1] != 0 { // the edge row is both taps
			pairs[n] = ringTap{offset: pairs[n-1].offset}
			pairs[n].weights[start&1] = z.y.of(y)[1]
			n++
		}
	}
	z.pairs, z.firsts[len(z.y.start)] = pairs, int32(n)
}

// pairAt returns the weights k and k+1, or zero for one that lies past either end.
func pairAt(weights []int16, k int) (first, second int16) {
	if k >= 0 {
		first = weights[k]
	}
	if k+1 < len(weights) {
		second = weights[k+1]
	}
	return first, second
}

// prefetchRows is how many source rows ahead the cache is filled.
const prefetchRows = 8

func (w *Workspace) resizeFixed(dst *Target, src *feed, clip bool) {
	z, out := &w.resizer, w.collect(dst)
	for i := range len(z.needed) / 2 {
		pair, upcoming := z.needed[2*i:][:2], z.needed[min(2*i+src.lead(), len(z.needed)-2):][:2]
		if src.source != nil {
			a, b := w.rowReader.read(src, int(pair[0]), int(upcoming[0]), z.reach), w.rowReader.read(src, int(pair[1]), int(upcoming[1]), z.reach)
			z.filter(i, a, b, 0, clip)
		} else {
			a, b := w.readable(src.at(int(pair[0])), z.reach, 0), w.readable(src.at(int(pair[1])), z.reach, 1)
			z.filter(i, a, b, int(upcoming[0]-pair[0])*src.stride, clip)
		}
		z.emit(&out, i)
	}
}

// filter is the horizontal pass for the ith pair of rows. It prefetches ahead bytes further on.
func (z *resizer) filter(i int, a, b []byte, ahead int, clip bool) {
	slot := z.ring[i&z.slotMask*z.slotLen:][:z.slotLen]
	switch native := z.x.arithmetic == Native; {
	case z.useSIMD:
		z.simd.horizontal(slot, a, b, ahead)
		if clip && native {
			clipMid(slot)
		}
	case native:
		z.generic.horizontal(slot, a, b, &z.x, z.channels)
		if clip {
			z.generic.clip(slot)
		}
	default:
		z.exact.horizontal(slot, a, &z.x, z.channels)
		z.exact.horizontal(slot[z.slotLen/2:], b, &z.x, z.channels)
	}
}

// emit is the vertical pass for the output rows that the ith pair completes.
func (z *resizer) emit(out *collector, i int) {
	for out.y < len(z.y.start) {
		if end := int(z.y.start[out.y] + z.y.count[out.y]); end > 2*(i+1) {
			return
		}
		row, taps := out.row(), z.pairs[z.firsts[out.y]:z.firsts[out.y+1]]
		switch {
		case z.useSIMD:
			z.simd.vertical(row, z.ring, taps)
		case z.y.arithmetic == Native:
			z.generic.vertical(row, z.ring, taps)
		default:
			z.exact.vertical(row, z.ring, taps)
		}
		out.done()
	}
}

func clipMid(slot []int16) {
	for i := clipMidSIMD(slot); i < len(slot); i++ {
		slot[i] = min(max(slot[i], 0), 255<<midBits)
	}
}
