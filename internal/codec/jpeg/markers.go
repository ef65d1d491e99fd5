package jpeg

import (
	"bytes"
	"encoding/binary"

	"github.com/fixpix/fixpix/internal/codec/exif"
)

// Markers, from table B.1 of ITU-T T.81.
const (
	endOfFile = 0x00 // no marker: the data ran out
	tem       = 0x01
	sof0      = 0xc0
	sof2      = 0xc2
	dht       = 0xc4
	dac       = 0xcc
	sof15     = 0xcf
	rst0      = 0xd0
	soi       = 0xd8
	eoi       = 0xd9
	sos       = 0xda
	dqt       = 0xdb
	dri       = 0xdd
	app0      = 0xe0
	app1      = 0xe1
	app14     = 0xee
	sof55     = 0xf7
)

// nextMarker returns the first marker from data[at] on, and the offset after
// it. It passes over entropy-coded data and junk alike.
func nextMarker(data []byte, at int) (marker byte, after int) {
	for {
		i := bytes.IndexByte(data[at:], 0xff)
		if i < 0 || at+i+1 == len(data) {
			return endOfFile, len(data)
		}
		at += i + 1
		if m := data[at]; m != 0 && m != 0xff {
			return m, at + 1
		}
	}
}

// nextSegment returns the next end marker or marker with a body, and the offset
// after both. A segment that is cut short counts as the end of the file.
func nextSegment(data []byte, at int) (marker byte, body []byte, after int) {
	for {
		marker, at = nextMarker(data, at)
		switch {
		case marker == tem || rst0 <= marker && marker <= soi:
			continue
		case marker == eoi:
			return marker, nil, at
		case len(data)-at < 2:
			return endOfFile, nil, len(data)
		}
		n := max(be16(data[at:]), 2)
		if len(data)-at < n {
			return endOfFile, nil, len(data)
		}
		return marker, data[at+2 : at+n : at+n], at + n
	}
}

func be16(b []byte) int { return int(binary.BigEndian.Uint16(b)) }

// countScans counts the scan whose data starts at data[at] and those after it,
// and reports whether an end marker follows them.
func countScans(data []byte, at int) (scans int, ended bool) {
	for scans = 1; ; {
		marker, _, next := nextSegment(data, at)
		at = next
		switch marker {
		case sos:
			scans++
		case eoi, endOfFile:
			return scans, marker == eoi
		}
	}
}

func hasEndMarker(data []byte, at int) bool {
	if bytes.HasSuffix(data[at:], []byte{0xff, eoi}) {
		return true
	}
	_, ended := countScans(data, at)
	return ended
}

// A parser walks a file's segments and holds the tables in force. Its slices
// point into the file, so a copy is a snapshot.
type parser struct {
	data []byte
	at   int

	quant    [4][]byte    // 64 values of one or two bytes, in zigzag order
	huffman  [2][4][]byte // by class and slot: 16 counts, then the symbols
	interval int          // MCUs between restart markers, or 0
	scan     scan
}

// hints holds what application segments say about the pixels.
type hints struct {
	metadata       exif.Metadata
	jfif, adobe    bool
	adobeTransform byte
}

func (d *Decoder) readHeader(data []byte) error {
	if !bytes.HasPrefix(data, []byte{0xff, soi}) {
		return errorf(Corrupt, "the file has no start marker")
	}
	d.first = parser{data: data, at: 2, huffman: standardTables}
	var h hints
	found, err := d.first.nextScan(&d.frame, &h)
	d.Size = d.frame.size
	if err != nil {
		return err
	}
	if !found {
		return errorf(Corrupt, "the file has no scan")
	}
	d.Components, d.Model, d.Progressive, d.Orientation = d.frame.count, d.frame.model(&h), d.frame.progressive, h.metadata.Orientation()
	return nil
}

// nextScan reads up to the data of the next scan, or reports false at the end marker.
func (p *parser) nextScan(f *frame, h *hints) (found bool, err error) {
	for err == nil {
		var marker byte
		var body []byte
		marker, body, p.at = nextSegment(p.data, p.at)
		switch {
		case marker == endOfFile:
			err = errorf(Truncated, "the file ends in its header")
		case marker == eoi:
			return false, nil
		case marker == sos:
			return true, p.scan.parse(body, f)
		case marker == dht:
			err = p.parseHuffman(body)
		case marker == dqt:
			err = p.parseQuant(body)
		case marker == dri && len(body) != 2:
			err = errorf(Corrupt, "a restart interval has %d bytes", len(body))
		case marker == dri:
			p.interval = be16(body)
		case sof0 <= marker && marker <= sof15 && marker != dac, marker == sof55:
			err = f.parse(marker, body)
		case h != nil:
			h.parse(marker, body)
		}
	}
	return false, err
}

func (p *parser) parseQuant(body []byte) error {
	for len(body) > 0 {
		wide, slot := body[0]>>4, body[0]&15
		n := 1 + 64<<min(wide, 1)
		if slot > 3 || len(body) < n {
			return errorf(Corrupt, "quantisation table %d is malformed", slot)
		}
		p.quant[slot], body = body[1:n], body[n:]
	}
	return nil
}

func (p *parser) parseHuffman(body []byte) error {
	for len(body) > 0 {
		class, slot := body[0]>>4, body[0]&15
		n := 17
		for _, count := range body[1:min(17, len(body))] {
			n += int(count)
		}
		if class > 1 || slot > 3 || n > 17+256 || len(body) < n {
			return errorf(Corrupt, "Huffman table %#02x is malformed", body[0])
		}
		p.huffman[class][slot], body = body[1:n], body[n:]
	}
	return nil
}

func (h *hints) parse(marker byte, body []byte) {
	switch {
	case marker == app0 && len(body) >= 14 && string(body[:5]) == "JFIF\x00":
		h.jfif = true
	case marker == app1:
		h.metadata.AddAPP1(body)
	case marker == app14 && len(body) >= 12 && string(body[:5]) == "Adobe":
		h.adobe, h.adobeTransform = true, body[11]
	}
}
