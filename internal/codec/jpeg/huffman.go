package jpeg

import (
	"bytes"
	"math/bits"
	"unsafe"
)

// The classes of Huffman table.
const (
	dcClass = 0
	acClass = 1
)

const (
	// dcTag is added to every DC difference. No AC value comes near it, so a
	// block without it shows that a stream ran over the end of the one before.
	dcTag     = 0x6000
	maxDCSize = 13
	maxACSize = 14

	// Pairs are looked up only while the first of them cannot end the block.
	maxPairSkip = 3
	pairsEnd    = 63 - maxPairSkip
	minPairBits = 9 // a narrower index holds too few to repay finding them

	// What an entry does after its store: advance, and mask.
	stay     entry = 0xff00 << 16
	stepOne  entry = 0xff01 << 16
	stepTwo  entry = 0xff02 << 16
	endBlock entry = 0xc03f << 16
	derail   entry = 0xff41 << 16 // passes the next block's DC

	escape = stay
	stall  = stay | 64
)

func (e entry) shift() uint   { return uint(e & 63) }
func (e entry) length() uint  { return 64 - uint(uint8(e)) }
func (e entry) skip() uint    { return uint(uint8(e >> 8)) }
func (e entry) action() entry { return e & (0xffff << 16) }
func (e entry) escapes() bool { return uint8(e) == 0 }
func (e entry) advance() uint { return uint(uint8(e >> 16)) }
func (e entry) ends() bool    { return e&(1<<24) == 0 } // only endBlock masks

// values returns the two coefficients that e makes of the next bits.
func (e entry) values(bits uint64) uint32 { return uint32(bits>>e.shift()) + uint32(e>>32) }

// newEntry returns an entry that turns the length bits of pattern into values.
func newEntry(length uint, pattern, values uint32, skip int, action entry) entry {
	return entry(64-length) | entry(skip)<<8 | action | entry(values-pattern)<<32
}

// symbolEntries returns a symbol's entries for a following bit of 0 and of 1.
func symbolEntries(class int, symbol byte, code uint32, length uint) (zero, one entry) {
	skip, size, tag := int(symbol>>4), uint(symbol&15), uint32(0)
	if class == dcClass {
		skip, size, tag = 0, uint(symbol), dcTag
	}
	switch {
	case size > maxACSize || class == dcClass && size > maxDCSize:
		zero = newEntry(length, code, 0, 0, derail)
	case size > 0:
		half := uint32(1) << (size - 1)
		return newEntry(length+size, code<<size, (tag+1-2*half)&0xffff, skip, stepOne),
			newEntry(length+size, code<<size|half, tag+half, skip, stepOne)
	case class == dcClass || skip == 15:
		zero = newEntry(length, code, tag, skip, stepOne)
	default:
		zero = newEntry(length, code, 0, 0, endBlock)
	}
	return zero, zero
}

// entropy holds what every kind of scan needs to read its bits.
type entropy struct {
	*workspace
	in      reader
	sources [8]source // 4 × class + slot

	blocks    [maxMCUBlocks]blockTables
	period    int
	hasStates bool // the workspace's are those of these blocks
}

// A source is what a code's tables were built from. Wide tables decode faster
// but take longer to build, so they widen as more data turns out to use them.
type source struct {
	definition []byte
	bytes      int // of the files that have used it, up to wideEnough
	width      int // of an index
}

// blockTables says where the tables of a block are, in the workspace's entries.
type blockTables struct {
	slot   [2]int
	dc, ac int // ac is the table of pairs, and the singles are acSpan further
}

func (e *entropy) start(data []byte) {
	if e.workspace == nil {
		e.workspace = new(workspace)
		e.entries[stallTable], e.entries[stallTable+1] = stall, stall
		e.entries[faultEntry] = newEntry(16, 0, 0, 0, derail)
		e.table[idleState] = stallTable
	}
	e.in = reader{data: data, fence: noFence, window: e.window[:windowBytes]}
}

// tableAt returns the place of a table whose index has so many bits.
func tableAt(class, slot, width int) int {
	if class == dcClass {
		return dcTables + slot*dcSpan + 64 - width
	}
	return acTables + 2*slot*acSpan + 64 - width
}

// definition returns a table's counts and symbols, once it is known to be a
// prefix code that leaves the code of all ones free.
func (p *parser) definition(class, slot int) ([]byte, error) {
	if slot > 3 || p.huffman[class][slot] == nil {
		return nil, errorf(Corrupt, "Huffman table %#02x is missing", class<<4|slot)
	}
	def, used := p.huffman[class][slot], 0
	for n, count := range def[:16] {
		used += int(count) << (15 - n)
	}
	if used >= 1<<16 {
		return nil, errorf(Corrupt, "Huffman table %#02x has too many codes", class<<4|slot)
	}
	return def, nil
}

// prepare builds the tables of a sequential scan.
func (e *entropy) prepare(p *parser, l *layout) error {
	var places [2][4]int
	for _, part := range p.scan.parts() {
		for class, slot := range part.slot {
			def, err := p.definition(class, slot)
			if err != nil {
				return err
			}
			if places[class][slot] == 0 {
				places[class][slot] = e.provide(class, slot, def, len(p.data)-p.at)
			}
		}
	}
	for i := range l.count {
		dc, ac := l.all[i].slot[dcClass], l.all[i].slot[acClass]
		if t := &e.blocks[i]; t.dc != places[dcClass][dc] || t.ac != places[acClass][ac] { // a place tells its slot
			*t, e.hasStates = blockTables{l.all[i].slot, places[dcClass][dc], places[acClass][ac]}, false
		}
	}
	if period := l.period(); period != e.period {
		e.period, e.hasStates = period, false
	}
	return nil
}

// provide returns the place of a table for def that suits n more bytes of data.
func (e *entropy) provide(class, slot int, def []byte, n int) int {
	const wideEnough = 1 << 20
	s := &e.sources[4*class+slot]
	if !bytes.Equal(s.definition, def) {
		*s = source{definition: append(s.definition[:0], def...)}
	}
	if slot > 0 { // chroma, as a rule, which has about a quarter of the data
		n /= 4
	}
	s.bytes = min(s.bytes+min(n, wideEnough), wideEnough)
	width := widthFor(class, s.bytes)
	if width != s.width {
		s.width = width
		e.build(class, slot, uint(width), def)
	}
	return tableAt(class, slot, width)
}

// widthFor weighs the building of a table against the escapes in n bytes of data.
func widthFor(class, n int) int {
	width := 3 + bits.Len(uint(n))/2
	switch {
	case class == dcClass: // which is used once a block
		return min(width-2, dcBits)
	case width < minPairBits-1: // without pairs, one more bit costs little
		return width + 1
	}
	return min(width, acBits)
}

// setStates tells streams which table to look in, as they go round the blocks of a period.
func (e *entropy) setStates() {
	const codeSize = int(unsafe.Sizeof(canonical{}))
	if e.hasStates {
		return
	}
	e.hasStates = true
	w, period := e.workspace, e.blocks[:e.period]
	for b := range len(period) + overrunBlocks {
		t, k := period[b%len(period)], 64*b
		fill(w.table[k:k+pairsEnd], uint16(t.ac))
		fill(w.table[k+pairsEnd:k+64], uint16(t.ac+acSpan))
		fill(w.code[k:k+64], uint16(codeSize*(4+t.slot[acClass])))
		fill(w.wrap[k:k+64], uint16(b/len(period)*len(period)*128))
		w.table[k], w.code[k] = uint16(t.dc), uint16(codeSize*t.slot[dcClass])
		if b > 0 && b%len(period) == 0 {
			w.table[k] = stallTable // so that every period starts a round, and gets its mark
		}
	}
}

func (w *workspace) build(class, slot int, width uint, def []byte) {
	place := tableAt(class, slot, int(width))
	table := w.entries[place+class*acSpan:][:1<<width]
	c := &w.codes[4*class+slot]
	at := escapeTable + 512*(4*class+slot)
	symbols, code, rest := def[16:], uint32(0), table
	for n, count := range def[:16] {
		length := uint(n + 1)
		c.base[n] = int32(at) - int32(2*code)
		for _, symbol := range symbols[:count] {
			zero, one := symbolEntries(class, symbol, code, length)
			w.entries[at], w.entries[at+1] = zero, one
			if length < width {
				if zero.length() > maxStepBits || zero.action() == derail {
					zero, one = escape, escape
				}
				half := 1 << ((width - length - 1) % 64)
				fillBoth(rest[:half], rest[half:2*half], zero, one)
				rest = rest[2*half:]
			}
			at, code = at+2, code+1
		}
		c.limit[n] = uint16(code << (15 - n))
		symbols, code = symbols[count:], 2*code
	}
	c.base[16] = faultEntry
	fill(rest, escape)
	if class == acClass {
		w.buildPairs(w.entries[place:][:len(table)], table, width)
	}
}

// buildPairs joins a symbol to the next wherever both fit in the index, and the
// second is the very next coefficient or the end of the block.
func (w *workspace) buildPairs(pairs, singles []entry, width uint) {
	copy(pairs, singles)
	if width < minPairBits {
		return
	}
	w.findSeconds(singles, width)
	for i := uint(0); i < uint(len(singles)); {
		first := singles[i]
		length := first.length()
		if length >= width || first.action() != stepOne || first.skip() > maxPairSkip {
			i++
			continue
		}
		left := (width - length) % 64
		addEach(pairs[i:], w.seconds[1<<left:2<<left], first, entry(i>>left)<<32)
		i += 1 << left
	}
}

// addEach adds each of additions to first, whose bits, as a bias, are pattern.
func addEach(pairs, additions []entry, first, pattern entry) {
	pairs, first = pairs[:len(additions)], first+pattern
	for j, add := range additions {
		pairs[j] = first + add - pattern<<(-add&63)
	}
}

// findSeconds works out what a second symbol adds to an entry. That depends only on the
// bits that the first leaves, and is at seconds[1<<n:] for each count n of those.
func (w *workspace) findSeconds(singles []entry, width uint) {
	const shortest = 2 // a code and a sign
	left := width - shortest
	wide := w.seconds[1<<left : 2<<left]
	for j := 0; j < len(wide); {
		second := singles[j<<shortest]
		length := second.length()
		if length > left || second.skip() != 0 {
			wide[j] = 0
			j++
			continue
		}
		n := 1 << ((left - length) % 64)
		fill(wide[j:j+n], addition(second, uint64(j)<<((64-left)%64)))
		j += n
	}
	for left--; left > 0; left-- {
		narrow := w.seconds[1<<left : 2<<left]
		for j := range narrow {
			add := wide[2*j]
			if uint(-add&63) > left {
				add = 0
			}
			narrow[j] = add
		}
		wide = narrow
	}
}

// addition returns what turns an entry into a pair with second. The caller allows for
// its own bits moving up.
func addition(second entry, bits uint64) entry {
	action := stepTwo
	if second.action() == endBlock {
		action = endBlock
	}
	return entry(second.values(bits)<<16-uint32(bits>>second.shift()))<<32 + action - stepOne - entry(second.length())
}

// search returns the entry for the next bits, where a table has none.
func (w *workspace) search(c *canonical, bits uint64) entry {
	n := 0
	for n < 16 && uint16(bits>>48) >= c.limit[n] {
		n++
	}
	return w.entries[min(int(c.base[n])+int(bits>>(62-n)), faultEntry)]
}

// fillBoth fills two slices of one length. Most are short, and cost more to start than to fill.
func fillBoth(a, b []entry, x, y entry) {
	if len(a) > shortFill {
		fill(a, x)
		fill(b, y)
		return
	}
	for i := range b[:len(a)] {
		a[i], b[i] = x, y
	}
}

// shortFill is the length beyond which copying beats a loop.
const shortFill = 32

func fill[T any](s []T, v T) {
	for i := range s[:min(len(s), shortFill)] {
		s[i] = v
	}
	for n := shortFill; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
