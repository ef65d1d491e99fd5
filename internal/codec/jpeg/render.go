package jpeg

import (
	"image"
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

const (
	margin    = 64 // the room around a row of samples, which kernels may run into
	bandRows  = 16
	runPixels = 4096 // are converted at a time: enough to hide the calls, and a part of L1
)

// A request asks for the pixels of a region.
type request struct {
	region           image.Rectangle // in the reduced image
	channels, factor int             // with no channels, the file is only parsed
	dst              raster.Image    // takes them, unless
	bands            raster.BandWriter

	wanted []image.Rectangle // the only parts that need be right, in the order of their left edges; nil for all
}

// A span is the columns from lo to hi.
type span struct{ lo, hi int }

// spansIn appends the runs of some rows that the wanted parts touch, once each has grown by some pixels. They count in
// units of so many pixels, and lie within limits.
func (r *request) spansIn(spans []span, top, bottom, grown, unit int, limits span) []span {
	if r.wanted == nil {
		return append(spans, limits)
	}
	for _, part := range r.wanted {
		if part.Min.Y-grown >= bottom || part.Max.Y+grown <= top {
			continue
		}
		s := span{max((part.Min.X-grown)/unit, limits.lo), min(arith.CeilDiv(part.Max.X+grown, unit), limits.hi)}
		if last := len(spans) - 1; last >= 0 && s.lo <= spans[last].hi {
			spans[last].hi = max(spans[last].hi, s.hi)
		} else if s.lo < s.hi {
			spans = append(spans, s)
		}
	}
	return spans
}

// part returns the request for the ith part, which has what lies between two of the region's rows.
func (r request) part(sink raster.BandSink, i, from, to int) request {
	if sink != nil {
		r.bands, from, to = sink.Part(i, from, to)
	} else if from < to {
		r.dst = r.dst.Crop(image.Rect(0, from, r.dst.W, to))
	}
	r.region.Min.Y, r.region.Max.Y = r.region.Min.Y+from, r.region.Min.Y+to
	return r
}

// A renderer turns blocks of coefficients into the pixels of a region. It is given rows of MCUs
// in order, and keeps the samples of only two.
type renderer struct {
	request
	frame *frame
	model Model
	mcus  image.Rectangle // the frame's MCUs that the region depends on

	mcuHeight int // in pixels
	lag       int // rows of pixels that wait for the next MCU row
	nextRow   int
	runRows   int
	dstTop    int // the row that dst starts with: the region's first, or the band's

	used   int // how many components the pixels depend on
	planes [maxComponents]plane
	spans  []span // scratch
	band   []byte
	noInk  []byte // a row of K without black
	rgb    []byte // a row on its way to other channels
	short  [bandRows * 4 * kernelPixels]byte
}

// rows locates rows in memory.
type rows struct {
	pix    []byte
	stride int
}

func (r rows) at(y int) []byte { return r.pix[y*r.stride:] }

// A plane holds one component's samples.
type plane struct {
	quant     [64]int16 // in zigzag order
	latched   bool
	blockSize int         // samples on a block's side
	size      image.Point // samples in the image
	ratio     image.Point // pixels to a sample
	smooth    image.Point // 1 along an axis that is interpolated, and not repeated

	area    image.Rectangle // the samples of the renderer's MCUs
	samples []byte
	stride  int
	rowMask int
	lines   rows // a run at full resolution
}

func (r *renderer) start(f *frame, model Model, to *request) {
	r.measure(f, model, to)
	r.nextRow, r.dstTop = r.region.Min.Y, r.region.Min.Y
	width := r.region.Dx()
	r.runRows = min(max(runPixels/width, 1), bandRows)
	for i := range r.used {
		p := &r.planes[i]
		p.allocate(r.mcus, f.all[i].sampling, width, r.lag, r.runRows)
	}
	if r.bands != nil {
		stride := arith.CeilDiv(width*r.channels, margin)*margin | margin
		r.band = slice.Resize(r.band, bandRows*stride+4*margin) // a resize may run past the last row
		r.dst = raster.Image{Pix: r.band, Size: raster.Size{H: bandRows, W: width}, Channels: r.channels, DType: raster.Uint8, Stride: stride}
	}
	if n := max(width, kernelPixels); model == RGB && len(r.noInk) < n {
		r.noInk = slice.Resize(r.noInk, n)
		fill(r.noInk, 255)
	}
}

// measure finds the components and the MCUs that a request depends on.
func (r *renderer) measure(f *frame, model Model, want *request) {
	r.request, r.frame, r.model, r.used = *want, f, model, f.count
	if model == YCbCr && r.channels < 3 || r.channels == 0 {
		r.used = min(r.channels, 1)
	}
	factor := r.factor
	var reach image.Point
	for i := range f.count {
		p := &r.planes[i]
		p.measure(f, f.all[i].sampling, 8/factor)
		if i < r.used {
			reach = image.Pt(reach.X|p.smooth.X, reach.Y|p.smooth.Y)
		}
	}
	mcu := f.sampling.Mul(8 / factor)
	from, to := r.region.Min.Sub(reach), r.region.Max.Add(reach)
	to = image.Pt(min(to.X, arith.CeilDiv(f.size.W, factor)), min(to.Y, arith.CeilDiv(f.size.H, factor)))
	r.mcus = image.Rect(max(from.X, 0)/mcu.X, max(from.Y, 0)/mcu.Y, arith.CeilDiv(to.X, mcu.X), arith.CeilDiv(to.Y, mcu.Y))
	r.mcuHeight, r.lag = mcu.Y, reach.Y
}

// release lets go of the caller's pixels.
func (r *renderer) release() { r.request = request{} }

// measure chooses as libjpeg does: a subsampled component is reduced less,
// where that spares upsampling, and tiny rows and blocks are not interpolated.
func (p *plane) measure(f *frame, sampling image.Point, blockSize int) {
	interpolate := blockSize > 1
	p.ratio = image.Pt(f.sampling.X/sampling.X, f.sampling.Y/sampling.Y)
	for blockSize < 8 && p.ratio.X%2 == 0 && p.ratio.Y%2 == 0 {
		blockSize, p.ratio = 2*blockSize, p.ratio.Div(2)
	}
	p.blockSize, p.quant, p.latched = blockSize, [64]int16{}, false
	p.size = image.Pt(arith.CeilDiv(f.size.W*sampling.X*blockSize, 8*f.sampling.X), arith.CeilDiv(f.size.H*sampling.Y*blockSize, 8*f.sampling.Y))
	p.smooth = image.Point{}
	if interpolate && p.ratio.Y <= 2 && (p.ratio.X == 1 || p.ratio.X == 2 && p.size.X > 2) {
		p.smooth = p.ratio.Sub(image.Pt(1, 1))
	}
}

func (p *plane) allocate(mcus image.Rectangle, sampling image.Point, width, lag, runRows int) {
	p.area = scaleRect(mcus, sampling.Mul(p.blockSize))
	p.stride = arith.CeilDiv(p.area.Dx()+2, margin)*margin | margin // an odd count of cache lines
	kept := 1 << bits.Len(uint(sampling.Y*p.blockSize*(1+lag)-1))
	p.rowMask = kept - 1
	p.samples = slice.Resize(p.samples, kept*p.stride+3*margin)
	p.lines.stride = arith.CeilDiv(width, margin)*margin + 3*margin
	p.lines.pix = slice.Resize(p.lines.pix, runRows*p.lines.stride)
}

// offset returns the place in p.samples of a sample.
func (p *plane) offset(x, y int) int {
	return margin + (y-p.area.Min.Y)&p.rowMask*p.stride + x - p.area.Min.X
}

// latchQuant keeps the tables that are in force at each component's first scan.
func (r *renderer) latchQuant(from *parser) error {
	for _, part := range from.scan.parts() {
		p, slot := &r.planes[part.component], r.frame.all[part.component].quantSlot
		switch table := from.quant[slot]; {
		case p.latched:
		case table == nil:
			return errorf(Corrupt, "quantisation table %d is missing", slot)
		case len(table) == 64:
			for i, q := range table {
				p.quant[i] = int16(q)
			}
		default:
			for i := range p.quant {
				p.quant[i] = int16(be16(table[2*i:]))
			}
		}
		p.latched = true
	}
	return nil
}

// take implements [consumer], for a scan of all the components.
func (r *renderer) take(l *layout, at image.Point, coefs []int16) {
	r.transform(l, at, coefs)
	if at.X+len(coefs)/(64*l.count) == r.mcus.Max.X && r.used > 0 {
		r.finishRow(at.Y)
	}
}

// transform turns a run of a layout's MCUs into samples.
func (r *renderer) transform(l *layout, at image.Point, coefs []int16) {
	size, leader := 64*l.count, &r.planes[l.all[0].component]
	mcu := scalePoint(l.all[0].step, leader.ratio).Mul(leader.blockSize) // in pixels
	const reach = 1                                                      // of upsampling
	r.spans = r.spansIn(r.spans[:0], at.Y*mcu.Y, (at.Y+1)*mcu.Y, reach, mcu.X, span{at.X, at.X + len(coefs)/size})
	for _, s := range r.spans {
		for i := range l.count {
			if b := &l.all[i]; b.component < r.used {
				p := &r.planes[b.component]
				first := scalePoint(image.Pt(s.lo, at.Y), b.step).Add(b.offset).Mul(p.blockSize)
				inverseDCT(p.blockSize, p.samples[p.offset(first.X, first.Y):], p.stride, b.step.X*p.blockSize, coefs[(s.lo-at.X)*size+64*i:], size, &p.quant, s.hi-s.lo)
			}
		}
	}
}

// finishRow writes the pixels that are known once MCU row y is complete.
func (r *renderer) finishRow(y int) {
	for i := range r.used {
		if p := &r.planes[i]; p.smooth.X != 0 {
			h := r.mcuHeight / p.ratio.Y
			p.repeatEdges(y*h, (y+1)*h)
		}
	}
	stop := r.region.Max.Y
	if y+1 < r.mcus.Max.Y {
		stop = min(stop, (y+1)*r.mcuHeight-r.lag)
	}
	r.spans = r.spansIn(r.spans[:0], r.nextRow, stop, 0, 1, span{r.region.Min.X, r.region.Max.X})
	var from [maxComponents]rows
	for r.nextRow < stop {
		top, h := r.nextRow, min(stop-r.nextRow, r.dstTop+r.dst.H-r.nextRow, r.runRows)
		for i := range r.used {
			h = min(h, r.planes[i].rowsInOrder(top))
		}
		for _, s := range r.spans {
			for i := range r.used {
				from[i] = r.planes[i].rows(top, h, s)
			}
			r.convert(rows{r.dst.Pix[(top-r.dstTop)*r.dst.Stride+(s.lo-r.region.Min.X)*r.channels:], r.dst.Stride}, &from, s.hi-s.lo, h)
		}
		r.nextRow += h
		if r.bands != nil && (r.nextRow == r.dstTop+bandRows || r.nextRow == r.region.Max.Y) {
			r.dst.H, r.dstTop = r.nextRow-r.dstTop, r.nextRow
			r.bands.WriteBand(&r.dst)
		}
	}
}
