package parquet

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/storage"
)

// A Snappy stream is its length and then elements, each a literal or a copy of earlier output. Images hardly
// compress, so a page of them is nearly all literals, and a value can be inflated from its own part of
// the stream. It lacks only what it copies from the values before it, such as a JPEG's tables.

// An element is a literal or a copy.
type element struct {
	tag    int // bytes, before those of a literal
	length int // of its output
	back   int // how far behind a copy's source is; 0 for a literal
}

func (e element) size() int {
	if e.back == 0 {
		return e.tag + e.length
	}
	return e.tag
}

// parseElement returns the element that a stream goes on with, or one of no length if there is none.
func parseElement(stream []byte) (e element) {
	var head [8]byte
	copy(head[:], stream)
	high, next := int(head[0]>>2), binary.LittleEndian.Uint32(head[1:])
	switch kind := head[0] & 3; {
	case kind == 0 && high < 60:
		e = element{1, high + 1, 0}
	case kind == 0:
		e = element{high - 58, int(next&(1<<(8*(high-59))-1)) + 1, 0}
	case kind == 1:
		e = element{2, high&7 + 4, high>>3<<8 | int(head[1])}
	case kind == 2:
		e = element{3, high + 1, int(uint16(next))}
	default:
		e = element{5, high + 1, int(next)}
	}
	if e.tag > len(stream) || e.length < 0 || head[0]&3 != 0 && e.back <= 0 {
		return element{}
	}
	return e
}

// elementAt is [parseElement] at an offset.
func elementAt(stream source, offset int) element {
	const maxTag = 5
	e := parseElement(stream.at(offset, min(maxTag, stream.len()-offset)))
	if !holds(stream, offset, e.size()) {
		return element{}
	}
	return e
}

// parseLength returns the length of a stream's output, and where its elements start.
func parseLength(stream source) (length, start int) {
	n, size := binary.Uvarint(stream.at(0, min(binary.MaxVarintLen32, stream.len())))
	return int(min(n, math.MaxInt32)), max(size, 0)
}

// A snappySource is a stream's output. It reads only the tags, and the literals that the wanted bytes come from.
type snappySource struct {
	stream   source
	length   int
	elements []placedElement // so far, and then an empty one where the next starts
	steps    int             // left, in following copies
}

// A placedElement starts at in, and its output at out.
type placedElement struct {
	element
	in, out int
}

func newSnappySource(stream source) *snappySource {
	length, start := parseLength(stream)
	return &snappySource{stream, length, []placedElement{{in: start}}, min(stream.len()/16, 1<<20)}
}

func (s *snappySource) len() int { return s.length }

func (s *snappySource) at(offset, n int) []byte {
	if !holds(s, offset, n) {
		return nil
	}
	for last := len(s.elements) - 1; s.elements[last].out < offset+n; last++ {
		e := &s.elements[last]
		if e.element = elementAt(s.stream, e.in); e.length == 0 || e.length > s.length-e.out || e.back > e.out || last > s.stream.len()/64 {
			return nil
		}
		s.elements = append(s.elements, placedElement{in: e.in + e.size(), out: e.out + e.length})
	}
	data := []byte{}
	for len(data) < n {
		piece := s.piece(offset+len(data), n-len(data))
		if piece == nil {
			return nil
		}
		data = append(data, piece...)
	}
	return data
}

// piece returns up to n bytes of the output, which come from one literal.
func (s *snappySource) piece(offset, n int) []byte {
	for ; s.steps > 0; s.steps-- {
		after, _ := slices.BinarySearchFunc(s.elements, offset+1, func(e placedElement, out int) int { return cmp.Compare(e.out, out) })
		e := s.elements[after-1]
		within := offset - e.out
		if n = min(n, e.length-within); e.back == 0 {
			return s.stream.at(e.in+e.tag+within, n)
		}
		within %= e.back // a copy that overlaps its own output repeats itself
		offset, n = e.out-e.back+within, min(n, e.back-within)
	}
	return nil
}

// An excerpt is the part of a stream that holds one value.
type excerpt struct {
	extent         // in the stream
	literal  int32 // if the value starts within a literal: how much of that is left
	skip     int32 // if it starts within a copy: how much of that comes before it
	borrowed int32 // where its bytes start among the borrowed ones
}

// excerpts let the values of a stream be inflated one by one.
type excerpts struct {
	of       []excerpt
	borrowed []byte // the output of each copy whose source is before its excerpt
}

// excerptsOf returns those of some values, in order, in the body that a stream inflates to. It returns nil
// if they borrow so much that it is better to keep the body, or if either cannot be read.
func excerptsOf(stream, body source, values []extent) *excerpts {
	x := &excerpts{of: make([]excerpt, len(values))}
	_, in := parseLength(stream)
	out := 0 // where the output of the element at in starts
	for i, v := range values {
		start, end, origin := int(v.start), int(v.end), -1
		for own := &x.of[i]; start < end; {
			e := elementAt(stream, in)
			if e.length == 0 {
				return nil
			}
			if origin < 0 && out+e.length > start {
				own.borrowed = int32(len(x.borrowed))
				if e.back == 0 {
					origin, own.start, own.literal = start, int32(in+e.tag+start-out), int32(out+e.length-start)
				} else {
					origin, own.start, own.skip = out, int32(in), int32(start-out)
				}
			}
			if origin >= 0 && e.back > max(out-origin, 0) {
				copied := body.at(out, e.length)
				if x.borrowed = append(x.borrowed, copied...); copied == nil {
					return nil
				}
			}
			if out+e.length >= end { // the next value may start in this element too
				if own.end = int32(in + e.size()); e.back == 0 {
					own.end -= int32(out + e.length - end)
				}
				break
			}
			in, out = in+e.size(), out+e.length
		}
		if len(x.borrowed) > body.len()/8 {
			return nil
		}
	}
	return x
}

// inflate appends value i, which has n bytes, to buf. stream is its excerpt.
func (x *excerpts) inflate(buf, stream []byte, i, n int) ([]byte, error) {
	own, origin := x.of[i], len(buf)
	end, borrowed := origin+int(own.skip)+n, x.borrowed[own.borrowed:]
	e := element{length: int(own.literal)}
	for len(buf) < end {
		switch n := min(e.length, end-len(buf)); {
		case e.back == 0 && n <= len(stream):
			buf, stream = append(buf, stream[:n]...), stream[n:]
		case e.back > 0 && e.back <= len(buf)-origin:
			for range n { // it may overlap its own output
				buf = append(buf, buf[len(buf)-e.back])
			}
		case e.back > 0 && n <= len(borrowed):
			buf, borrowed = append(buf, borrowed[:n]...), borrowed[n:]
		default:
			return nil, storage.ErrChanged
		}
		if e = parseElement(stream); e.length == 0 && len(buf) < end {
			return nil, storage.ErrChanged
		}
		stream = stream[e.tag:]
	}
	if own.skip > 0 {
		buf = append(buf[:origin], buf[origin+int(own.skip):]...)
	}
	return buf, nil
}
