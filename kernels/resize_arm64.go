//go:build !purego

package kernels

import (
	"encoding/binary"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// A simdResizer holds the taps, laid out for assembly. gen/arm64/resize.go explains how.
type simdResizer struct {
	offsets []uint32 // of the loads in a source row, with a spare group at the end
	table   []uint32
	layout  tapLayout
	groups  int
	steps   int // taps by planes, pairs of them by values, and half steps by pixels
	windows int // in a group, by planes

	arithmetic Arithmetic
	bits       [2]int // of the weights across and down

	channels       int
	values, rowLen int // in a filtered row, without and with its padding
	rows           []rowTap
}

// A tapLayout says what a sum of the horizontal pass holds. The first that suits the taps is fastest.
type tapLayout uint8

const (
	byPlanes tapLayout = iota // one channel of eight pixels
	byValues                  // four values in a row
	byPixels                  // one pixel
)

// A rowTap is one filtered row's share in an output row. Assembly reads it.
type rowTap struct {
	offset       int64 // in the ring, in bytes
	weight, high int16 // as in [taps]
}

func (z *simdResizer) set(x, y *taps, channels int) (slotLen, reach int, ok bool) {
	if !anySIMD() || channels > 4 {
		return 0, 0, false
	}
	n := len(x.start)
	z.channels, z.values = channels, n*channels
	z.arithmetic, z.bits = x.arithmetic, [2]int{x.bits, y.bits}
	z.rowLen = roundUp(roundUp(n, 8)*channels+2, 64) // the last pixel may be stored as four values
	switch native := x.arithmetic == Native; {
	case native && channels%2 == 1 && z.setPlanes(x):
		z.layout = byPlanes
	case native && channels <= 2 && z.setWindows(x):
		z.layout = byValues
	default:
		z.layout = byPixels
		z.setPixels(x)
	}
	last := int(max(x.start[0], x.start[n-1]))
	return 2 * z.rowLen, (last+x.width)*channels + slack, true
}

// setPlanes reports whether there are up to six taps, none negative, and those of every four
// pixels lie within sixteen. gen/arm64/resize_planes.go explains the table.
func (z *simdResizer) setPlanes(x *taps) bool {
	const group, window, eachByte = 8, 16, 0x0101010101010101
	if x.width > 6 || slices.Min(x.weights) < 0 {
		return false
	}
	n, lowBits := len(x.start), 6
	z.steps = max(x.longest, 2)
	if z.steps == 2 {
		lowBits = 8
	}
	switch {
	case z.steps <= 4 && x.runsFit(group, window):
		z.windows = 1
	case x.runsFit(group/2, window):
		z.windows = 2
	default:
		return false
	}
	z.groups = (n + group - 1) / group
	pairs, entry, run := x.width/2, 2+z.windows, group/z.windows
	z.offsets, z.table = sized(z.offsets, 2*(z.groups+1)), sized(z.table, 4*z.groups*pairs*entry)
	for g := range z.groups {
		vectors := slice.Cast[[16]byte](z.table)[g*pairs*entry:][:pairs*entry]
		var places uint64 // of each pixel's first tap, counted through both windows
		for w := range z.windows {
			first := min(g*group+w*run, n-1)
			base := min(x.start[first], x.start[min(first+run, n)-1])
			z.offsets[2*g+w] = uint32(int(base) * z.channels)
			for i, start := range x.start[first:min(first+run, n)] {
				places |= uint64(int(start-base)+w*window) << (8 * (w*run + i))
			}
		}
		weights := x.weights[g*group*x.width : min((g+1)*group, n)*x.width]
		for k := range x.width {
			pair, half := vectors[k/2*entry:], k%2*group
			splitWeights(pair[0][half:], pair[1][half:], weights[k:], x.width, lowBits)
			for w := range z.windows {
				binary.LittleEndian.PutUint64(pair[2+w][half:], (places+uint64(k)*eachByte)^uint64(w*window)*eachByte)
			}
		}
	}
	return true
}

// splitWeights splits every step'th weight into bytes. A weight of one may leave the low byte a bit more.
func splitWeights(high, low []byte, weights []int16, step, lowBits int) {
	for i := 0; i*step < len(weights); i++ {
		weight := int(weights[i*step])
		part := min(weight>>(lowBits&15), 255)
		high[i], low[i] = byte(part), byte(weight-part<<(lowBits&15))
	}
}

// runsFit reports whether each run of so many outputs draws on a window of so many pixels.
func (t *taps) runsFit(run int, window int32) bool {
	for first := 0; first < len(t.start); first += run {
		last := min(first+run, len(t.start)) - 1
		if max(t.start[first]+t.count[first], t.start[last]+t.count[last])-min(t.start[first], t.start[last]) > window {
			return false
		}
	}
	return true
}

// setWindows reports whether the first two taps of every eight values lie within 32 bytes.
func (z *simdResizer) setWindows(x *taps) bool {
	const group, window = 8, 32
	n, pixels, entry := len(x.start), group/z.channels, 4+4*x.width
	z.groups, z.steps = (n+pixels-1)/pixels, x.width/2
	z.offsets, z.table = sized(z.offsets, z.groups+1), sized(z.table, z.groups*entry)
	for g := range z.groups {
		first, last := g*pixels, min((g+1)*pixels, n)-1
		if int(abs(x.start[last]-x.start[first])+2)*z.channels > window {
			return false
		}
		base := min(x.start[first], x.start[last])
		z.offsets[g] = uint32(int(base) * z.channels)
		shuffle, weights := slice.Cast[byte](z.table[g*entry:][:4]), slice.Cast[int16](z.table[g*entry+4:])
		for lane := range group {
			pixel := min(first+lane/z.channels, last)
			at := int(x.start[pixel]-base)*z.channels + lane%z.channels
			shuffle[lane], shuffle[group+lane] = byte(at), byte(at+z.channels)
			for k, weight := range x.of(pixel) {
				weights[k*group+lane] = weight
			}
		}
	}
	return true
}

func (z *simdResizer) setPixels(x *taps) {
	const group = 4
	n, given := len(x.start), x.width/2
	half := 1 // pairs of taps in half a step
	if z.channels == 1 {
		half = 2
	}
	pairs, parts := roundUp(given, half), x.parts()
	z.groups, z.steps = (n+group-1)/group, pairs/half
	z.offsets, z.table = sized(z.offsets, (z.groups+1)*group), sized(z.table, z.groups*group*pairs*parts)
	clear(z.offsets[n:])
	clear(z.table)

	for part := range parts {
		weights, table, firstStep := x.pairsOf(part), z.table[(parts-1-part)*group*pairs:], (2-z.steps%2)*half
		for pixel, start := range x.start {
			z.offsets[pixel] = uint32(int(start) * z.channels)
			from, to := weights[pixel*given:][:given], table[pixel/group*group*pairs*parts:]
			for k, step := 0, firstStep; k < given; k, step = k+step, 2*half {
				for i, pair := range from[k:min(k+step, given)] {
					to[k*group+pixel%group*step+i] = pair
				}
			}
		}
	}
}

func (z *simdResizer) horizontal(slot []int16, a, b []byte, ahead int) {
	upper, lower, offsets, table := &slot[0], &slot[z.rowLen], &z.offsets[0], &z.table[0]
	switch {
	case z.layout == byPlanes && z.channels == 1:
		resizePlanes1NEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.windows, z.steps)
	case z.layout == byPlanes:
		resizePlanes3NEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.windows, z.steps)
	case z.layout == byValues:
		resizeWindowsNEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.steps, 2*z.channels)
	case z.channels == 1:
		resizeRows1NEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.steps, int(z.arithmetic), z.bits[0])
	case z.channels == 2:
		resizeRows2NEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.steps, int(z.arithmetic), z.bits[0])
	case z.channels == 3:
		resizeRows3NEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.steps, int(z.arithmetic), z.bits[0])
	case z.channels == 4:
		resizeRows4NEON(upper, lower, &a[0], &b[0], ahead, offsets, table, z.groups, z.steps, int(z.arithmetic), z.bits[0])
	}
}

// vertical takes rows one by one, so it can leave out those of no weight.
func (z *simdResizer) vertical(dst []byte, ring []int16, pairs []ringTap) {
	z.rows = z.rows[:0]
	for _, pair := range pairs {
		for i, weight := range pair.weights {
			if weight|pair.high[i] != 0 {
				z.rows = append(z.rows, rowTap{pair.offset + int64(2*i*z.rowLen), weight, pair.high[i]})
			}
		}
	}
	switch {
	case len(z.rows) == 0: // Pillow's box can fall between two pixels
		clear(dst[:z.values])
	case z.arithmetic == Native:
		resizeColumnsNEON(&dst[0], &ring[0], &z.rows[0].offset, len(z.rows), z.values)
	default:
		resizeColumnsExactNEON(&dst[0], &ring[0], &z.rows[0].offset, len(z.rows), z.values, int(z.arithmetic), z.bits[1])
	}
}

func clipMidSIMD(slot []int16) (done int) {
	done = len(slot) &^ 31
	if done == 0 || !anySIMD() {
		return 0
	}
	clipWordsNEON(&slot[0], done)
	return done
}
