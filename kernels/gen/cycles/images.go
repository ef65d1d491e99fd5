package main

import (
	"fmt"
	"slices"
)

// A share is the units of work that one image gives a loop.
type share struct {
	loop  string
	units float64
}

const (
	photo  = 500 * 375
	blocks = 32 * 24 * 6 // of the photo, in 4:2:0
	made   = 224 * 224
)

var images = []struct {
	name   string
	shares []share
}{
	{"decode a 500x375 JPEG, 4:2:0, all but its Huffman codes", []share{
		{"Decoding: JPEG inverse DCT, 8x8", 64 * blocks},
		{"Decoding: JPEG upsampling", 2 * photo},
		{"Decoding: JPEG YCbCr to RGB", photo},
	}},
	{"run `imagenet-train` on a 300x300 crop of RGB", []share{
		{"Resize: across, RGB, 3 near taps", 224 * 300},
		{"Resize: down, 3 taps", 3 * made},
		{"Stores: float32, RGB planes", 3 * made},
	}},
	{"run `keras` on 500x375 RGB, less the rotation's fill", []share{
		{"Resize: across, RGB, 2 far taps", 224 * 375},
		{"Resize: down, 2 taps", 3 * made},
		{"Warp: locate", made},
		{"Warp: bilinear, RGB", made},
		{"Colours: means", 3 * made},
		{"Colours: contrast and brightness", 3 * made},
		{"Stores: float32, interleaved", 3 * made},
	}},
}

// imageTable adds up the loops of whole images.
func imageTable(cpus []string, loops []loop) (string, error) {
	var rows []string
	for _, image := range images {
		millions := make([]float64, len(cpus))
		for _, s := range image.shares {
			i := slices.IndexFunc(loops, func(l loop) bool { return l.name == s.loop })
			if i < 0 {
				return "", fmt.Errorf("no loop is marked %q", s.loop)
			}
			for cpu, cycles := range loops[i].cycles {
				millions[cpu] += cycles * s.units / 1e6
			}
		}
		rows = append(rows, row(image.name, millions))
	}
	return table("Whole images", []string{"millions of cycles in the loops, to"}, cpus, rows), nil
}
