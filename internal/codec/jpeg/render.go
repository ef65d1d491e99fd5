package jpeg

import (
	"image"
	"math"
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// margin is the room around a row of samples, which kernels may run into.
const margin = 64

// A renderer turns blocks of coefficients into the pixels of a region.
type renderer struct {
	frame  *frame
	model  Model
	dst    raster.Image
	region image.Rectangle // in pixels of the reduced image
	mcus   image.Rectangle // the frame's MCUs that those depend on

	// A streaming renderer is given MCU rows in order, and keeps only two.
	streaming bool
	mcuHeight int // in pixels
	lag       int // rows of pixels that wait for the next MCU row
	nextRow   int

	used   int // how many components dst depends on
	planes [maxComponents]plane
	noInk  []byte // a row of K without black
	rgb    []byte // a row on its way to other channels
	short  [4 * kernelPixels]byte
}

// A plane holds one component's samples.
type plane struct {
	quant     [64]int16 // in zigzag order
	latched   bool
	blockSize int         // samples on a block's side
	size      image.Point // samples in the image
	ratio     image.Point // pixels to a sample
	smooth    image.Point // 1 along an axis that is interpolated, and not repeated

	area    image.Rectangle // the samples of the renderer's MCUs
	column  int             // the sample of the region's first pixel
	phase   int             // how many pixels of that sample come before it
	samples []byte
	stride  int
	rowMask int
	line    []byte // one row at full resolution
}

func (r *renderer) start(f *frame, model Model, dst *raster.Image, at image.Point, factor int, streaming bool) {
	r.frame, r.model, r.dst, r.streaming = f, model, *dst, streaming
	r.region, r.nextRow, r.used = dst.Bounds().Add(at), at.Y, f.count
	if model == YCbCr && dst.Channels < 3 {
		r.used = 1
	}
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
	for i := range r.used {
		p := &r.planes[i]
		p.column, p.phase = at.X/p.ratio.X, at.X%p.ratio.X
		p.allocate(r.mcus, f.all[i].sampling, dst.W, r.lag, streaming)
	}
	if n := max(dst.W, kernelPixels); model == RGB && len(r.noInk) < n {
		r.noInk = slice.Resize(r.noInk, n)
		fill(r.noInk, 255)
	}
}

// release lets go of the caller's pixels.
func (r *renderer) release() { r.dst = raster.Image{} }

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

func (p *plane) allocate(mcus image.Rectangle, sampling image.Point, width, lag int, streaming bool) {
	p.area = scaleRect(mcus, sampling.Mul(p.blockSize))
	p.stride = arith.CeilDiv(p.area.Dx()+2, margin)*margin | margin // an odd count of cache lines
	rows := p.area.Dy()
	p.rowMask = math.MaxInt
	if streaming {
		rows = 1 << bits.Len(uint(sampling.Y*p.blockSize*(1+lag)-1))
		p.rowMask = rows - 1
	}
	p.samples = slice.Resize(p.samples, rows*p.stride+3*margin)
	p.line = slice.Resize(p.line, width+3*margin)
	if !streaming {
		fill(p.samples, 128) // in case a scan is missing
	}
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

// transform turns n blocks, which start coefStep apart in coefs, into the samples
// of a component's blocks at, at+(step, 0) and so on.
func (r *renderer) transform(component int, at image.Point, step int, coefs []int16, coefStep, n int) {
	if component < r.used {
		p := &r.planes[component]
		at = at.Mul(p.blockSize)
		inverseDCT(p.blockSize, p.samples[p.offset(at.X, at.Y):], p.stride, step*p.blockSize, coefs, coefStep, &p.quant, n)
	}
}

// finishRow writes the pixels that are known once MCU row y is complete.
func (r *renderer) finishRow(y int) {
	for i := range r.used {
		if p := &r.planes[i]; p.smooth.X != 0 {
			rows := r.mcuHeight / p.ratio.Y
			p.repeatEdges(y*rows, (y+1)*rows)
		}
	}
	stop := r.region.Max.Y
	if y+1 < r.mcus.Max.Y {
		stop = min(stop, (y+1)*r.mcuHeight-r.lag)
	}
	var rows [maxComponents][]byte
	for ; r.nextRow < stop; r.nextRow++ {
		for i := range r.used {
			rows[i] = r.planes[i].row(r.nextRow, r.dst.W)
		}
		r.convert(r.dst.Row(r.nextRow-r.region.Min.Y), &rows)
	}
}

func (r *renderer) finishAll() {
	for y := r.mcus.Min.Y; y < r.mcus.Max.Y; y++ {
		r.finishRow(y)
	}
}

func (p *progressive) render() {
	for y := p.out.mcus.Min.Y; y < p.out.mcus.Max.Y; y++ {
		for i := range p.out.used {
			s, rows := &p.stores[i], p.out.frame.all[i].sampling.Y
			for row := y * rows; row < (y+1)*rows; row++ {
				coefs := s.coefs[64*s.region.Dx()*(row-s.region.Min.Y):]
				p.out.transform(i, image.Pt(s.region.Min.X, row), 1, coefs, 64, s.region.Dx())
			}
		}
		p.out.finishRow(y)
	}
}
