// Two-stage runs an edge model that is split where its shapes would depend on its data. Stage one sees
// a shrunk frame, the host crops the frame around up to k of its boxes, and stage two sees the crops.
// See docs/examples/two-stage.md.
//
//	go run ./examples/two-stage
package main

import (
	"fmt"
	"log"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/recipe"
)

// The models' inputs: [1,120,160,3] and [k,128,128,3].
const (
	smallHeight, smallWidth = 120, 160
	k, cropSide             = 3, 128
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	file, err := photograph(lamp{100, 120, 250}, lamp{300, 410, 210}, lamp{440, 600, 170}, lamp{60, 500, 120})
	if err != nil {
		return err
	}
	d, err := newDetector()
	if err != nil {
		return err
	}
	found, err := d.detect(fixpix.Bytes(file))
	for _, at := range found {
		fmt.Printf("a lamp at y %.1f, x %.1f\n", at.Y, at.X)
	}
	return err
}

// A detector makes both models' inputs, in memory that serves every frame.
type detector struct {
	shrink, crop *fixpix.Processor
	small, lamps fixpix.Tensor[uint8]
}

func newDetector() (d detector, err error) {
	d.shrink, err = fixpix.New(recipe.New(augment.Resize{Size: augment.HW(smallHeight, smallWidth), Method: augment.MethodArea}))
	if err != nil {
		return d, err
	}
	d.crop, err = fixpix.New(recipe.New(
		augment.Crops{Max: augment.Const(k)},
		augment.CropAndResize{Box: augment.Var[fixpix.Rect]("box"), Size: augment.HW(cropSide, cropSide), Margin: augment.Const(1.0)},
	))
	return d, err
}

// detect returns the centres of up to k lamps, the brightest first.
func (d *detector) detect(frame fixpix.Input) (found []fixpix.Point, err error) {
	if err := d.shrink.Process(frame, &d.small); err != nil {
		return nil, err
	}
	boxes := stageOne(d.small.Data)
	for i, box := range boxes {
		boxes[i] = d.small.Transform.Rect(box) // in the frame's pixels
	}
	if err := d.crop.Process(frame.WithArgs(fixpix.Args{}.WithRect("box", boxes...)), &d.lamps); err != nil {
		return nil, err
	}
	centers := stageTwo(d.lamps.Data) // which always gets k crops
	for i, crop := range d.lamps.Crops {
		found = append(found, crop.Transform.Point(centers[i]))
	}
	return found, nil
}
