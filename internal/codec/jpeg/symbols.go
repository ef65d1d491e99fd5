package jpeg

// noSymbol has a run and a size that no scan accepts.
var noSymbol = symbol{length: 16, total: 31, run: 64, size: 15}

func (t *symbolTable) build(def []byte) {
	values, at, code, rest := def[16:], 0, 0, t.short[:]
	for n, count := range def[:16] {
		length := uint8(n + 1)
		t.base[n] = int32(at - code)
		for _, v := range values[at:][:count] {
			t.symbols[at] = symbol{length: length, total: length + v&15, run: v >> 4, size: v & 15}
			if length <= symbolBits {
				span := 1 << (symbolBits - length)
				fill(rest[:span], t.symbols[at])
				rest = rest[span:]
			}
			at, code = at+1, code+1
		}
		t.limit[n] = uint16(code << (15 - n))
		code *= 2
	}
	clear(rest)
}

// decode returns the symbol at the start of bits, or noSymbol.
func (t *symbolTable) decode(bits uint64) *symbol {
	if s := &t.short[bits>>(64-symbolBits)]; s.length != 0 {
		return s
	}
	for n := symbolBits; n < 16; n++ {
		if uint16(bits>>48) < t.limit[n] {
			return &t.symbols[t.base[n]+int32(bits>>(63-n))]
		}
	}
	return &noSymbol
}
