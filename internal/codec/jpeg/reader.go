package jpeg

import (
	"encoding/binary"
	"math"
)

// A reader slides a window over one restart interval of entropy-coded data, with the
// zero that follows each 0xFF taken out.
type reader struct {
	data   []byte
	next   int // the first byte of data that is not yet in the window
	fence  int // a byte that the window does not reach for now, as if the rest had yet to come
	window []byte

	pos, end int  // the window's unread bits
	dropped  int  // bytes of the interval that have left the window
	closed   bool // end is the interval's end
}

const noFence = math.MaxInt

// open starts on the interval at data[at].
func (r *reader) open(at int) {
	r.next, r.pos, r.end, r.dropped, r.closed = at, 0, 0, 0, false
}

// fill makes n unread bytes available, or all that are left.
func (r *reader) fill(n int) {
	if !r.closed && r.end-r.pos < 8*n {
		r.slide(n)
	}
}

func (r *reader) slide(n int) {
	const readAhead = 4 << 10
	kept := copy(r.window, r.window[r.pos/8:r.end/8])
	r.dropped += r.pos / 8
	room := r.window[kept:min(n+readAhead, len(r.window))]
	read, written := unstuff(room, r.data[r.next:min(r.fence, len(r.data))])
	r.next, r.closed = r.next+read, written < len(room) && r.fence == noFence
	r.pos, r.end = r.pos%8, 8*(kept+written)
}

// restart moves on to the interval that starts at the given MCU.
func (r *reader) restart(mcu int, l *layout) error {
	marker, after := nextMarker(r.data, r.next)
	if marker != restartMarker(mcu, l) {
		return r.endedEarly(mcu, l)
	}
	r.open(after)
	return nil
}

// restartMarker returns the marker before the interval that starts at an MCU.
func restartMarker(mcu int, l *layout) byte { return rst0 + byte(mcu/l.interval-1)%8 }

// endedEarly explains why there is no data for an MCU.
func (r *reader) endedEarly(mcu int, l *layout) error {
	marker, _ := nextMarker(r.data, r.next)
	if marker == endOfFile || marker == eoi {
		return errorf(Truncated, "the data ends at MCU %d of %d", mcu, l.total())
	}
	return errorf(Corrupt, "marker %#02x is out of place at MCU %d of %d", marker, mcu, l.total())
}

func badCode(mcu int, l *layout) error {
	return errorf(Corrupt, "invalid Huffman data at MCU %d of %d", mcu, l.total())
}

// peek returns at least 57 bits of the window from bit pos on, left-aligned.
func (w *workspace) peek(pos uint) uint64 {
	at := pos / 8
	return binary.BigEndian.Uint64(w.window[at:at+8]) << (pos % 8)
}
