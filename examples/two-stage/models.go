package main

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"

	"github.com/fixpix/fixpix/augment"
)

// This file stands in for a camera and two compiled models. They look for lamps at night.

type lamp struct {
	y, x  float64
	level uint8
}

// photograph returns a 640x480 JPEG.
func photograph(lamps ...lamp) ([]byte, error) {
	const radius = 12
	frame := image.NewGray(image.Rect(0, 0, 640, 480))
	for _, l := range lamps {
		for y := int(l.y) - radius; y <= int(l.y)+radius; y++ {
			for x := int(l.x) - radius; x <= int(l.x)+radius; x++ {
				if math.Hypot(float64(y)+0.5-l.y, float64(x)+0.5-l.x) < radius {
					frame.SetGray(x, y, color.Gray{Y: l.level})
				}
			}
		}
	}
	var file bytes.Buffer
	err := jpeg.Encode(&file, frame, &jpeg.Options{Quality: 95})
	return file.Bytes(), err
}

type candidate struct {
	box   augment.Rect
	score uint8
}

// stageOne scores each cell of a grid, as a single-shot detector does, and returns the best k of those that
// outshine their neighbours.
func stageOne(pixels []uint8) (boxes []augment.Rect) {
	var candidates []candidate
	const side, rows, columns = 8, smallHeight / 8, smallWidth / 8
	var peaks [rows * columns]uint8
	for i := range smallHeight * smallWidth {
		cell := i/smallWidth/side*columns + i%smallWidth/side
		peaks[cell] = max(peaks[cell], pixels[3*i])
	}
	for cell, peak := range peaks {
		for other, rival := range peaks {
			dy, dx := other/columns-cell/columns, other%columns-cell%columns
			if dy*dy+dx*dx <= 2 && (rival > peak || rival == peak && other < cell) {
				peak = 0
			}
		}
		top, left := float64(cell/columns*side), float64(cell%columns*side)
		if peak > 32 {
			candidates = append(candidates, candidate{augment.Rect{Top: top, Left: left, Bottom: top + side, Right: left + side}, peak})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return int(b.score) - int(a.score) })
	for _, c := range candidates[:min(len(candidates), k)] {
		boxes = append(boxes, c.box)
	}
	return boxes
}

// stageTwo returns the centre of each crop's light.
func stageTwo(pixels []uint8) (centers []augment.Point) {
	for crop := range slices.Chunk(pixels, cropSide*cropSide*3) {
		var y, x, total float64
		for i := range cropSide * cropSide {
			light := float64(crop[3*i])
			y, x, total = y+light*float64(i/cropSide), x+light*float64(i%cropSide), total+light
		}
		centers = append(centers, augment.Point{Y: y/max(total, 1) + 0.5, X: x/max(total, 1) + 0.5})
	}
	return centers
}
