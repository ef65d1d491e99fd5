package webp

import (
	"fmt"
	"unsafe"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// maxCodeBytes limits the tables of the codes that a picture uses, since a few bytes can describe
// kilobytes of them. It is room for over 4,000 groups of the largest kind.
const maxCodeBytes = 64 << 20

// A losslessDecoder decodes a VP8L stream. It reads all the pixels, since any may be copied
// later, and then undoes the transforms one row at a time.
type losslessDecoder struct {
	bits       bitReader
	transforms [transformKinds]transform // in the stream's order
	count      int                       // of those in use
	picture    plane

	codes     codeReader
	groups    []group
	groupMap  tiles    // the group of each tile
	slots     []uint32 // for each group in the stream, 1 more than its index in groups, or 0 if no tile uses it
	cacheBits int
	cache     [1 << maxCacheBits]uint32
}

// A plane is ARGB pixels, with room for kernels to overrun them.
type plane struct {
	raster.Size
	pix []uint32
}

// overrun is the number of pixels past a row that kernels may read and write.
const overrun = 8

func (p *plane) reshape(size raster.Size) {
	p.Size, p.pix = size, padded(p.pix, size.W*size.H)
}

func (p *plane) row(y int) []uint32 { return p.pix[y*p.W:][:p.W] }

// padded returns n pixels, with capacity for an overrun.
func padded(pix []uint32, n int) []uint32 { return slice.Resize(pix, n+overrun)[:n] }

// tiles has a value for each square of 2^bits pixels.
type tiles struct {
	plane
	bits int
}

// A group is the codes that some tiles share.
type group struct{ green, red, blue, alpha, distance code }

func (d *losslessDecoder) decode(dst *raster.Image, stream []byte) error {
	rows, err := d.read(stream, dst.Size)
	for y := range rows {
		convertARGB(dst.Row(y), dst.Channels, d.row(y))
	}
	return err
}

// row returns a row of the picture. Rows must be asked for in order.
func (d *losslessDecoder) row(y int) []uint32 {
	row := d.picture.row(y)
	for i := d.count - 1; i >= 0; i-- {
		row = d.transforms[i].undo(row, y)
	}
	return row
}

// read reads a stream that lacks its header, and returns the number of rows that it holds.
func (d *losslessDecoder) read(stream []byte, size raster.Size) (rows int, err error) {
	d.bits.reset(stream)
	if size.W, err = d.readTransforms(size); err == nil {
		err = d.readCodes(size, true)
	}
	if d.bits.exhausted() {
		return 0, ErrTruncated // whatever the zeros past the end seemed to say
	}
	if err != nil {
		return 0, err
	}
	d.picture.reshape(size)
	n, err := d.readPixels(&d.picture, &d.groupMap)
	return n / size.W, err
}

// readTransforms returns the width of the picture that they leave.
func (d *losslessDecoder) readTransforms(size raster.Size) (width int, err error) {
	var seen [transformKinds]bool
	for d.count = 0; d.bits.flag(); d.count++ {
		kind := d.bits.unsigned(2)
		if seen[kind] {
			return 0, fmt.Errorf("it has transform %d twice", kind)
		}
		seen[kind] = true
		t := &d.transforms[d.count]
		t.reset(kind, size.W)
		switch kind {
		case predictorTransform, colourTransform:
			err = d.readTiles(&t.tiles, size)
		case paletteTransform:
			err = d.readPlane(&t.plane, raster.Size{W: 1 + d.bits.unsigned(8), H: 1})
			t.buildPalette()
			size.W = arith.CeilDiv(size.W, 1<<t.bits)
		}
		if err != nil {
			return 0, err
		}
	}
	return size.W, nil
}

// readTiles reads the tiles that cover a picture of some size.
func (d *losslessDecoder) readTiles(t *tiles, size raster.Size) error {
	t.bits = 2 + d.bits.unsigned(3)
	return d.readPlane(&t.plane, raster.Size{W: arith.CeilDiv(size.W, 1<<t.bits), H: arith.CeilDiv(size.H, 1<<t.bits)})
}

// oneTile gives any plane the first group.
var oneTile = tiles{plane{raster.Size{W: 1, H: 1}, []uint32{0}}, 14}

// readPlane reads pixels that have no transforms, and one group.
func (d *losslessDecoder) readPlane(p *plane, size raster.Size) error {
	p.reshape(size)
	if err := d.readCodes(size, false); err != nil {
		return err
	}
	_, err := d.readPixels(p, &oneTile)
	return err
}

// readCodes reads what comes before a plane's pixels. Only the picture itself has a map of groups.
func (d *losslessDecoder) readCodes(size raster.Size, isPicture bool) error {
	cacheBits, cacheSize := 0, 0
	if d.bits.flag() {
		cacheBits = d.bits.unsigned(4)
		if cacheBits < 1 || cacheBits > maxCacheBits {
			return fmt.Errorf("its colour cache has %d bits", cacheBits)
		}
		cacheSize = 1 << cacheBits
	}
	used := 1
	d.slots = append(d.slots[:0], 1)
	if isPicture && d.bits.flag() {
		if err := d.readTiles(&d.groupMap, size); err != nil {
			return err
		}
		used = d.numberGroups()
	} else if isPicture {
		d.groupMap.reshape(oneTile.Size)
		d.groupMap.pix[0], d.groupMap.bits = 0, oneTile.bits
	}
	d.cacheBits = cacheBits
	clear(d.cache[:cacheSize])
	return d.readGroups(used, cacheSize)
}

// numberGroups gives a slot to each group that the map uses, puts their indices in the map, and counts them.
func (d *losslessDecoder) numberGroups() (used int) {
	d.slots = d.slots[:0]
	for i, v := range d.groupMap.pix {
		g := int(uint16(v >> 8))
		for len(d.slots) <= g {
			d.slots = append(d.slots, 0)
		}
		if d.slots[g] == 0 {
			used++
			d.slots[g] = uint32(used)
		}
		d.groupMap.pix[i] = d.slots[g] - 1
	}
	return used
}

func (d *losslessDecoder) readGroups(used, cacheSize int) error {
	room := (maxCodeBytes - used*int(unsafe.Sizeof(group{}))) / int(unsafe.Sizeof(entry(0)))
	if room < 0 {
		return ErrTooManyCodes
	}
	d.groups, d.codes.second = slice.Resize(d.groups, used), d.codes.second[:0]
	var unused group
	for _, slot := range d.slots {
		g, before := &unused, len(d.codes.second)
		if slot != 0 {
			g = &d.groups[slot-1]
		}
		symbols := [...]int{literals + lengthSymbols + cacheSize, literals, literals, literals, distanceSymbols}
		for i, c := range [...]*code{&g.green, &g.red, &g.blue, &g.alpha, &g.distance} {
			if err := d.codes.read(c, &d.bits, symbols[i]); err != nil {
				return err
			}
		}
		if slot == 0 {
			d.codes.second = d.codes.second[:before]
		}
		if len(d.codes.second) > room {
			return ErrTooManyCodes
		}
	}
	return nil
}
