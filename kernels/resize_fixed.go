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
	emitted  int       // of those, so far

	simd    simdResizer
	generic genericResizer
	useSIMD bool
	slotLen int // int16 values in one slot of the ring
	reach   int // bytes of a source row that the horizontal pass touches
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
	_       int32
}

func (z *resizer) prepare(x, y *sampler, channels int) {
	z.emitted = 0
	key := resizerKey{*x, *y, channels, cpu.Active()}
	if z.madeFor == key {
		return
	}
	z.madeFor, z.channels = key, channels
	z.x.set(x)
	z.y.set(y)

	z.listRows(y.step < 2*y.radius)
	z.slotLen, z.reach, z.useSIMD = z.simd.set(&z.x, channels)
	if !z.useSIMD {
		z.slotLen, z.reach = z.generic.set(&z.x, channels)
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
	for y, start := range z.y.start {
		weights, slot := z.y.of(y)[:z.y.count[y]], int(start)>>1
		for k := -int(start & 1); k < len(weights); k, slot, n = k+2, slot+1, n+1 {
			pair := &pairs[n]
			pair.offset, pair.weights = int64(slot&z.slotMask*z.slotLen*2), [2]int16{}
			if k >= 0 {
				pair.weights[0] = weights[k]
			}
			if k+1 < len(weights) {
				pair.weights[1] = weights[k+1]
			}
		}
	}
	z.pairs = pairs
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
	if z.useSIMD {
		z.simd.horizontal(slot, a, b, ahead)
	} else {
		z.generic.horizontal(slot, a, b, &z.x, z.channels)
	}
	if clip && z.useSIMD {
		clipMid(slot)
	} else if clip {
		z.generic.clip(slot)
	}
}

// emit is the vertical pass for the output rows that the ith pair completes.
func (z *resizer) emit(out *collector, i int) {
	for out.y < len(z.y.start) {
		start := z.y.start[out.y]
		first, end := int(start)>>1, int(start+z.y.count[out.y]+1)>>1
		if end > i+1 {
			return
		}
		row, taps := out.row(), z.pairs[z.emitted:][:end-first]
		if z.useSIMD {
			z.simd.vertical(row, z.ring, taps)
		} else {
			z.generic.vertical(row, z.ring, taps)
		}
		z.emitted += end - first
		out.done()
	}
}

func clipMid(slot []int16) {
	for i := clipMidSIMD(slot); i < len(slot); i++ {
		slot[i] = min(max(slot[i], 0), 255<<midBits)
	}
}
