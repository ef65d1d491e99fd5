// Package lzw decompresses the LZW streams of GIF and TIFF files.
//
// Each code defines an entry: its own string, and the first byte of the next code's. The output
// already holds those bytes side by side, so the table keeps only where each entry lies there,
// and a code is expanded by one copy, with no chain of prefixes to walk.
package lzw

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Dialect is a file format's kind of LZW.
type Dialect int

const (
	// GIF packs codes from the low bit of each byte.
	GIF Dialect = iota

	// TIFF packs codes from the high bit, and widens them one code sooner.
	TIFF
)

const (
	maxWidth = 12
	maxCodes = 1 << maxWidth
	maxRun   = 256 // codes that are unpacked and then expanded at a time
	short    = 16  // a string of up to this many bytes is copied as this many
)

var errInvalidCode = errors.New("lzw: invalid code")

// A Reader reads one stream after another in the same memory. Call [Reader.Reset] first.
type Reader struct {
	src     []byte // from the byte of the next code
	bit     uint   // the bits of src[0] that are used
	dialect Dialect
	err     error

	clear uint // the code that empties the table. Literals are below it, and the end code is the next
	next  uint // the entry that the next code defines
	width uint // of that code

	// history holds each literal, and then the output since the table was emptied.
	history   []byte
	read, end int // the part of it that Read has yet to give
	kept      int // where the entries' bytes end once the table is full, and otherwise 0

	table [maxCodes + 1 + maxRun]entry // and then spare ones, for the codes of a run after it is full
	codes [maxRun]uint16
	tail  window // the stream's last bytes
}

// A window is the bytes that unpacking a run may read.
type window [maxRun*maxWidth/8 + 8]byte

// Reset turns r to a stream whose literals have so many bits, from 2 to 8.
func (r *Reader) Reset(src []byte, dialect Dialect, literalBits int) {
	r.src, r.bit, r.dialect, r.err, r.read, r.end = src, 0, dialect, nil, 0, 0
	if literalBits < 2 || literalBits > 8 {
		r.err = fmt.Errorf("lzw: literals cannot have %d bits", literalBits)
		return
	}
	r.clear = 1 << literalBits
	r.reserve(int(r.clear))
	for c := range r.clear {
		r.history[c], r.table[c] = byte(c), newEntry(c, 1)
	}
	// The clear and end codes have no strings, and must leave the fast path.
	r.table[r.clear], r.table[r.clear+1] = newEntry(0, short+1), newEntry(0, short+1)
	r.emptyTable()
}

func (r *Reader) emptyTable() {
	r.next, r.width, r.kept = r.clear+2, 3, 0
}

// reserve makes history long enough for n bytes, and a short string after them.
func (r *Reader) reserve(n int) {
	if more := n + short - len(r.history); more > 0 {
		r.history = slices.Grow(r.history, more)
		r.history = r.history[:cap(r.history)]
	}
}

// Read implements [io.Reader]. A stream without its end code ends in [io.ErrUnexpectedEOF].
func (r *Reader) Read(p []byte) (int, error) {
	for r.read == r.end {
		if r.err != nil {
			return 0, r.err
		}
		r.decodeRun()
	}
	n := copy(p, r.history[r.read:r.end])
	r.read += n
	return n, nil
}

// decodeRun decodes the next codes that have one width, as far as a clear or an end code.
func (r *Reader) decodeRun() {
	switch {
	case r.next == r.clear+2:
		r.end = int(r.clear)
	case r.next > maxCodes: // the table is full, so later output need not be kept
		if r.kept == 0 {
			r.kept = r.end
		}
		r.next, r.end = maxCodes+1, r.kept
	}
	r.read = r.end

	n := uint(maxRun)
	for r.width < maxWidth && r.next > r.lastOfWidth() {
		r.width++
	}
	if r.width < maxWidth {
		n = min(n, r.lastOfWidth()+1-r.next)
	}
	codes := r.unpack(n)
	done := r.expand(codes)
	bits := r.bit + uint(min(done+1, len(codes)))*r.width
	r.src, r.bit = r.src[bits/8:], bits%8
	switch {
	case len(codes) == 0:
		r.err = io.ErrUnexpectedEOF
	case done == len(codes):
	case uint(codes[done]) == r.clear:
		r.emptyTable()
	case uint(codes[done]) == r.clear+1:
		r.err = io.EOF
	default:
		r.err = errInvalidCode
	}
}

// lastOfWidth returns the last entry that a code of the present width defines.
func (r *Reader) lastOfWidth() uint {
	if r.dialect == TIFF {
		return 1<<r.width - 1
	}
	return 1 << r.width
}

// unpack reads the next n codes, or as many as the stream has, without moving past them.
func (r *Reader) unpack(n uint) []uint16 {
	src := &r.tail
	if len(r.src) >= len(src) {
		src = (*window)(r.src)
	} else {
		n = min(n, (8*uint(copy(src[:], r.src))-r.bit)/r.width)
	}
	width := r.width % 16
	mask := uint16(1)<<width - 1
	for i, bit := uint(0), r.bit; i < n; i, bit = i+4, bit+4*width { // four codes fit a word at any offset
		four, word := (*[4]uint16)(r.codes[i:]), src[bit/8:][:8]
		if r.dialect == TIFF {
			w := binary.BigEndian.Uint64(word) >> ((64 - 4*width - bit%8) % 64)
			four[3], w = uint16(w)&mask, w>>width
			four[2], w = uint16(w)&mask, w>>width
			four[1], four[0] = uint16(w)&mask, uint16(w>>width)&mask
		} else {
			w := binary.LittleEndian.Uint64(word) >> (bit % 8)
			four[0], w = uint16(w)&mask, w>>width
			four[1], w = uint16(w)&mask, w>>width
			four[2], four[3] = uint16(w)&mask, uint16(w>>width)&mask
		}
	}
	return r.codes[:n]
}

// expand appends the strings of codes to the history, up to the first that has none, and returns how many.
func (r *Reader) expand(codes []uint16) (done int) {
	for ; ; done++ {
		r.reserve(r.end + len(codes)*short)
		if done += r.expandShort(codes[done:]); done == len(codes) {
			return done
		}
		code := uint(codes[done])
		if code >= r.next || code&^1 == r.clear {
			return done
		}
		from, n := r.table[code].split()
		r.reserve(r.end + int(n))
		to := r.history[r.end:][:n]
		copy(to, r.history[from:])
		to[n-1] = r.history[from+n-1] // which the copy has only just written, if the entry is the newest
		r.table[r.next] = newEntry(uint(r.end), n+1)
		r.next, r.end = r.next+1, r.end+int(n)
	}
}

// expandShort is expand's fast path. It stops at a string that is long, or is the newest entry's.
func (r *Reader) expandShort(codes []uint16) (done int) {
	history, end, newest := r.history, uint(r.end), r.next-1
	for _, code := range codes {
		from, n := r.table[code%maxCodes].split()
		if uint(code) >= newest || n > short {
			break
		}
		*(*[short]byte)(history[end : end+short : end+short]) = [short]byte(history[from : from+short : from+short])
		newest++
		r.table[newest] = newEntry(end, n+1)
		end += n
	}
	done = int(newest + 1 - r.next)
	r.next, r.end = newest+1, int(end)
	return done
}

// An entry is where a code's string starts in the history, and its length.
type entry struct{ start, length uint32 }

func newEntry(start, n uint) entry { return entry{uint32(start), uint32(n)} }

func (e entry) split() (start, n uint) { return uint(e.start), uint(e.length) }
