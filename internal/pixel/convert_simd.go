//go:build !purego && (amd64 || arm64)

package pixel

// shuffles holds rearrange's argument, by the channels that it converts to and from: a shuffle of four
// pixels, and then the bits to set. To RGBA from RGB:
//
//	source   R G B R G B R G B R G B
//	shuffle  R G B . R G B . R G B . R G B .
//	set      . . . A . . . A . . . A . . . A
var shuffles = func() (tables [5][5][2][16]byte) {
	for to := 1; to <= 4; to++ {
		for from := 1; from <= 4; from++ {
			for i := range 4 * to {
				t, first, c := &tables[to][from], byte(i/to*from), i%to
				switch alpha := HasAlpha(to) && c == to-1; {
				case alpha && HasAlpha(from):
					t[0][i] = first + byte(from-1)
				case alpha:
					t[1][i] = 255
				case from >= 3:
					t[0][i] = first + byte(c)
				default:
					t[0][i] = first
				}
			}
		}
	}
	return tables
}()

func convertSIMD(dst []byte, to int, src []byte, from int) (done int) {
	// A vector reaches up to 12 bytes past its four pixels.
	done = bulk(len(dst)/to, 12/min(to, from))
	switch {
	case done == 0 || from >= 3 && to == 2:
		return 0
	case from >= 3 && to == 1:
		graySIMD(&dst[0], &src[0], done, from)
	default:
		rearrange(&dst[0], &src[0], done, to, from, &shuffles[to][from])
	}
	return done
}

func pickSIMD(dst []byte, order []uint8, src []byte, from int) (done int) {
	to := len(order)
	done = bulk(len(dst)/to, 12/min(to, from))
	if done == 0 {
		return 0
	}
	var shuffle [2][16]byte
	for i := range 4 {
		for c, at := range order {
			shuffle[0][i*to+c] = byte(i*from) + at
		}
	}
	rearrange(&dst[0], &src[0], done, to, from, &shuffle)
	return done
}

var repetitions = [...][2][16]byte{
	2: {{0, 0, 1, 1, 2, 2, 3, 3}},
	3: {{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3}},
	4: {{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}},
}

func repeatSIMD(dst, src []byte, times int) (done int) {
	done = bulk(len(src), 12)
	if done > 0 {
		rearrange(&dst[0], &src[0], done, times, 1, &repetitions[times])
	}
	return done
}
