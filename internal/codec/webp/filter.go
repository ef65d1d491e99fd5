package webp

import "github.com/fixpix/fixpix/internal/base/arith"

// A filter is one of the loop filters (RFC 6386, section 15). The assembly knows their numbers.
type filter int

const (
	simpleFilter filter = iota
	subblockFilter
	macroblockFilter
)

// limits are the greatest differences that a filter smooths: across an edge, and beside it.
// Over variance, it changes only the two nearest pixels. The assembly knows their layout.
type limits struct{ edge, interior, variance, _ uint8 }

// A strength has the limits for a macroblock's own edges, and for those inside it. The zero value filters nothing.
type strength struct{ outer, inner limits }

func strengthOf(level, sharpness int) strength {
	if level <= 0 {
		return strength{}
	}
	level = min(level, 63)
	interior := level
	if sharpness > 0 {
		interior = max(min(level>>((sharpness+3)/4), 9-sharpness), 1)
	}
	inner := limits{edge: uint8(2*level + interior), interior: uint8(interior)}
	if level >= 40 {
		inner.variance = 2
	} else if level >= 15 {
		inner.variance = 1
	}
	outer := inner
	outer.edge += 4
	return strength{outer, inner}
}

// filterEdgeGo filters across two edges of eight pixels, which lie just before pix[first] and
// pix[second]. It touches four pixels on each side. Its hook is filterEdge.
func filterEdgeGo(f filter, vertical bool, pix []byte, first, second, stride int, l *limits) {
	across, along := stride, 1
	if vertical {
		across, along = 1, stride
	}
	for i := range 8 {
		filterAcross(f, pix, first+i*along, across, l)
		filterAcross(f, pix, second+i*along, across, l)
	}
}

// filterAcross filters the pixels p3 p2 p1 p0 | q0 q1 q2 q3, of which q0 is pix[at].
func filterAcross(f filter, pix []byte, at, step int, l *limits) {
	p := func(i int) int32 { return int32(pix[at-(i+1)*step]) }
	q := func(i int) int32 { return int32(pix[at+i*step]) }
	p1, p0, q0, q1 := p(1), p(0), q(0), q(1)
	if 2*abs(p0-q0)+abs(p1-q1)/2 > int32(l.edge) {
		return
	}
	nearestOnly := true
	if f != simpleFilter {
		variance := max(abs(p1-p0), abs(q1-q0))
		if max(variance, abs(p(3)-p(2)), abs(p(2)-p1), abs(q(3)-q(2)), abs(q(2)-q1)) > int32(l.interior) {
			return
		}
		nearestOnly = variance > int32(l.variance)
	}
	// pull moves the i-th pixel on each side towards the other.
	pull := func(i int, up, down int32) {
		pix[at-(i+1)*step], pix[at+i*step] = arith.ClampByte(p(i)+up), arith.ClampByte(q(i)-down)
	}
	w := 3 * (q0 - p0)
	if nearestOnly || f == macroblockFilter {
		w += clampSigned(p1 - q1)
	}
	w = clampSigned(w)
	if !nearestOnly && f == macroblockFilter {
		for i := range 3 {
			by := (int32(27-9*i)*w + 63) >> 7
			pull(i, by, by)
		}
		return
	}
	down := clampSigned(w+4) >> 3
	pull(0, clampSigned(w+3)>>3, down)
	if !nearestOnly {
		pull(1, (down+1)>>1, (down+1)>>1)
	}
}

func abs(v int32) int32         { return max(v, -v) }
func clampSigned(v int32) int32 { return min(max(v, -128), 127) }
