package augment_test

import (
	"fmt"
	"image"
	"log"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func Example() {
	pipe, err := augment.New(augment.Config{
		Steps: []augment.Op{
			augment.RandomResizedCrop{Size: augment.HW(224, 224)},
			augment.RandomFlip{},
			augment.Normalize{Mean: []float64{0.485, 0.456, 0.406}, Std: []float64{0.229, 0.224, 0.225}},
		},
		Output: augment.Output{DType: raster.BFloat16},
	})
	if err != nil {
		log.Fatal(err)
	}
	batch, err := pipe.NewBatch(32)
	if err != nil {
		log.Fatal(err)
	}
	photo := raster.FromImage(image.NewRGBA(image.Rect(0, 0, 640, 480)))
	if err := pipe.Apply(batch.Row(0), augment.Sample{Image: photo}, rng.Key{Seed: 1, Index: 7}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(batch.Images().Spec)
	// Output: image bfloat16 [32 224 224 3]
}

func ExampleApply() {
	photo := raster.FromImage(image.NewGray(image.Rect(0, 0, 640, 480)))
	small, err := augment.Apply(photo, rng.Key{}, augment.Resize{Shorter: augment.Const(120), Antialias: augment.Const(true)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(small.Size)
	// Output: [120, 160]
}

func ExampleNew_varyingShape() {
	_, err := augment.New(augment.Config{Steps: []augment.Op{augment.Resize{Shorter: augment.Const(256)}}})
	fmt.Println(err)
	// Output: steps[0].resize: the size after this step depends on the sample, so the output's shape would vary: add a step with a constant size after it, such as resize: {size: [224, 224]} or center_crop, or pad to a height and a width with Output.PadTo
}

func ExampleRow_Transform() {
	pipe, err := augment.New(augment.Config{Steps: []augment.Op{augment.Letterbox{Size: augment.HW(320, 320)}}})
	if err != nil {
		log.Fatal(err)
	}
	batch, _ := pipe.NewBatch(1)
	frame := raster.FromImage(image.NewRGBA(image.Rect(0, 0, 640, 480)))
	if err := pipe.Apply(batch.Row(0), augment.Sample{Image: frame}, rng.Key{}); err != nil {
		log.Fatal(err)
	}
	predicted := augment.Rect{Top: 40, Left: 100, Bottom: 140, Right: 200}
	fmt.Printf("%+v\n", batch.Row(0).Transform().Rect(predicted))
	// Output: {Top:0 Left:200 Bottom:200 Right:400}
}

func ExampleTrainingOnly() {
	config := augment.Config{Steps: []augment.Op{
		augment.TrainingOnly{Steps: []augment.Op{augment.RandomResizedCrop{Size: augment.HW(176, 176)}}},
		augment.EvalOnly{Steps: []augment.Op{augment.Resize{Shorter: augment.Const(232)}, augment.CenterCrop{Size: augment.HW(224, 224)}}},
		augment.RandomBrightness{Factor: augment.Between(0.8, 1.5)},
	}}
	for _, config.Eval = range []bool{false, true} {
		pipe, err := augment.New(config)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(pipe.Specs(8)[0])
	}
	// Output:
	// image uint8 [8 176 176 3]
	// image uint8 [8 224 224 3]
}
