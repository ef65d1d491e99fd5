package kernels

import (
	"slices"

	"github.com/fixpix/fixpix/internal/base/cpu"
)

// A picker holds the tables of the last nearest resize.
//
// For assembly, a row is cut into groups of pixels whose sources lie within one
// vector: each group is a load, a byte shuffle and a store.
type picker struct {
	madeFor resizerKey
	x, y    []int32 // the source pixel of each output
	pixel   int

	groups   []pickGroup
	shuffles []byte // one vector for each group
	apart    scatteredPicks
	reach    int // bytes of a source row that the loads touch
}

// A pickGroup holds byte offsets into the two rows. Assembly reads it.
type pickGroup struct{ src, dst int32 }

func (w *Workspace) resizeNearest(dst *Target, src *feed, x, y *sampler) {
	p := &w.picker
	p.prepare(x, y, dst.channels*dst.dtype.Size())
	// Short rows go by quickly, so memory needs a lead of more of them.
	out, lead := w.collect(dst), min(max(16<<10/(p.reach+1), prefetchRows), 5*prefetchRows)
	for i, from := range p.y {
		upcoming, row := p.y[min(i+lead, len(p.y)-1)], out.row()
		switch {
		case i > 0 && from == p.y[i-1] && dst.plain():
			copy(row[:dst.rowBytes], dst.pix[(i-1)*dst.stride:])
		case src.source != nil:
			p.pick(row, w.rowReader.read(src, int(from), int(upcoming), p.reach), 0)
		default:
			p.pick(row, w.readable(src.at(int(from)), p.reach, 0), int(upcoming-from)*src.stride)
		}
		out.done()
	}
}

func (p *picker) prepare(x, y *sampler, pixel int) {
	key := resizerKey{*x, *y, pixel, cpu.Active()}
	if p.madeFor == key {
		return
	}
	p.madeFor, p.x, p.y = key, listNearest(p.x, x), listNearest(p.y, y)
	p.layOut(pixel)
}

// layOut prepares to pick the pixels that x lists.
func (p *picker) layOut(pixel int) {
	p.pixel = pixel
	p.groups, p.shuffles, p.reach = p.groups[:0], p.shuffles[:0], 0
	if load, store := pickVectors(); pixel <= store {
		p.group(load, store)
	} else if store > 0 && pixel <= 256 { // larger ones are copied as quickly
		p.split(load, store)
	} else if pixel <= 4 {
		p.reach = p.reachOfWords()
	}
	p.apart.fit(p)
}

// reachOfWords returns the reach where each pixel is loaded as four bytes.
func (p *picker) reachOfWords() int { return int(slices.Max(p.x))*p.pixel + 4 }

func listNearest(list []int32, s *sampler) []int32 {
	list = sized(list, s.Count)
	left, right := s.window()
	from, running := 0, 0.0
	if s.arithmetic == Pillow {
		running = s.runningPosition(s.First)
	}
	for i := range list {
		if s.arithmetic == Pillow {
			from, running = min(int(running), s.Src-1), running+s.pitch
		} else {
			from = s.nearest(s.First + i)
		}
		if s.MirrorDst {
			i = s.Count - 1 - i
		}
		list[i] = int32(from - left)
		if s.MirrorSrc {
			list[i] = int32(right - 1 - from)
		}
	}
	return list
}

// group cuts the row for a kernel that loads and stores so many bytes at a time.
func (p *picker) group(load, store int) {
	span, most := int32(load/p.pixel), store/p.pixel
	for first, end := 0, 0; first < len(p.x); first = end {
		for end = first + 1; end < min(first+most, len(p.x)) && abs(p.x[end]-p.x[first]) < span; {
			end++
		}
		base := min(p.x[first], p.x[end-1])
		p.groups = append(p.groups, pickGroup{src: base * int32(p.pixel), dst: int32(first * p.pixel)})
		p.reach = max(p.reach, int(base)*p.pixel+load)

		at := len(p.shuffles)
		p.shuffles = append(p.shuffles, make([]byte, store)...)
		for _, from := range p.x[first:end] {
			for b := range p.pixel {
				p.shuffles[at] = byte(int(from-base)*p.pixel + b)
				at++
			}
		}
	}
}

// split is group for pixels that take several stores each.
func (p *picker) split(load, store int) {
	for i, from := range p.x {
		for at := 0; at < p.pixel; at += store {
			p.groups = append(p.groups, pickGroup{src: from*int32(p.pixel) + int32(at), dst: int32(i*p.pixel + at)})
			p.reach = max(p.reach, int(from)*p.pixel+at+load)
			for b := range store {
				p.shuffles = append(p.shuffles, byte(b))
			}
		}
	}
}

// pick fills a row with its source pixels. It overruns.
func (p *picker) pick(dst, src []byte, ahead int) {
	if p.apart.pick(dst, src, p.pixel, ahead) {
		return
	}
	if len(p.groups) > 0 {
		pickSIMD(dst, src, p.groups, p.shuffles, ahead)
		return
	}
	switch {
	case p.pixel == 1:
		for i, from := range p.x {
			dst[i] = src[from]
		}
	case p.pixel <= 4:
		pickWords(dst, src, p.x, p.pixel)
	default:
		for i, from := range p.x {
			copy(dst[i*p.pixel:][:p.pixel], src[int(from)*p.pixel:])
		}
	}
}

// pickWords moves each pixel as four bytes, of which the next overwrites the spare ones.
func pickWords(dst, src []byte, list []int32, pixel int) {
	to := 0
	for _, from := range list {
		at := int(from) * pixel
		*(*[4]byte)(dst[to : to+4 : to+4]) = [4]byte(src[at : at+4 : at+4])
		to += pixel
	}
}

// The hooks, which resize_nearest_*.go define for each architecture.
var (
	// pickVectors returns the bytes that pickSIMD loads and stores for a group, or zeros without assembly.
	_ func() (load, store int) = pickVectors

	// pickSIMD loads, shuffles and stores each group. It overruns, and prefetches ahead bytes further on.
	_ func(dst, src []byte, groups []pickGroup, shuffles []byte, ahead int) = pickSIMD

	// fit takes the place of p's groups if those hold few pixels each, and then sets p's reach.
	_ func(s *scatteredPicks, p *picker) = (*scatteredPicks).fit

	// pick is pickSIMD with a load for each pixel. It declines unless fit has taken over.
	_ func(s *scatteredPicks, dst, src []byte, pixel, ahead int) bool = (*scatteredPicks).pick
)
