package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// An op makes a vector from two others.
type op struct {
	avx2 func(...Op) // takes b, a and the result
	neon string      // D is the result
}

func onBytes(mnemonic string) string { return mnemonic + " D.16b, A.16b, B.16b" }
func onWords(mnemonic string) string { return mnemonic + " D.8h, A.8h, B.8h" }

// three adapts an instruction that has only one form.
func three(instruction func(a, b, c Op)) func(...Op) {
	return func(o ...Op) { instruction(o[0], o[1], o[2]) }
}

var (
	and     = op{three(VPAND), onBytes("and")}
	or      = op{three(VPOR), onBytes("orr")}
	xor     = op{three(VPXOR), onBytes("eor")}
	without = op{func(o ...Op) { VPANDN(o[1], o[0], o[2]) }, onBytes("bic")}
	shuffle = op{VPSHUFB, "tbl D.16b, {A.16b}, B.16b"}

	// On bytes. The signed and unsigned sums saturate.
	add         = op{VPADDB, onBytes("add")}
	addSigned   = op{VPADDSB, onBytes("sqadd")}
	subSigned   = op{VPSUBSB, onBytes("sqsub")}
	addUnsigned = op{VPADDUSB, onBytes("uqadd")}
	subUnsigned = op{VPSUBUSB, onBytes("uqsub")}
	greatest    = op{VPMAXUB, onBytes("umax")}
	equal       = op{VPCMPEQB, onBytes("cmeq")}
	meanUp      = op{VPAVGB, onBytes("urhadd")}
	meanDown    = op{meanDownAVX2, onBytes("uhadd")}
	distance    = op{distanceAVX2, onBytes("uabd")}

	// On signed words.
	addWords     = op{VPADDW, onWords("add")}
	subWords     = op{VPSUBW, onWords("sub")}
	mulWords     = op{VPMULLW, onWords("mul")}
	addSaturated = op{VPADDSW, onWords("sqadd")}
	minWords     = op{VPMINSW, onWords("smin")}
	maxWords     = op{VPMAXSW, onWords("smax")}
	packUnsigned = op{VPACKUSWB, "sqxtun D.8b, A.8h\n sqxtun2 D.16b, B.8h"}
	packSigned   = op{VPACKSSWB, "sqxtn D.8b, A.8h\n sqxtn2 D.16b, B.8h"}

	greater32 = op{VPCMPGTD, "cmgt D.4s, A.4s, B.4s"}

	// zip interleaves the low (0) or high (1) halves, by elements of so many bytes.
	zip = map[int][2]op{
		1: {{VPUNPCKLBW, onBytes("zip1")}, {VPUNPCKHBW, onBytes("zip2")}},
		2: {{VPUNPCKLWD, onWords("zip1")}, {VPUNPCKHWD, onWords("zip2")}},
		4: {{VPUNPCKLDQ, "zip1 D.4s, A.4s, B.4s"}, {VPUNPCKHDQ, "zip2 D.4s, A.4s, B.4s"}},
		8: {{VPUNPCKLQDQ, "zip1 D.2d, A.2d, B.2d"}, {VPUNPCKHQDQ, "zip2 D.2d, A.2d, B.2d"}},
	}
)

func meanDownAVX2(o ...Op) {
	odd, up := XMM(), XMM()
	VPXOR(o[0], o[1], odd)
	VPAND(repeated(1, 1), odd, odd)
	VPAVGB(o[0], o[1], up)
	VPSUBB(odd, up, o[2])
}

func distanceAVX2(o ...Op) {
	over, under := XMM(), XMM()
	VPSUBUSB(o[0], o[1], over)
	VPSUBUSB(o[1], o[0], under)
	VPOR(over, under, o[2])
}
