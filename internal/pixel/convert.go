package pixel

// Convert fills dst, of to channels, from as many pixels of src, of from
// channels. Alpha is dropped, or added as opaque. The two must not overlap.
func Convert(dst []byte, to int, src []byte, from int) {
	src = src[:len(dst)/to*from]
	if to == from {
		copy(dst, src)
		return
	}
	done := convertSIMD(dst, to, src, from)
	dst, src = dst[done*to:], src[done*from:]
	n := len(dst) / to
	switch {
	case to == 3 && from == 4:
		dropAlpha(dst, src)
	case to == 3 && from == 1:
		repeatGray(dst, src)
	case to >= 3 && from >= 3:
		for d, s := dst, src; len(d) >= 4 && len(s) >= 3; d, s = d[4:], s[3:] {
			d[0], d[1], d[2] = s[0], s[1], s[2]
		}
	case to >= 3:
		for i := range n {
			v, d := src[i*from], dst[i*to:][:3]
			d[0], d[1], d[2] = v, v, v
		}
	case from >= 3:
		for i := range n {
			s := src[i*from:][:3]
			dst[i*to] = Gray(s[0], s[1], s[2])
		}
	default:
		for i := range n {
			dst[i*to] = src[i*from]
		}
	}
	switch {
	case HasAlpha(to) && HasAlpha(from):
		for i := 1; i <= n; i++ {
			dst[i*to-1] = src[i*from-1]
		}
	case HasAlpha(to):
		for i := to - 1; i < len(dst); i += to {
			dst[i] = 255
		}
	}
}

func repeatGray(dst, src []byte) {
	for ; len(dst) > 12 && len(src) > 4; dst, src = dst[12:], src[4:] {
		a, b, c, d := uint64(src[0]), uint64(src[1]), uint64(src[2]), uint32(src[3])
		le.PutUint64(dst, (a|b<<24|c<<48)*0x010101)
		le.PutUint32(dst[8:], uint32(c)|d*0x01010100)
	}
	for i, v := range src {
		dst[3*i], dst[3*i+1], dst[3*i+2] = v, v, v
	}
}

func dropAlpha(dst, src []byte) {
	// Each pixel overwrites the alpha of the one before it.
	for ; len(dst) > 13 && len(src) > 16; dst, src = dst[12:], src[16:] {
		le.PutUint32(dst, le.Uint32(src))
		le.PutUint32(dst[3:], le.Uint32(src[4:]))
		le.PutUint32(dst[6:], le.Uint32(src[8:]))
		le.PutUint32(dst[9:], le.Uint32(src[12:]))
	}
	for ; len(dst) >= 3 && len(src) >= 4; dst, src = dst[3:], src[4:] {
		dst[0], dst[1], dst[2] = src[0], src[1], src[2]
	}
}

// Repeat writes each of src's bytes 2 to 4 times over. It may write 2 bytes more.
func Repeat(dst, src []byte, times int) {
	_ = dst[times*len(src)-1]
	for i := repeatSIMD(dst, src, times); i < len(src); i++ {
		le.PutUint32(dst[i*times:], uint32(src[i])*0x01010101)
	}
}

// Pick fills dst with some bytes of each of src's pixels, of from bytes. With the order 2, 1, 0 it
// makes RGB of BGR or BGRA. Pixels have 1 to 4 bytes, and dst must not overlap src.
func Pick(dst []byte, order []uint8, src []byte, from int) {
	to := len(order)
	src = src[:len(dst)/to*from]
	done := pickSIMD(dst, order, src, from)
	if to == 3 {
		a, b, c := order[0], order[1], order[2]
		for d, s := dst[3*done:], src[from*done:]; len(d) >= 3; d, s = d[3:], s[from:] {
			d[0], d[1], d[2] = s[a], s[b], s[c]
		}
		return
	}
	for c, at := range order {
		for i := done; i*to < len(dst); i++ {
			dst[i*to+c] = src[i*from+int(at)]
		}
	}
}

// The hooks, which convert_*.go define for each architecture.
var (
	// convertSIMD is [Convert] for the first pixels of a row, and returns how many.
	_ func(dst []byte, to int, src []byte, from int) (done int) = convertSIMD

	// pickSIMD is [Pick] for the first pixels of a row, and returns how many.
	_ func(dst []byte, order []uint8, src []byte, from int) (done int) = pickSIMD

	// repeatSIMD is [Repeat] for the first of src's bytes, and returns how many.
	_ func(dst, src []byte, times int) (done int) = repeatSIMD
)
