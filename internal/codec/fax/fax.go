// Package fax decompresses the Group 3 (ITU-T T.4) and Group 4 (T.6) streams of TIFF files.
//
// A row is decoded to its changing elements: the columns whose colour differs from the one to
// their left. It starts white. The names of elements are those of the specifications:
//
//	                    b1    b2
//	row above   . . . . # # # . . .
//	this row    # . . # # # . . . .
//	              a0  a1    a2
package fax

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// A Coding is a way to code rows.
type Coding int

const (
	// Group3 codes a row as its runs, after an end-of-line code that zeros may pad.
	Group3 Coding = iota

	// Group3TwoD adds a bit to that code, which says whether the row is coded as in Group3 or Group4.
	Group3TwoD

	// Group4 codes a row by how it differs from the row above.
	Group4
)

const (
	padding   = 16 // zero bytes after the stream. They are no code, so decoding stops in them
	sentinels = 3  // after a row's elements, so that b1 and b2 exist for either colour
)

var (
	errInvalidCode = errors.New("fax: invalid code")
	errOutsideRow  = errors.New("fax: a run does not fit its row")
	errNoEOL       = errors.New("fax: a row has no end-of-line code")
)

// A Reader reads one stream after another in the same memory. Call [Reader.Reset] first.
type Reader struct {
	src      []byte // with its padding
	pos, end uint64 // in bits
	coding   Coding
	width    int
	rows     int  // that are left
	oneD     bool // the next row is coded as runs
	err      error

	// The changing elements of two rows, rising from a first of -1. Those at odd indices turn black.
	row, above []int32
}

// Reset turns r to a stream of so many rows. Their width is from 1 to the greatest int32.
func (r *Reader) Reset(src []byte, coding Coding, width, rows int) {
	r.src = slice.Resize(r.src, len(src)+padding)
	clear(r.src[copy(r.src, src):])
	r.pos, r.end = 0, 8*uint64(len(src))
	r.coding, r.width, r.rows, r.oneD = coding, width, rows, coding == Group3

	// An element takes a column, and a bit of the stream.
	size := int(min(uint64(width), 8*uint64(len(r.src)))) + 2 + sentinels
	r.row, r.above = slice.Resize(r.row, size), slice.Resize(r.above, size)
	r.row[0], r.above[0] = -1, -1
	r.finishRow(1) // the row above the first is white
	r.err = r.readEOL()
}

// ReadRow sets dst, which is no longer than a row, to the next row's first pixels: white for a
// white one, and white^1 for a black one. After an error, dst is unchanged. A stream that ends
// before its last row does gives [io.ErrUnexpectedEOF].
func (r *Reader) ReadRow(dst []byte, white byte) error {
	if r.err == nil {
		r.err = r.decodeRow()
	}
	if r.err == nil {
		fill(dst, r.above[1:], white)
	}
	return r.err
}

// decodeRow leaves the next row in r.above.
func (r *Reader) decodeRow() (err error) {
	if r.rows == 0 {
		return io.EOF
	}
	r.rows--
	if r.oneD {
		err = r.decodeRuns()
	} else {
		err = r.decodeModes()
	}
	switch {
	case r.pos > r.end, errors.Is(err, errInvalidCode) && r.pos+runBits > r.end:
		return io.ErrUnexpectedEOF
	case err != nil, r.rows == 0: // writers differ in what follows the last row
		return err
	}
	return r.readEOL()
}

// peek returns at least 57 bits from pos on, the first of them highest.
func (r *Reader) peek(pos uint64) uint64 {
	return binary.BigEndian.Uint64(r.src[pos/8:]) << (pos % 8)
}

// readEOL reads what comes before a row of Group 3.
func (r *Reader) readEOL() error {
	if r.coding == Group4 {
		return nil
	}
	start := r.pos
	for r.pos < r.end && r.peek(r.pos) == 0 {
		r.pos += 56
	}
	if r.pos >= r.end {
		return io.ErrUnexpectedEOF
	}
	r.pos += uint64(bits.LeadingZeros64(r.peek(r.pos))) + 1
	if r.pos-start <= eolZeros {
		return errNoEOL
	}
	if r.coding == Group3TwoD {
		r.oneD = r.peek(r.pos)>>63 != 0
		r.pos++
	}
	return nil
}

// decodeRuns decodes a row of one-dimensional coding.
func (r *Reader) decodeRuns() error {
	n := 1
	for a0 := 0; a0 < r.width; {
		n, a0 = r.readPairs(n, a0)
		var err error
		if a0, err = r.readRun(r.pos, ^n&1, a0); err != nil {
			return err
		}
		n = change(r.row, n, a0)
	}
	r.finishRow(n)
	return nil
}

// readPairs adds pairs of short runs to a row of n elements that has reached a0, and returns both
// anew. It stops before the row's last run.
func (r *Reader) readPairs(n, a0 int) (int, int) {
	row, table, pos := r.row, &pairs[^n&1], r.pos
	for {
		word := r.peek(pos)
		for range 57 / runBits {
			p := table[word>>(64-runBits)]
			if p == 0 || p.first()+p.second() >= r.width-a0 {
				r.pos = pos
				return n, a0
			}
			a1 := a0 + p.first()
			a0 = a1 + p.second()
			row[n], row[n+1] = int32(a1), int32(a0)
			n, word, pos = n+2, word<<p.length(), pos+p.length()
		}
	}
}

// decodeModes decodes a row of two-dimensional coding.
func (r *Reader) decodeModes() error {
	row, above, n, pos := r.row, r.above, 1, r.pos
	b := 1 // the index of b1
	for a0 := 0; ; {
		word := r.peek(pos)
		e := modes[word>>(64-modeBits)]
		pos += e.length()
		switch mode := e.value(); {
		case e == 0:
			r.pos = pos
			return errInvalidCode
		case mode < pass:
			a1 := int(above[b]) + mode - vertical0
			if a1 < a0 || a1 > r.width {
				r.pos = pos
				return errOutsideRow
			}
			a0, n = a1, change(row, n, a1)
			b-- // the next b1 has the other colour, and may lie left of this one
		case mode == pass:
			a0 = int(above[b+1])
		default:
			if p := pairs[^n&1][word<<e.length()>>(64-runBits)]; p != 0 && p.first()+p.second() <= r.width-a0 {
				a1 := a0 + p.first()
				a0 = a1 + p.second()
				row[n], row[n+1] = int32(a1), int32(a0)
				n, pos = n+2, pos+p.length()
				break
			}
			for range 2 {
				var err error
				if a0, err = r.readRun(pos, ^n&1, a0); err != nil {
					return err
				}
				n, pos = change(row, n, a0), r.pos
			}
		}
		if a0 == r.width {
			break
		}
		b += (int(above[b]) - a0 - 1) >> 31 & 2 // the loop's first step, without a branch to mispredict
		for int(above[b]) <= a0 {
			b += 2
		}
	}
	r.pos = pos
	r.finishRow(n)
	return nil
}

// readRun reads the codes at pos of a run that starts in column x, and returns where it ends.
// It leaves r.pos after them.
func (r *Reader) readRun(pos uint64, colour, x int) (int, error) {
	for r.pos = pos; ; {
		e := runs[colour][r.peek(r.pos)>>(64-runBits)]
		r.pos += e.length()
		switch {
		case e == 0:
			return 0, errInvalidCode
		case e.value() > r.width-x:
			return 0, errOutsideRow
		}
		x += e.value()
		if e.value() < minMakeUp {
			return x, nil
		}
	}
}

// change adds x to a row of n elements, and returns their number. Two in one column cancel out.
func change(row []int32, n, x int) int {
	if int(row[n-1]) == x {
		return n - 1
	}
	row[n] = int32(x)
	return n + 1
}

// finishRow ends a row of n elements, and makes it the row above.
func (r *Reader) finishRow(n int) {
	for i := range sentinels {
		r.row[n+i] = int32(r.width)
	}
	r.row, r.above = r.above, r.row
}

// fill paints the spans between changing elements, the last of which is at least len(dst).
// It marks each element, and a pixel's colour is then the parity of the marks up to it. That
// takes no branch for a span, whose length cannot be predicted.
func fill(dst []byte, changes []int32, white byte) {
	clear(dst)
	for _, x := range changes {
		if uint(x) >= uint(len(dst)) {
			break
		}
		dst[x] = 1
	}
	const ones = 0x0101010101010101 // each byte of a product by it is the sum of the bytes up to there
	marks, x := uint64(white), 0
	for ; x <= len(dst)-8; x += 8 {
		pixels := dst[x : x+8 : x+8]
		sums := binary.LittleEndian.Uint64(pixels) * ones
		binary.LittleEndian.PutUint64(pixels, (sums^marks&1*ones)&ones)
		marks += sums >> 56
	}
	for ; x < len(dst); x++ {
		marks += uint64(dst[x])
		dst[x] = byte(marks & 1)
	}
}
