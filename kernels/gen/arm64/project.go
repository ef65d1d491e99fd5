package main

const axisBytes = 8 * blockSide // of a block's rays

// The column terms stay in v16 to v31, unless each row has its own. A lane is a pixel.
func locate() {
	function("locate", "func(spots, cols *int32, colsStride int, rows *int32, originX, originY, pixel, stride, h int)",
		"adds up the terms of h rows of a block, and splits the sums into offsets and fractions.", func(k *kernel) {
			k.asm("dup v0.8h, w6\n dup v1.4s, w7\n columns:")
			for v := 0; v < 16; v += 2 {
				k.asm("ldp q%d, q%d, [x1, #%d]", 16+v, 17+v, 16*v)
			}
			k.asm(`
				add x1, x1, x2
				row:`)
			k.turn(blockSide, "pixel made", "Warp: locate")
			k.asm(`
				ldr w10, [x3, #%d]
				ldr w9, [x3], #4
				add w9, w9, w4
				add w10, w10, w5
				dup v2.4s, w9
				dup v3.4s, w10`, yTerms)
			for i := range 4 {
				v := 4 + i%2*6
				for half := range 2 {
					k.asm(`
						add v%[1]d.4s, v%[4]d.4s, v2.4s
						add v%[2]d.4s, v%[5]d.4s, v3.4s
						trn1 v%[3]d.8h, v%[1]d.8h, v%[2]d.8h
						ushr v%[2]d.4s, v%[2]d.4s, #16
						mul v%[2]d.4s, v%[2]d.4s, v1.4s`, v+half, v+2+half, v+4+half, 16+2*i+half, 24+2*i+half)
				}
				k.asm(`
					stp q%[5]d, q%[6]d, [x0, #%[8]d]
					uzp2 v%[1]d.8h, v%[1]d.8h, v%[2]d.8h
					umlal v%[3]d.4s, v%[1]d.4h, v0.4h
					umlal2 v%[4]d.4s, v%[1]d.8h, v0.8h
					stp q%[3]d, q%[4]d, [x0, #%[7]d]`, v, v+1, v+2, v+3, v+4, v+5, 32*i, fractions+32*i)
			}
			k.asm("add x0, x0, #%d\n subs x8, x8, #1\n b.le done\n cbz x2, row\n b columns\n done:", spotRow)
		})
}

// Perspective goes down a block in strips of eight pixels, two to a vector. The strip's x·w,
// y·w and w terms stay in v0 to v11. Adding 1.5·2^52 rounds a float64 to even and leaves the
// integer in its low bits; the origin is even, so it can be taken from that constant.
func project() {
	const sums, rounders = 16, 28
	function("project", "func(coords *int32, cols, rows *float64, originX, originY, h int)",
		"works out the coordinates of h rows of a block in perspective, less the origin.", func(k *kernel) {
			k.asm("mov x6, #3<<51\n fmov v15.2d, #1.0\n mov x7, #32")
			for axis := range 2 {
				k.asm("sub x%[1]d, x6, x%[1]d\n dup v%[2]d.2d, x%[1]d\n scvtf v%[2]d.2d, v%[2]d.2d", 3+axis, rounders+axis)
			}
			k.repeat("strip", "x7", 8, func() {
				for v := 0; v < 12; v += 2 {
					k.asm("ldp q%d, q%d, [x1, #%d]", v, v+1, v/4*axisBytes+v%4*16)
				}
				for axis := range 3 {
					k.asm("add x%d, x2, #%d", 10+axis, axis*axisBytes)
				}
				k.asm("mov x8, x0\n mov x9, x5")
				k.repeat("row", "x9", 1, func() {
					k.turn(8, "pixel made", "Warp: divide, in perspective")
					for axis := range 3 {
						k.asm("ld1r {v%d.2d}, [x%d], #8", 12+axis, 10+axis)
					}
					for v := range 12 {
						k.asm("fadd v%d.2d, v%d.2d, v%d.2d", sums+v, v, 12+v/4)
					}
					for i := range 4 {
						k.asm("fdiv v%[1]d.2d, v15.2d, v%[1]d.2d", sums+8+i)
					}
					for axis := range 2 {
						v := sums + 4*axis
						for i := range 4 {
							k.asm("fmul v%[1]d.2d, v%[1]d.2d, v%[2]d.2d\n fadd v%[1]d.2d, v%[1]d.2d, v%[3]d.2d", v+i, sums+8+i, rounders+axis)
						}
						k.asm(`
							uzp1 v%[1]d.4s, v%[1]d.4s, v%[2]d.4s
							uzp1 v%[3]d.4s, v%[3]d.4s, v%[4]d.4s
							stp q%[1]d, q%[3]d, [x8, #%[5]d]`, v, v+1, v+2, v+3, axis*yTerms)
					}
					k.asm("add x8, x8, #%d", 2*yTerms)
				})
				k.asm("add x0, x0, #32\n add x1, x1, #64")
			})
		})
}

// The vectors of a folding, from v16 on for x and from v24 on for y: package kernels's fields.
const (
	periods = iota // and their reciprocal
	flip
	firstShift
	secondShift
	lastPixel
	pixelBytes
	isConstant
)

// foldTaps takes four pixels a turn, first as two vectors of float64 for each term, and then a
// pixel to a lane. v13 is zero, v14 is 1.0, v15 the farthest coordinate and v23 the integer one.
func foldTaps(name string, side int) {
	function(name, "func(taps, spots *int32, cols, rows, foldings *float64, h int)",
		"finds the source offsets of all taps in h rows of a block, which may lie anywhere.", func(k *kernel) {
			for f := 16; f < 32; f += 8 {
				k.asm("ldr q%d, [x4], #16", f+periods)
				for field := flip; field <= isConstant; field++ {
					k.asm("ld1r {v%d.4s}, [x4], #4", f+field)
				}
			}
			k.asm("movi v13.4s, #0\n fmov v14.2d, #1.0\n mov x6, #1<<46\n dup v15.2d, x6\n scvtf v15.2d, v15.2d\n movi v23.4s, #1")
			k.repeat("row", "x5", 1, func() {
				k.asm("mov x6, x2\n mov x7, #%d\n add x8, x1, #%d\n mov x9, x0\n add x10, x0, #%d", blockSide, fractions, spotRow)
				k.asm("add x11, x3, #%d\n add x12, x3, #%d", axisBytes, 2*axisBytes)
				k.repeat("pixels", "x7", 4, func() {
					k.projectAnywhere()
					k.storeTaps(side)
				})
				k.asm("add x0, x0, #%d\n add x1, x1, #%d\n add x3, x3, #8", side*spotRow, spotRow)
			})
		})
}

// projectAnywhere leaves four pixels' coordinates, less whole periods, in v0 and v1 for x, and
// v2 and v3 for y. Periods are even, so taking them off does not change how a half rounds.
func (k *kernel) projectAnywhere() {
	for axis, row := range []string{"x3", "x11", "x12"} {
		k.asm(`
			ldp q%[1]d, q%[2]d, [x6, #%[4]d]
			ld1r {v%[3]d.2d}, [%[5]s]
			fadd v%[1]d.2d, v%[1]d.2d, v%[3]d.2d
			fadd v%[2]d.2d, v%[2]d.2d, v%[3]d.2d`, 2*axis, 2*axis+1, 6+axis, axis*axisBytes, row)
	}
	k.asm("add x6, x6, #32")
	for half := range 2 {
		reciprocal, seen := 4+half, 6+half
		k.asm("fdiv v%[1]d.2d, v14.2d, v%[1]d.2d\n fcmgt v%[2]d.2d, v%[1]d.2d, #0.0", reciprocal, seen)
		for v := half; v < 4; v += 2 {
			k.asm(`
				fmul v%[1]d.2d, v%[1]d.2d, v%[2]d.2d
				facgt v%[3]d.2d, v15.2d, v%[1]d.2d
				and v%[4]d.16b, v%[4]d.16b, v%[3]d.16b`, v, reciprocal, 8+v, seen)
		}
		for v := half; v < 4; v += 2 {
			k.asm(`
				bif v%[1]d.16b, v15.16b, v%[4]d.16b
				fmul v%[3]d.2d, v%[1]d.2d, v%[2]d.d[1]
				frintn v%[3]d.2d, v%[3]d.2d
				fmul v%[3]d.2d, v%[3]d.2d, v%[2]d.d[0]
				fsub v%[1]d.2d, v%[1]d.2d, v%[3]d.2d
				fcvtns v%[1]d.2d, v%[1]d.2d`, v, 16+v/2*8+periods, 8+v, seen)
		}
	}
}

// storeTaps folds the coordinates. Each of x, x+1, y and y+1 gets a vector from v4 on for its
// share in the offset, and one from v8 on that masks the constant.
func (k *kernel) storeTaps(side int) {
	for axis := range 2 {
		v := 4 + 2*axis
		k.asm("shrn v%[1]d.2s, v%[2]d.2d, #16\n shrn2 v%[1]d.4s, v%[3]d.2d, #16", v, 2*axis, 2*axis+1)
		if side == 2 {
			k.asm("add v%d.4s, v%d.4s, v23.4s\n uzp1 v%[3]d.4s, v%[3]d.4s, v%[4]d.4s", v+1, v, 2*axis, 2*axis+1)
		}
		for tap := range side {
			k.fold(v+tap, v+tap+4, 16+8*axis)
		}
	}
	if side == 2 {
		k.asm("trn1 v0.8h, v0.8h, v2.8h\n str q0, [x8], #16")
	}
	for down := range side {
		for across := range side {
			k.asm(`
				add v%[1]d.4s, v%[2]d.4s, v%[3]d.4s
				orr v%[1]d.16b, v%[1]d.16b, v%[4]d.16b
				orr v%[1]d.16b, v%[1]d.16b, v%[5]d.16b`, 2*down+across, 4+across, 6+down, 8+across, 10+down)
		}
		k.asm("st%d %s, [x%d], #%d", side, list(2*down, side, "4s"), 9+down, 16*side)
	}
}

func (k *kernel) fold(v, outside, f int) {
	for _, shift := range []int{firstShift, secondShift} {
		k.asm(`
			eor v%[2]d.16b, v%[1]d.16b, v%[3]d.16b
			add v%[2]d.4s, v%[2]d.4s, v%[4]d.4s
			umin v%[1]d.4s, v%[1]d.4s, v%[2]d.4s`, v, outside, f+flip, f+shift)
	}
	k.asm(`
		cmhi v%[2]d.4s, v%[1]d.4s, v%[3]d.4s
		and v%[2]d.16b, v%[2]d.16b, v%[5]d.16b
		smax v%[1]d.4s, v%[1]d.4s, v13.4s
		smin v%[1]d.4s, v%[1]d.4s, v%[3]d.4s
		mul v%[1]d.4s, v%[1]d.4s, v%[4]d.4s`, v, outside, f+lastPixel, f+pixelBytes, f+isConstant)
}
