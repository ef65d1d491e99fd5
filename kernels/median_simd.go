//go:build !purego && (amd64 || arm64)

package kernels

import "github.com/fixpix/fixpix/raster"

// A network names a kernel that gen/network describes. Each is named for bytes, and the next takes floats.
type network int

const (
	takeNetwork network = 2 * iota
	median3Network
	sort5Network
	median5Network
	sort7Network
	median7Network
)

// The networks for each radius.
var (
	sortNetworks   = [...]network{2: sort5Network, 3: sort7Network}
	medianNetworks = [...]network{1: median3Network, 2: median5Network, 3: median7Network}
)

// networkRows lists the rows that a network reads, and then those that it writes.
type networkRows [2*networkRadius + 4]*byte

const networkSpillBytes = 1024

// A medianRing holds the source rows that windows reach: between margins for a radius of 1, and
// otherwise with their runs sorted.
type medianRing struct {
	*ranker
	radius, n, pixel int // the last two in bytes, as are the next two
	margin, slotLen  int
	slots            int
	floats           bool
}

// medianSIMD makes two rows at a time.
func medianSIMD(w *Workspace, out *collector, src *raster.Image, radius int) bool {
	if !anySIMD() {
		return false
	}
	z, size, taken := newMedianRing(&w.ranker, src, radius), 2*radius+1, 0
	var window networkRows
	for y := 0; y < src.H; y += 2 {
		for ; taken <= min(y+radius+1, src.H-1); taken++ {
			z.take(taken, w.readable(rowsOf(src).at(taken), z.n+slack, 0))
		}
		for k := range size + 1 {
			window[k] = z.row(nearestInside(y-radius+k, src.H))
		}
		second, inPlace := out.rowAfter()
		if !inPlace {
			second = z.second
		}
		window[size+1], window[size+2] = &out.row()[0], &second[0]
		z.run(medianNetworks[radius], &window, z.n)
		if inPlace && z.n%32 != 0 {
			z.run(medianNetworks[radius], &window, 1) // the first row has overrun the second's start
		}
		out.done()
		if y+1 == src.H {
			break
		}
		if !inPlace {
			copy(out.row(), second[:z.n])
		}
		out.done()
	}
	return true
}

func newMedianRing(r *ranker, src *raster.Image, radius int) medianRing {
	z := medianRing{ranker: r, radius: radius, n: src.RowBytes(), pixel: src.PixelBytes(), floats: src.DType == raster.Float32}
	z.margin, z.slots = roundUp(radius*z.pixel, 64), min(2*radius+2, src.H)
	z.padded, z.slotLen = sized(z.padded, 2*z.margin+roundUp(z.n, 64)), (2*radius+1)*roundUp(z.n, 64)
	if radius == 1 {
		z.slotLen = len(z.padded)
	}
	z.ring, z.second, z.spills = sized(z.ring, z.slots*z.slotLen), sized(z.second, z.n+slack), sized(z.spills, networkSpillBytes)
	return z
}

func (z *medianRing) slot(y int) []byte { return z.ring[y%z.slots*z.slotLen:] }

// row returns where a network starts to read row y.
func (z *medianRing) row(y int) *byte {
	if z.radius == 1 {
		return &z.slot(y)[z.margin-z.pixel]
	}
	return &z.slot(y)[0]
}

// take brings row y into the ring. It reads past the row's end.
func (z *medianRing) take(y int, row []byte) {
	padded, reach := z.padded, z.radius*z.pixel
	if z.radius == 1 {
		padded = z.slot(y)
	}
	z.run(takeNetwork, &networkRows{&row[0], &padded[z.margin]}, z.n)
	left, right := padded[z.margin-reach:], padded[z.margin+z.n-z.pixel:]
	for i := range reach {
		left[reach-1-i], right[z.pixel+i] = left[reach-1-i+z.pixel], right[i]
	}
	if z.radius > 1 {
		z.run(sortNetworks[z.radius], &networkRows{&left[0], z.row(y)}, z.n)
	}
}

// run calls each kernel by name, since rows would escape through a function value.
func (z *medianRing) run(net network, list *networkRows, n int) {
	if z.floats {
		net++
	}
	switch rows, pixel, spills := &list[0], z.pixel, &z.spills[0]; net {
	case takeNetwork:
		takeBytes(rows, n, pixel, spills)
	case takeNetwork + 1:
		takeFloats(rows, n, pixel, spills)
	case median3Network:
		median3Bytes(rows, n, pixel, spills)
	case median3Network + 1:
		median3Floats(rows, n, pixel, spills)
	case sort5Network:
		sort5Bytes(rows, n, pixel, spills)
	case sort5Network + 1:
		sort5Floats(rows, n, pixel, spills)
	case median5Network:
		median5Bytes(rows, n, pixel, spills)
	case median5Network + 1:
		median5Floats(rows, n, pixel, spills)
	case sort7Network:
		sort7Bytes(rows, n, pixel, spills)
	case sort7Network + 1:
		sort7Floats(rows, n, pixel, spills)
	case median7Network:
		median7Bytes(rows, n, pixel, spills)
	case median7Network + 1:
		median7Floats(rows, n, pixel, spills)
	}
}
