package fixpix_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"log"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/recipe"
)

// photo returns a JPEG file of 640 by 480 pixels.
func photo() []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 640, 480)), nil); err != nil {
		log.Fatal(err)
	}
	return file.Bytes()
}

func Example() {
	p, err := fixpix.Load("imagenet-eval")
	if err != nil {
		log.Fatal(err)
	}
	var t fixpix.Tensor[float32]
	if err := p.Process(fixpix.Bytes(photo()), &t); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Shape, len(t.Data))
	// Output: [1 3 224 224] 150528
}

// The tensor lies in a runtime's memory, and a predicted box goes back to the photo.
func ExampleTensor() {
	p, err := fixpix.Load("yolo-letterbox")
	if err != nil {
		log.Fatal(err)
	}
	t := fixpix.Tensor[float32]{Data: make([]float32, 3*640*640)} // or an ONNX Runtime tensor's GetData()
	if err := p.Process(fixpix.Bytes(photo()), &t); err != nil {
		log.Fatal(err)
	}
	predicted := fixpix.Rect{Top: 100, Left: 50, Bottom: 300, Right: 250}
	fmt.Printf("%+v in %v\n", t.Transform.Rect(predicted), t.SourceSize)
	// Output: {Top:20 Left:50 Bottom:220 Right:250} in [480, 640]
}

func ExampleInput_WithArgs() {
	p, err := fixpix.New(recipe.New(augment.CropAndResize{Box: augment.Var[fixpix.Rect]("face"), Size: augment.HW(112, 112)}))
	if err != nil {
		log.Fatal(err)
	}
	args := fixpix.Args{}.WithRect("face", fixpix.Rect{Top: 100, Left: 200, Bottom: 324, Right: 424})
	var t fixpix.Tensor[uint8]
	if err := p.Process(fixpix.Bytes(photo()).WithArgs(args), &t); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %+v\n", t.Shape, t.Transform.Point(fixpix.Point{Y: 56, X: 56}))
	// Output: [1 112 112 3] {Y:212 X:312}
}

// One read of the file gives ten random crops, of two sizes.
func ExampleInput_WithKey() {
	p, err := fixpix.Load("dino")
	if err != nil {
		log.Fatal(err)
	}
	global, local := fixpix.Tensor[float32]{Name: "global"}, fixpix.Tensor[float32]{Name: "local"}
	if err := p.Process(fixpix.Bytes(photo()).WithKey(fixpix.Key{Seed: 1}), &global, &local); err != nil {
		log.Fatal(err)
	}
	fmt.Println(global.Shape, local.Shape, len(local.Crops))
	// Output: [1 2 3 224 224] [1 8 3 96 96] 8
}
