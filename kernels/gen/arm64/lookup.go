package main

// A table of 256 bytes fills half the registers, so a kernel looks up one channel at a
// time. A structure load picks that channel's plane from sixteen pixels, and TBL and three
// TBX each try a quarter of the table. The planes are then interleaved again, if need be.
func lookUp() {
	lookUpPlane()
	interleave()
}

func lookUpPlane() {
	function("lookUpPlane", "func(dst, src *byte, w int, table *byte, channels, channel int)",
		"looks up one channel of w >= 16 pixels, and writes w bytes.", func(k *kernel) {
			for quarter := range 4 {
				k.asm("ld1 %s, [x3], #64", list(16+4*quarter, 4, "16b"))
			}
			k.asm("movi v15.16b, #64\n sub x2, x2, #16")
			k.choose("x4", []int{1, 3, 4, 2}, func(channels int) {
				k.choose("x5", []int{0, 1, 2, 3}[:channels], func(channel int) {
					// Two vectors at a time hide each other's waits. The second may overlap the first.
					k.cover("pixels", "x6", "x2", 16, func() {
						k.turnIf(channels%2 == 1 && channel == 0, 32, "value", "Colours: look up, or store any bytes, one channel of %d", channels)
						k.asm("add x7, x6, #16\n cmp x7, x2\n csel x7, x7, x2, lt")
						for i := range 2 {
							index, found := 4*i+channel, 8+i
							k.asm("madd x%[1]d, x%[2]d, x4, x1\n ld%[3]d %[4]s, [x%[1]d]", 8+i, 6+i, channels, list(4*i, channels, "16b"))
							k.asm("tbl v%d.16b, %s, v%d.16b", found, list(16, 4, "16b"), index)
							for quarter := 1; quarter < 4; quarter++ {
								k.asm("sub v%[1]d.16b, v%[1]d.16b, v15.16b\n tbx v%[2]d.16b, %[3]s, v%[1]d.16b", index, found, list(16+4*quarter, 4, "16b"))
							}
							k.asm("str q%d, [x0, x%d]", found, 6+i)
						}
						k.asm("mov x6, x7\n prfm pldl1keep, [x8, #768]")
					})
				})
			})
		})
}

func interleave() {
	function("interleave", "func(dst, planes *byte, w, planeStride, channels int)",
		"makes w >= 16 pixels from two to four planes.", func(k *kernel) {
			k.asm("sub x2, x2, #16\n mov x10, x1")
			for c := 1; c < 4; c++ {
				k.asm("add x%d, x%d, x3", 10+c, 9+c)
			}
			k.choose("x4", []int{3, 4, 2}, func(channels int) {
				k.cover("pixels", "x5", "x2", 16, func() {
					k.turnIf(channels == 3, 48, "value", "Colours: interleave what was looked up, RGB")
					for c := range channels {
						k.asm("ldr q%d, [x%d, x5]", c, 10+c)
					}
					k.asm("madd x6, x5, x4, x0\n st%d %s, [x6]", channels, list(0, channels, "16b"))
				})
			})
		})
}
