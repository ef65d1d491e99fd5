//go:build !purego

package kernels

import (
	"slices"

	syscpu "golang.org/x/sys/cpu"

	"github.com/fixpix/fixpix/raster"
)

// A simdStore holds a store's tables for assembly. gen/amd64/store.go explains them.
type simdStore struct {
	narrow, wide storeTable
	mover        *channelMover
	factors      int // of the store's chains, if it has any
}

type storeTable struct {
	entries []storeEntry // nil if the channels of a vector lie too far apart
	values  int          // in a vector
	pixels  int          // in a group
}

type storeEntry struct {
	shuffle       [16]uint32
	scale, offset [16]float32
	loads         [16]uint32
	factors       [3]struct{ high, low [8]float32 } // a chain's gain, first and second
}

func (z *simdStore) set(s *Store) {
	z.mover = newChannelMover(s)
	switch {
	case !s.irregular:
		z.narrow.set(s, 8, 16)
		z.wide.set(s, 16, 64)
	case s.chains != nil && syscpu.X86.HasFMA:
		z.narrow.set(s, 8, 16)
		z.factors = factorsIn(s.chains)
	}
}

// setChain gives the ith value of a vector a chain, in place of a scale and an offset.
func (e *storeEntry) setChain(i int, c *chain) {
	e.offset[i] = c.offset
	for k, f := range [...]factor{c.gain, c.first, c.second} {
		e.factors[k].high[i], e.factors[k].low[i] = f.high, f.low
	}
}

func (t *storeTable) set(s *Store, values, window int) {
	channels := len(s.channels)
	t.values, t.pixels = values, values
	if channels == 1 {
		t.pixels = 16 // a lane's worth, so that no load leaves the group
	}
	t.entries = sized(t.entries, t.pixels*channels/values)
	for e := range t.entries {
		entry := &t.entries[e]
		var from [16]int
		for i := range values {
			pixel, c := (e*values+i)/channels, (e*values+i)%channels
			if s.planar {
				pixel, c = i, e
			}
			ch := s.coefficients(c)
			from[i], entry.scale[i], entry.offset[i] = pixel*channels+ch.from, ch.scale, ch.offset
			if s.chains != nil {
				entry.setChain(i, &s.chains[c])
			}
		}
		for load, perLoad := 0, window/4; load*perLoad < values; load++ {
			// RGB's planes share their loads, which start on a pixel. Interleaved, both lanes share one.
			part := from[load*perLoad:][:perLoad]
			first := slices.Min(part)
			if channels == 3 && !s.planar {
				first = slices.Min(from[:values])
			}
			if channels == 3 {
				first -= first % 3
			}
			start := min(first, max(t.pixels*channels-window, 0))
			entry.loads[load] = uint32(start)
			for i, at := range part {
				if at-start >= window {
					t.entries = nil
					return
				}
				entry.shuffle[load*perLoad+i] = uint32(at-start) | 0x80808000
			}
		}
	}
	if channels == 3 {
		t.pixels = 16
	}
}

func (z *simdStore) convert(s *Store, dst, src []byte, w, plane, stride int) bool {
	if z.mover.convert(s, dst, src, w, plane) {
		return true
	}
	t := &z.narrow
	if hasAVX512() && !s.irregular && w >= z.wide.pixels {
		t = &z.wide
	}
	if !anySIMD() || t.entries == nil || w < t.pixels {
		return false
	}
	if !s.planar {
		plane = t.values * s.out.Size()
	}
	channels, step := len(s.channels), s.pixelBytes()
	to, from, table, q := &dst[0], &src[0], &t.entries[0].shuffle[0], &s.quantum
	n, srcStep, dstStep, lastSrc, lastDst := len(t.entries), t.pixels*channels, t.pixels*step, (w-t.pixels)*channels, (w-t.pixels)*step
	ahead := 2048
	if stride > w*step { // what follows the row is another's
		ahead = 2 * stride
	}
	switch wide := t == &z.wide; {
	case z.factors == 1:
		storeChain1AVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case z.factors == 2:
		storeChain2AVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case z.factors == 3:
		storeChain3AVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.out == raster.Float32 && wide:
		storeFloat32AVX512(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.out == raster.Float32:
		storeFloat32AVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.out == raster.Float16 && wide:
		storeFloat16AVX512(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.out == raster.Float16:
		storeFloat16AVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.out == raster.BFloat16 && wide:
		storeBFloat16AVX512(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.out == raster.BFloat16:
		storeBFloat16AVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.divide && wide:
		storeDividedBytesAVX512(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case s.divide:
		storeDividedBytesAVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	case wide:
		storeBytesAVX512(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	default:
		storeBytesAVX2(to, from, table, n, plane, srcStep, dstStep, lastSrc, lastDst, ahead, q)
	}
	return true
}

// A channelMover is a store that only reorders bytes, and perhaps flips their sign bits.
// gen/amd64/store_moved.go explains it.
type channelMover struct {
	shuffles [4][4][32]byte // by the vector that is made, and the one that is read
	flip     byte
}

// newChannelMover returns nil if s does more than that.
func newChannelMover(s *Store) *channelMover {
	flip, moves := s.onlyMoves()
	if !moves {
		return nil
	}
	m, channels := &channelMover{flip: flip}, len(s.channels)
	for out := range channels {
		for i := range 32 {
			pixel, c := (16*out+i%16)/channels, (16*out+i%16)%channels
			if s.planar {
				pixel, c = i%16, out
			}
			from := pixel*channels + s.channels[c].from
			for in := range channels {
				m.shuffles[out][in][i] = 0x80
			}
			m.shuffles[out][from/16][i] = byte(from % 16)
		}
	}
	return m
}

// convert reports whether assembly has stored the row.
func (m *channelMover) convert(s *Store, dst, src []byte, w, plane int) bool {
	if m == nil || !anySIMD() || w < 32 {
		return false
	}
	if !s.planar {
		plane = 16
	}
	to, from, step := &dst[0], &src[0], s.pixelBytes()
	switch len(s.channels) {
	case 2:
		moveChannels2AVX2(to, from, &m.shuffles, w, step, plane, m.flip)
	case 3:
		moveChannels3AVX2(to, from, &m.shuffles, w, step, plane, m.flip)
	default:
		moveChannels4AVX2(to, from, &m.shuffles, w, step, plane, m.flip)
	}
	return true
}
