package jpeg

import (
	"bytes"
	"hash/crc32"
	"unsafe"

	"github.com/fixpix/fixpix/internal/base/arith"
)

const (
	// Points lie about this many bytes apart, within these many MCUs.
	pointBytes     = 384
	minPointMCUs   = 4
	maxPointMCUs   = 16
	indexJobBlocks = 240

	maxIndexedBytes = 1<<29 - 1 // a point counts bits in a uint32
)

// An Index lets a decoder start in the middle of a scan. It is immutable.
type Index struct {
	length   int
	checksum uint32
	pinned   *byte // the start of a copy of the file that never changes, or nil
	grid
	points []point
}

// A grid spaces points evenly from the start of each restart interval.
type grid struct{ interval, step, perInterval int }

// pointAt returns the last point at or before an MCU, and that point's MCU.
func (g grid) pointAt(mcu int) (point, start int) {
	within := mcu % g.interval
	return mcu/g.interval*g.perInterval + within/g.step, mcu - within%g.step
}

type point struct {
	bit        uint32 // in the file
	predictors [maxComponents]int16
}

// Size returns the bytes of memory that x takes.
func (x *Index) Size() int {
	return int(unsafe.Sizeof(*x)) + cap(x.points)*int(unsafe.Sizeof(point{}))
}

// BuildIndex asks that the next Decode go through the whole file and yield an
// index. Only an undamaged file with a single scan has one.
func (d *Decoder) BuildIndex() { d.wantIndex = d.data != nil && len(d.data) <= maxIndexedBytes }

// Index returns the index built or accepted since the last Reset, or nil.
func (d *Decoder) Index() *Index { return d.index }

// UseIndex has Decode use x until the next Reset, unless x is nil or was made
// from other bytes.
func (d *Decoder) UseIndex(x *Index) {
	if x != nil && x.length == len(d.data) && (x.pinned == unsafe.SliceData(d.data) || x.checksum == crc32.ChecksumIEEE(d.data)) {
		d.index = x
	}
}

// Pinned returns an index like x, which knows data by its address and so need not read all of
// it each time. data is a copy of x's file that nobody will change.
func (x *Index) Pinned(data []byte) *Index {
	pinned := *x
	pinned.pinned = &data[0]
	return &pinned
}

// decodeIndexed decodes little more than the region's MCUs.
func (s *sequential) decodeIndexed(x *Index) error {
	if x.grid != newGrid(len(s.in.data)-s.in.next, &s.layout) {
		return errorf(Corrupt, "the index belongs to another file")
	}
	longest := x.step * max(indexJobBlocks/(x.step*s.layout.count), 1)
	queued := 0
	for y := s.region.Min.Y; y < s.region.Max.Y; y++ {
		row := y * s.layout.mcus.X
		for mcu, stop := max(queued, row+s.region.Min.X), row+s.region.Max.X; mcu < stop; mcu = queued {
			first, start := x.pointAt(mcu)
			queued = min(start+longest, start-start%x.interval+x.interval, s.layout.total())
			if queued > stop {
				// Go on to the next point only if the row below would start before it.
				_, next := x.pointAt(stop - 1)
				queued = min(queued, next+x.step)
				if row+s.layout.mcus.X+s.region.Min.X >= queued || y+1 == s.region.Max.Y {
					queued = stop
				}
			}
			if err := s.queueSpan(x, first, start, queued); err != nil {
				return err
			}
		}
	}
	return s.finishBatch()
}

// queueSpan queues the MCUs from start, which is at point first, to stop.
func (s *sequential) queueSpan(x *Index, first, start, stop int) error {
	last, _ := x.pointAt(stop - 1)
	if last >= len(x.points) {
		s.jobs = s.jobs[:0]
		return errorf(Corrupt, "the index belongs to another file")
	}
	if !s.batchHasRoom(stop - start) {
		if err := s.finishBatch(); err != nil {
			return err
		}
	}
	p, to := x.points[first], x.length
	if last+1 < len(x.points) {
		to = int(x.points[last+1].bit/8) + 1
	}
	from := int(p.bit / 8)
	s.enqueue(job{mcu: start, count: stop - start, predictors: p.predictors, from: from}, int(p.bit%8), max(to-from, 0))
	return nil
}

func newGrid(scanBytes int, l *layout) grid {
	step := min(max(int(int64(l.total())*pointBytes/int64(scanBytes+1)), minPointMCUs), maxPointMCUs)
	return grid{l.interval, step, arith.CeilDiv(l.interval, step)}
}

// A recorder builds an index from the MCUs that a decode takes. The zero value
// does nothing.
type recorder struct {
	index *Index
	data  []byte

	// The same byte, counted in the file and in its unstuffed interval.
	stuffed, unstuffed int
}

func (r *recorder) start(data []byte, at int, l *layout) {
	x := &Index{length: len(data), checksum: crc32.ChecksumIEEE(data), grid: newGrid(len(data)-at, l)}
	last, _ := x.pointAt(l.total() - 1)
	x.points = make([]point, 0, last+1)
	*r = recorder{index: x, data: data}
}

// enter notes that a restart interval starts at data[at].
func (r *recorder) enter(at int) { r.stuffed, r.unstuffed = at, 0 }

// record notes the points among the n MCUs at coefs[k], which s takes next.
func (r *recorder) record(s *sequential, k, n int) {
	x := r.index
	if x == nil {
		return
	}
	for i := (x.step - s.mcu%x.interval%x.step) % x.step; i < n; i += x.step {
		at := k + i*s.size
		mark := int(s.marks[at/64])
		p := point{uint32(r.locate(s.in.dropped+mark/8))*8 + uint32(mark%8), s.predictors}
		if i > 0 {
			for b := range s.layout.count {
				p.predictors[s.layout.all[b].component] = s.coefs[at-s.size+64*b]
			}
		}
		x.points = append(x.points, p)
	}
}

// locate returns the place in the file of a byte of the unstuffed interval.
func (r *recorder) locate(offset int) int {
	for r.unstuffed < offset {
		plain := bytes.IndexByte(r.data[r.stuffed:][:offset-r.unstuffed], 0xff)
		if plain < 0 {
			r.stuffed, r.unstuffed = r.stuffed+offset-r.unstuffed, offset
			break
		}
		r.stuffed += plain + stuffedLength(r.data[r.stuffed+plain:])
		r.unstuffed += plain + 1
	}
	return r.stuffed
}
