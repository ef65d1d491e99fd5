package fax

import (
	"strconv"
	"strings"
)

// The code words of T.4, tables 2 and 3. A colour has terminating codes for runs of 0 to 63,
// and then make-up codes for 64, 128 and so on to 1728. The shared ones go on to 2560.
const (
	whiteCodes = `
		00110101 000111 0111 1000 1011 1100 1110 1111
		10011 10100 00111 01000 001000 000011 110100 110101
		101010 101011 0100111 0001100 0001000 0010111 0000011 0000100
		0101000 0101011 0010011 0100100 0011000 00000010 00000011 00011010
		00011011 00010010 00010011 00010100 00010101 00010110 00010111 00101000
		00101001 00101010 00101011 00101100 00101101 00000100 00000101 00001010
		00001011 01010010 01010011 01010100 01010101 00100100 00100101 01011000
		01011001 01011010 01011011 01001010 01001011 00110010 00110011 00110100

		11011 10010 010111 0110111 00110110 00110111 01100100 01100101
		01101000 01100111 011001100 011001101 011010010 011010011 011010100 011010101
		011010110 011010111 011011000 011011001 011011010 011011011 010011000 010011001
		010011010 011000 010011011`
	blackCodes = `
		0000110111 010 11 10 011 0011 0010 00011
		000101 000100 0000100 0000101 0000111 00000100 00000111 000011000
		0000010111 0000011000 0000001000 00001100111 00001101000 00001101100 00000110111 00000101000
		00000010111 00000011000 000011001010 000011001011 000011001100 000011001101 000001101000 000001101001
		000001101010 000001101011 000011010010 000011010011 000011010100 000011010101 000011010110 000011010111
		000001101100 000001101101 000011011010 000011011011 000001010100 000001010101 000001010110 000001010111
		000001100100 000001100101 000001010010 000001010011 000000100100 000000110111 000000111000 000000100111
		000000101000 000001011000 000001011001 000000101011 000000101100 000001011010 000001100110 000001100111

		0000001111 000011001000 000011001001 000001011011 000000110011 000000110100 000000110101 0000001101100
		0000001101101 0000001001010 0000001001011 0000001001100 0000001001101 0000001110010 0000001110011 0000001110100
		0000001110101 0000001110110 0000001110111 0000001010010 0000001010011 0000001010100 0000001010101 0000001011010
		0000001011011 0000001100100 0000001100101`
	sharedCodes = `
		00000001000 00000001100 00000001101 000000010010 000000010011 000000010100 000000010101 000000010110
		000000010111 000000011100 000000011101 000000011110 000000011111`
)

const (
	runBits   = 13 // of the longest code of a run
	modeBits  = 7  // of the longest code of a mode
	eolZeros  = 11 // an end-of-line code is at least so many zeros, and a one
	minMakeUp = 64
)

// The modes of two-dimensional coding. Those below pass are vertical: a1 is b1 + mode - vertical0.
const (
	vertical0  = 3
	pass       = 7
	horizontal = 8
)

// modeCodes holds each mode's code word, from T.4's table 4.
const modeCodes = "0000010 000010 010 1 011 000011 0000011 0001 001"

// An entry holds the value and the length of the code that its index begins with, or is 0.
type entry uint16

func (e entry) value() int     { return int(e >> 4) }
func (e entry) length() uint64 { return uint64(e & 15) }

// A pair holds two runs of 1 to 63 and the length of both codes that its index begins with, or is 0.
type pair uint16

func (p pair) first() int     { return int(p >> 10) }
func (p pair) second() int    { return int(p >> 4 & 63) }
func (p pair) length() uint64 { return uint64(p & 15) }

var (
	modes [1 << modeBits]entry
	runs  [2][1 << runBits]entry // white and black
	pairs [2][1 << runBits]pair  // by the colour of the first run
)

func init() {
	for mode, code := range strings.Fields(modeCodes) {
		define(modes[:], modeBits, code, mode)
	}
	for colour, codes := range []string{whiteCodes, blackCodes} {
		for i, code := range strings.Fields(codes + sharedCodes) {
			run := i
			if i >= minMakeUp {
				run = (i - minMakeUp + 1) * minMakeUp
			}
			define(runs[colour][:], runBits, code, run)
		}
	}
	short := func(e entry) bool { return e.value() > 0 && e.value() < minMakeUp }
	for colour := range pairs {
		for i, first := range &runs[colour] {
			second := runs[1-colour][i<<first.length()%(1<<runBits)]
			if length := first.length() + second.length(); short(first) && short(second) && length <= runBits {
				pairs[colour][i] = pair(first.value()<<10 | second.value()<<4 | int(length))
			}
		}
	}
}

// define sets every entry whose index, of so many bits, begins with code.
func define(table []entry, indexBits int, code string, value int) {
	prefix, _ := strconv.ParseUint(code, 2, 16)
	spare := indexBits - len(code)
	for i := range 1 << spare {
		table[int(prefix)<<spare|i] = entry(value<<4 | len(code))
	}
}
