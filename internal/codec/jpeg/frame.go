package jpeg

import (
	"image"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/raster"
)

const maxComponents = 4

// A Model says what a file's components mean.
type Model uint8

// The colour models.
const (
	Gray Model = iota
	YCbCr
	RGB
	CMYK
	YCCK
)

// A frame is an image's size and the way its components are sampled.
type frame struct {
	size        raster.Size
	progressive bool
	sampling    image.Point // the greatest of the components'
	mcus        image.Point
	count       int
	all         [maxComponents]component
}

type component struct {
	id, quantSlot byte
	sampling      image.Point // blocks in an MCU
	blocks        image.Point // blocks that hold part of the image
}

func (f *frame) components() []component { return f.all[:f.count] }

func (f *frame) parse(marker byte, body []byte) error {
	switch {
	case f.count != 0:
		return errorf(Corrupt, "the file has two frame headers")
	case marker == sof55:
		return errorf(Unsupported, "JPEG-LS")
	case marker&3 == 3:
		return errorf(Unsupported, "lossless JPEG")
	case marker&8 != 0:
		return errorf(Unsupported, "arithmetic coding")
	case marker&4 != 0:
		return errorf(Unsupported, "hierarchical JPEG")
	case len(body) < 6 || len(body) != 6+3*int(body[5]):
		return errorf(Corrupt, "the frame header is malformed")
	case body[0] != 8:
		return errorf(Unsupported, "%d-bit samples", body[0])
	case be16(body[1:]) == 0:
		return errorf(Unsupported, "a height that is stated after the pixels (DNL)")
	case be16(body[3:]) == 0:
		return errorf(Corrupt, "the width is 0")
	case body[5] != 1 && body[5] != 3 && body[5] != 4:
		return errorf(Unsupported, "%d components", body[5])
	}
	f.size = raster.Size{H: be16(body[1:]), W: be16(body[3:])}
	f.progressive, f.count = marker == sof2, int(body[5])
	for i := range f.count {
		b := body[6+3*i:]
		s := image.Pt(int(b[1]>>4), int(b[1]&15))
		if min(s.X, s.Y) < 1 || max(s.X, s.Y) > 4 || b[2] > 3 {
			return errorf(Corrupt, "component %d has sampling %dx%d and quantisation table %d", i, s.X, s.Y, b[2])
		}
		if f.count == 1 {
			s = image.Pt(1, 1) // sampling is relative
		}
		f.all[i] = component{id: b[0], quantSlot: b[2], sampling: s}
		f.sampling = image.Pt(max(f.sampling.X, s.X), max(f.sampling.Y, s.Y))
	}
	mcu := f.sampling.Mul(8)
	f.mcus = image.Pt(arith.CeilDiv(f.size.W, mcu.X), arith.CeilDiv(f.size.H, mcu.Y))
	for i := range f.count {
		c := &f.all[i]
		if f.sampling.X%c.sampling.X != 0 || f.sampling.Y%c.sampling.Y != 0 {
			return errorf(Unsupported, "fractional sampling, %dx%d of %dx%d", c.sampling.X, c.sampling.Y, f.sampling.X, f.sampling.Y)
		}
		c.blocks = image.Pt(arith.CeilDiv(f.size.W*c.sampling.X, mcu.X), arith.CeilDiv(f.size.H*c.sampling.Y, mcu.Y))
	}
	return nil
}

// model guesses as libjpeg does, since the standard leaves colour open.
func (f *frame) model(h *hints) Model {
	untransformed := h.adobe && h.adobeTransform == 0
	namedRGB := f.all[0].id == 'R' && f.all[1].id == 'G' && f.all[2].id == 'B'
	switch {
	case f.count == 1:
		return Gray
	case f.count == 4 && (untransformed || !h.adobe):
		return CMYK
	case f.count == 4:
		return YCCK
	case !h.jfif && (untransformed || !h.adobe && namedRGB):
		return RGB
	}
	return YCbCr
}

// A scan is one pass over some components.
type scan struct {
	count       int
	all         [maxComponents]scanPart
	first, last int // the coefficients that it holds, in zigzag order
	high, low   int // the bit where the previous scan of them stopped, or 0, and where this one does
}

type scanPart struct {
	component int
	slot      [2]int // Huffman tables, by class
}

func (s *scan) parts() []scanPart { return s.all[:s.count] }

// band returns a bit for each coefficient in the scan.
func (s *scan) band() uint64 { return ^uint64(0) << s.first & (^uint64(0) >> (63 - s.last)) }

func (s *scan) parse(body []byte, f *frame) error {
	if f.count == 0 {
		return errorf(Corrupt, "a scan comes before the frame header")
	}
	if len(body) < 6 || len(body) != 4+2*int(body[0]) || int(body[0]) > f.count {
		return errorf(Corrupt, "a scan header is malformed")
	}
	*s = scan{count: int(body[0]), last: 63}
	var taken [maxComponents]bool // some encoders give every component the same id
	blocks := 0
	for i := range s.count {
		id, slots, c := body[1+2*i], int(body[2+2*i]), 0
		for c < f.count && (f.all[c].id != id || taken[c]) {
			c++
		}
		if c == f.count {
			return errorf(Corrupt, "a scan names the unknown component %d", id)
		}
		taken[c], s.all[i] = true, scanPart{c, [2]int{slots >> 4, slots & 15}}
		blocks += f.all[c].sampling.X * f.all[c].sampling.Y
	}
	if s.count > 1 && blocks > maxMCUBlocks {
		return errorf(Corrupt, "an MCU has %d blocks, more than %d", blocks, maxMCUBlocks)
	}
	if !f.progressive {
		return nil // some cameras leave the remaining fields at zero
	}
	b := body[len(body)-3:]
	s.first, s.last, s.high, s.low = int(b[0]), int(b[1]), int(b[2]>>4), int(b[2]&15)
	validBand := s.last == 0 && s.first == 0 || 0 < s.first && s.first <= s.last && s.last < 64 && s.count == 1
	if !validBand || s.low > 13 || s.high != 0 && s.high != s.low+1 {
		return errorf(Corrupt, "a scan holds coefficients %d to %d, bits %d to %d", s.first, s.last, s.high, s.low)
	}
	return nil
}

// A layout places a scan's blocks in the image. A scan of one component has
// one block to an MCU, whatever the frame's sampling.
type layout struct {
	mcus     image.Point
	interval int         // MCUs from one restart to the next; all of them if there is none
	perFrame image.Point // the scan's MCUs in one of the frame's
	count    int
	all      [maxMCUBlocks]mcuBlock
}

type mcuBlock struct {
	scanPart
	offset, step image.Point // MCU m holds the component's block m*step + offset
}

func newLayout(f *frame, p *parser) layout {
	l := layout{mcus: f.mcus, perFrame: image.Pt(1, 1)}
	for _, part := range p.scan.parts() {
		c := &f.all[part.component]
		step := c.sampling
		if p.scan.count == 1 {
			l.mcus, l.perFrame, step = c.blocks, c.sampling, image.Pt(1, 1)
		}
		for i := range step.X * step.Y {
			l.all[l.count] = mcuBlock{part, image.Pt(i%step.X, i/step.X), step}
			l.count++
		}
	}
	l.interval = p.interval
	if l.interval == 0 || l.interval > l.total() {
		l.interval = l.total()
	}
	return l
}

// planeLayout returns that of one component's blocks, row by row, with those that fill the last MCUs.
func (f *frame) planeLayout(component int) layout {
	l := layout{mcus: scalePoint(f.mcus, f.all[component].sampling), perFrame: f.all[component].sampling, count: 1}
	l.all[0].component, l.all[0].step = component, image.Pt(1, 1)
	return l
}

func (l *layout) blocks() []mcuBlock { return l.all[:l.count] }

// period returns the fewest blocks after which an MCU's tables repeat. A stream that
// starts at a guess can tell its place in a period, but not which period it is in.
func (l *layout) period() int {
	for n := 1; ; n++ {
		repeats := true
		for i := n; i < l.count && repeats; i++ {
			repeats = l.all[i].slot == l.all[i-n].slot
		}
		if repeats && l.count%n == 0 {
			return n
		}
	}
}

func (l *layout) total() int { return l.mcus.X * l.mcus.Y }

// cover returns the scan's MCUs that lie in a rectangle of the frame's.
func (l *layout) cover(r image.Rectangle) image.Rectangle {
	return scaleRect(r, l.perFrame).Intersect(image.Rectangle{Max: l.mcus})
}

// mcusThrough counts the MCUs from the scan's start to the last one of r.
func (l *layout) mcusThrough(r image.Rectangle) int { return (r.Max.Y-1)*l.mcus.X + r.Max.X }

func scalePoint(p, by image.Point) image.Point { return image.Pt(p.X*by.X, p.Y*by.Y) }

func scaleRect(r image.Rectangle, by image.Point) image.Rectangle {
	return image.Rectangle{scalePoint(r.Min, by), scalePoint(r.Max, by)}
}
