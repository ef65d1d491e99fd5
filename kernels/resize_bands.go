package kernels

import (
	"errors"
	"image"

	"github.com/fixpix/fixpix/raster"
)

// ResizeBands is Resize for uint8 pixels that come in bands. The part that r.Reads returns has its
// top left pixel at at in src shrunk by factor. If transposed, r's X runs down src.
func (w *Workspace) ResizeBands(dst Target, src raster.BandSource, at image.Point, factor int, transposed bool, r Resize) error {
	if src == nil {
		return errors.New("the source is nil")
	}
	row := raster.Image{Pix: w.bandOf(dst.channels, 1).pix, Size: raster.Size{H: 1, W: 1}, Channels: dst.channels, DType: raster.Uint8, Stride: dst.channels}
	if err := errors.Join(r.validate(raster.Uint8), dst.accepts(&row, raster.Size{H: r.Y.Count, W: r.X.Count})); err != nil {
		return err
	}
	sink, reads := &w.bandSink, r.Reads().Size()
	if transposed {
		reads.X, reads.Y = reads.Y, reads.X
	}
	sink.whole, sink.first = strip{dst, r, transposed}, w
	defer sink.release()
	return src.ReadBands(sink, image.Rectangle{Max: reads}.Add(at), dst.channels, factor)
}

// A strip is a resize, or the part of one that draws on a run of the source's rows.
type strip struct {
	dst        Target
	r          Resize
	transposed bool
}

// down returns the axis that runs down the source.
func (s *strip) down() *Axis {
	if s.transposed {
		return &s.r.X
	}
	return &s.r.Y
}

// rows returns those of the source that s draws on.
func (s *strip) rows() (top, bottom int) {
	reads := s.r.Reads()
	if s.transposed {
		return reads.Min.X, reads.Max.X
	}
	return reads.Min.Y, reads.Max.Y
}

// cut returns some of the outputs along s.down, which are counted in the order of the source's rows.
func (s strip) cut(from, to int) strip {
	a := s.down()
	n := a.Count
	if a.MirrorSrc {
		from, to = n-to, n-from
	}
	a.First, a.Count = a.First+from, to-from
	if a.MirrorDst {
		from, to = n-to, n-from
	}
	if s.transposed {
		s.dst = s.dst.Crop(image.Rect(from, 0, to, s.dst.size.H))
	} else {
		s.dst = s.dst.Crop(image.Rect(0, from, s.dst.size.W, to))
	}
	return s
}

// A bandSink gives each part of a resize a workspace of its own.
type bandSink struct {
	whole  strip
	first  *Workspace
	others []*Workspace
}

// Part implements [raster.BandSink].
func (b *bandSink) Part(i, from, to int) (_ raster.BandWriter, top, bottom int) {
	origin, end := b.whole.rows()
	output := func(row int) int { return int(int64(row) * int64(b.whole.down().Count) / int64(end-origin)) }
	if output(from) == output(to) {
		return nil, 0, 0
	}
	w := b.first
	if i > 0 {
		for len(b.others) < i {
			b.others = append(b.others, new(Workspace))
		}
		w = b.others[i-1]
	}
	part := b.whole.cut(output(from), output(to))
	top, bottom = part.rows()
	return w.bandWriter(&part), top - origin, bottom - origin
}

// release lets go of the caller's memory.
func (b *bandSink) release() {
	b.whole, b.first.pairWriter.strip, b.first.stripWriter.strip = strip{}, strip{}, strip{}
	for _, w := range b.others {
		w.pairWriter.strip, w.stripWriter.strip = strip{}, strip{}
	}
}

func (w *Workspace) bandWriter(s *strip) raster.BandWriter {
	r := &s.r
	x, y := r.sampler(r.X), r.sampler(r.Y)
	if s.transposed || r.Y.MirrorSrc != r.Y.MirrorDst || r.Filter == Nearest || r.needsFloats(raster.Uint8, &x, &y) || downFirst(&x, &y) {
		w.stripWriter.start(w, s)
		return &w.stripWriter
	}
	w.resizer.prepare(&x, &y, s.dst.channels)
	p := &w.pairWriter
	p.strip, p.row, p.pair = *s, 0, 0
	p.out = w.collect(&p.dst)
	return p
}

// A pairWriter does a fixed-point resize whose rows come in the order that it makes its own.
// Each pair goes from its band straight into the horizontal pass.
type pairWriter struct {
	strip
	out       collector
	row, pair int    // the next to come, and the next to filter
	held      []byte // that pair's first row, if it came in an earlier band
}

// WriteBand implements [raster.BandWriter].
func (p *pairWriter) WriteBand(band *raster.Image) {
	w, src := p.out.w, rowsOf(band).skip(-p.row, 0)
	z, first := &w.resizer, p.row
	p.row += band.H
	for ; 2*p.pair < len(z.needed); p.pair++ {
		upper, lower := int(z.needed[2*p.pair]), int(z.needed[2*p.pair+1])
		if lower >= p.row {
			if first <= upper && upper < p.row {
				p.held = sized(p.held, max(z.reach, band.RowBytes()))
				copy(p.held, src.at(upper))
			}
			return
		}
		a := p.held
		if upper >= first {
			a = w.readable(src.at(upper), z.reach, 0)
		}
		z.filter(p.pair, a, w.readable(src.at(lower), z.reach, 1), min(band.H/8, prefetchRows)*band.Stride, p.r.Clip)
		z.emit(&p.out, p.pair)
	}
}

// A stripWriter does any resize, a strip at a time. It gathers a strip's rows in a window, transposed
// if they are to be, and keeps those that the next strip shares.
type stripWriter struct {
	strip
	w      *Workspace
	window raster.Image

	step     int // outputs in a strip
	from, to int // those of the strip that is being gathered
	top, end int // its rows
	row      int // the next to come
}

// stripColumns is how many outputs the horizontal pass makes at a time.
const stripColumns = 8

// windowBytes is about what a strip's new rows take. Tests shrink it.
var windowBytes = 1 << 20

func (s *stripWriter) start(w *Workspace, whole *strip) {
	s.strip, s.w = *whole, w
	down, reads := s.r.sampler(*s.down()), s.r.Reads()
	length, width, least := reads.Dy(), reads.Dx(), 1
	if s.transposed {
		length, width, least = width, length, stripColumns
	}
	// A strip has at least as many new rows as shared ones, which are filtered twice.
	taps, scale := int64(down.maxTaps()), max(down.step, 1)
	fresh := max(int64(windowBytes/(width*s.dst.channels)), min(taps, maxFixedTaps))
	s.step = int(min(max(fresh*onePixel/scale/int64(least), 1)*int64(least), int64(down.Count)))
	size := raster.Size{H: min(int(int64(s.step)*scale/onePixel+taps)+2, length), W: width}
	if s.transposed {
		size.H, size.W = size.W, size.H
	}
	stride := roundUp(size.W*s.dst.channels, 64) | 64 // an odd number of cache lines spreads over all sets
	s.window = raster.Image{Pix: sized(s.window.Pix, size.H*stride+2*slack), Size: size, Channels: s.dst.channels, DType: raster.Uint8, Stride: stride}
	s.to = 0
	s.advance()
	s.row = s.top
}

// advance turns to the next strip.
func (s *stripWriter) advance() {
	s.from, s.to = s.to, min(s.to+s.step, s.down().Count)
	next := s.cut(s.from, s.to)
	s.top, s.end = next.rows()
}

// at returns the window from the place of one of the source's rows on.
func (s *stripWriter) at(row int) rows {
	if s.transposed {
		return rowsOf(&s.window).skip(0, (row-s.top)*s.window.Channels)
	}
	return rowsOf(&s.window).skip(row-s.top, 0)
}

// WriteBand implements [raster.BandWriter].
func (s *stripWriter) WriteBand(band *raster.Image) {
	src, end := rowsOf(band).skip(-s.row, 0), s.row+band.H
	for s.from < s.to {
		from, to := max(s.row, s.top), min(end, s.end)
		if from < to && s.transposed {
			transposeRows(s.at(from), src.skip(from, 0), to-from, band.W, band.Channels)
		} else if from < to {
			copyRows(s.at(from), src.skip(from, 0), band.RowBytes(), to-from)
		}
		if s.row = to; to < s.end {
			return
		}
		s.finishStrip()
	}
}

// finishStrip resizes the window, and moves what the next strip needs of it to its start.
func (s *stripWriter) finishStrip() {
	done := s.cut(s.from, s.to)
	s.w.resize(&done.dst, &feed{rows: rowsOf(&s.window)}, done.r.Reads().Dy(), done.r, false)
	if s.to == s.down().Count {
		s.from = s.to
		return
	}
	top := s.top
	s.advance()
	shared, moved := s.row-s.top, s.top-top
	if shared <= 0 || moved == 0 {
		return
	}
	if to, from := s.at(s.top), s.at(s.top+moved); s.transposed {
		copyEachRow(to, from, shared*s.window.Channels, s.window.H)
	} else {
		copyEachRow(to, from, s.window.RowBytes(), shared)
	}
}
