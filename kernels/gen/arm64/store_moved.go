package main

// Bytes that change only their places, and perhaps their signs, need no table. A structure load
// splits sixteen pixels by channel, and flipping the signs puts each channel where it is stored from.
func storeMoved() {
	flip := func(k *kernel, to, from int) { k.asm("eor v%d.16b, v%d.16b, v8.16b", 4+to, from) }

	function("moveToPlanes", "func(dst, src *byte, w, channels, flip, plane0, plane1, plane2, plane3 int)",
		"splits w >= 16 pixels into planes, each at its offset from dst, and flips bits of every byte.", func(k *kernel) {
			for c := range 4 {
				k.asm("add x%[1]d, x%[1]d, x0", 5+c)
			}
			k.eachMoved([]int{3, 4, 2}, "planes", func(channels int) {
				for c := range channels {
					flip(k, c, c)
					k.asm("str q%d, [x%d, x9]", 4+c, 5+c)
				}
			})
		})
	function("moveToBGR", "func(dst, src *byte, w, channels, flip int)",
		"swaps red and blue in w >= 16 pixels, and flips bits of every byte.", func(k *kernel) {
			k.eachMoved([]int{3, 4}, "BGR", func(channels int) {
				for c, from := range []int{2, 1, 0, 3}[:channels] {
					flip(k, c, from)
				}
				k.asm("add x11, x0, x10\n st%d %s, [x11]", channels, list(4, channels, "16b"))
			})
		})
}

// eachMoved runs body on the pixels in v0 and on. They start at pixel x9 of the row, which is byte x10.
func (k *kernel) eachMoved(channelCounts []int, layout string, body func(channels int)) {
	k.asm("sub x2, x2, #16\n dup v8.16b, w4")
	k.choose("x3", channelCounts, func(channels int) {
		k.cover("pixels", "x9", "x2", 16, func() {
			k.turnIf(channels == 3, 48, "value", "Stores: bytes as they are, or less 128, %s", layout)
			k.asm("mul x10, x9, x3\n add x12, x1, x10\n ld%d %s, [x12]", channels, list(0, channels, "16b"))
			body(channels)
		})
	})
}
