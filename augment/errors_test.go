package augment_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

var (
	fixed = Resize{Size: HW(8, 8)}
	nan   = math.NaN()
)

func steps(ops ...Op) Config { return Config{Steps: ops} }

func TestBadConfigsAreNamed(t *testing.T) {
	with := func(targets Targets, ops ...Op) Config {
		return Config{Targets: targets, Steps: append([]Op{fixed}, ops...)}
	}
	output := func(out Output, ops ...Op) Config { return Config{Output: out, Steps: append([]Op{fixed}, ops...)} }
	rescale, boxes := Rescale{Scale: Const(2.0)}, &BoxTarget{Max: 1}
	for want, c := range map[string]Config{
		"steps: no step fixes the size":                                 steps(Flip{}),
		"steps[0].resize: the size after this step depends":             steps(Resize{Shorter: Const(8)}, Flip{}),
		"steps[1].center_crop: the size after this step":                steps(fixed, CenterCrop{Size: Var[raster.Size]("s")}),
		"steps[1].random_rot90: the size after this step":               steps(Resize{Size: HW(8, 9)}, RandomRot90{}),
		"steps[1].random_apply: the size after this step":               steps(fixed, RandomApply{Steps: []Op{CenterCrop{Size: HW(4, 4)}}}),
		"steps[0].resize.size: height and width must be between":        steps(Resize{Size: HW(0, 8)}),
		"steps[0].center_crop.size: height and width must be":           steps(CenterCrop{Size: HW(8, -1)}),
		"steps[0].random_crop.size: is required":                        steps(RandomCrop{}),
		"steps[0].resize: needs exactly one of":                         steps(Resize{Size: HW(8, 8), Shorter: Const(8)}),
		"steps[1].rotate.degrees: must be a finite number":              steps(fixed, Rotate{Degrees: Const(nan)}),
		"steps[1].rotate.value: must be between 0 and 255":              steps(fixed, Rotate{Degrees: Const(1.0), Fill: FillConstant, Value: []float64{256}}),
		`steps[1].flip.mode: unknown value "vertcal": did you mean "ve`: steps(fixed, Flip{Mode: "vertcal"}),
		"steps[1].rotate.value: does nothing with the default fill":     steps(fixed, Rotate{Degrees: Const(1.0), Value: []float64{9}}),
		"steps[1].random_affine: needs at least one of":                 steps(fixed, RandomAffine{}),
		"steps[1].pad_to_bounding_box: an image of size [8, 8] at":      steps(fixed, PadToBoundingBox{Left: Const(2), Size: HW(9, 9)}),
		"steps[1].normalize.std: must be positive":                      steps(fixed, Normalize{Mean: []float64{0}, Std: []float64{0}}),
		"steps[1].normalize.mean: has 2 numbers":                        steps(fixed, Normalize{Mean: []float64{0, 0}, Std: []float64{1}}),
		"steps[1].crop_to_bounding_box: a crop of size [8, 8] at top 1": steps(fixed, CropToBoundingBox{Top: Const(1), Size: HW(8, 8)}),
		"steps[0].random_resized_crop.scale: must be [low, high]":       steps(RandomResizedCrop{Size: HW(8, 8), Scale: Const(Range{Lo: 1, Hi: 0.5})}),
		"steps[1]: <nil> is not an op":                                  steps(fixed, nil),
		"steps[1]: *augment.Flip is not an op":                          steps(fixed, (*Flip)(nil)),
		"steps[2].invert: needs values from 0 to 255":                   steps(fixed, rescale, Invert{}),
		"steps[1].one_of.steps[0].rescale: cannot be nested":            steps(fixed, OneOf{Steps: []Op{rescale}}),
		"steps[1].one_of: leaves 3 or 1 channels":                       steps(fixed, OneOf{Steps: []Op{Grayscale{Channels: Const(1)}, Flip{}}}),
		"steps[1].one_of.steps: is required":                            steps(fixed, OneOf{}),
		"steps[65].flip: a list of steps may hold one op at most 64":    with(Targets{}, slices.Repeat([]Op{Flip{}}, 65)...),
		"steps[0].mix_up: needs images of one size":                     steps(MixUp{}, fixed),
		"steps[1].random_apply.steps[1].mix_up: must come first":        steps(fixed, RandomApply{Steps: []Op{Flip{}, MixUp{}}}),
		"steps[3].mix_up: the steps would mix 32 samples":               steps(Mosaic{Size: HW(8, 8)}, Mosaic{Size: HW(8, 8)}, Flip{}, MixUp{}),
		"steps[1].mix_up: cannot blend a mask":                          with(Targets{Mask: &MaskTarget{}}, MixUp{}),
		"steps[1].split_pair: must be the first step":                   with(Targets{Images: []ImageTarget{{Name: "b"}}}, SplitPair{Target: "b"}),
		"steps[1].func.name:":                                           steps(fixed, Func{Name: "never registered"}),
		"input.channels: must be between 1":                             {Input: Input{Channels: Const(0)}},
		"input.size: cannot be a run-time argument":                     {Input: Input{Size: Var[raster.Size]("s")}},
		"views: cannot be a run-time argument":                          {Views: Var[int]("n")},
		"targets.mask.fill: cannot be a run-time argument":              with(Targets{Mask: &MaskTarget{Fill: Var[int]("n")}}),
		"views: must be between 1 and 16":                               {Views: Const(17), Steps: []Op{fixed}},
		"output.dtype: uint8 would clip":                                output(Output{DType: raster.Uint8}, rescale),
		"output.quantize: needs dtype int8":                             output(Output{Quantize: &Quantize{Scale: 1}}, rescale),
		"output.quantize.zero_point: must be between -128 and 127":      output(Output{DType: raster.Int8, Quantize: &Quantize{Scale: 1, ZeroPoint: 128}}),
		"output: a row takes":                                           steps(Resize{Size: HW(raster.MaxSide, raster.MaxSide)}),
		"targets.mask.fill: must be between 0 and 255":                  with(Targets{Mask: &MaskTarget{Fill: Const(-1)}}),
		"targets.boxes.max: must be between 1":                          with(Targets{Boxes: &BoxTarget{}}),
		"targets.boxes: is required with keypoints":                     with(Targets{Keypoints: &KeypointTarget{Count: 1}}),
		"targets.keypoints.flip_pairs: [0 2] must be":                   with(Targets{Boxes: boxes, Keypoints: &KeypointTarget{Count: 2, FlipPairs: [][2]int{{0, 2}}}}),
		`targets.extras[0].name: another array is named "mask"`:         with(Targets{Extras: []Extra{{Name: "mask"}}}),
		"targets.images[0].name: must be 1 to 64 letters":               with(Targets{Images: []ImageTarget{{Name: "../x"}}}),
	} {
		_, err := New(c)
		require.ErrorAs(t, err, new(*ConfigError), want)
		require.ErrorContains(t, err, want)
	}
}

// Every op checks its own arguments, so none may panic without them.
func TestZeroOpsBuildOrSayWhy(t *testing.T) {
	src := set{{Image: noise(1, hw(9, 9), 3)}}
	for name, op := range Ops() {
		if err := tryRun(steps(fixed, op), src.sample(0)); err != nil {
			require.ErrorContains(t, err, "steps[1]."+name)
		}
	}
}

func TestBadSamplesAreNamed(t *testing.T) {
	good := noise(1, hw(20, 30), 3)
	short := *good
	short.Pix = short.Pix[:len(short.Pix)-1]
	at := steps(CropAt{Center: Var[Point]("center"), Size: HW(8, 8)})
	targets := func(t Targets) Config { return Config{Targets: t, Steps: []Op{fixed}} }
	mask, boxes := targets(Targets{Mask: &MaskTarget{}}), targets(Targets{Boxes: &BoxTarget{Max: 2}})
	function := func(run func(dst *raster.Image) error) Config {
		return steps(fixed, Func{Name: "mine", Run: func(dst, _ *raster.Image, _ *rng.Stream, _ Args) error { return run(dst) }})
	}
	for want, c := range map[string]struct {
		Config
		Sample
	}{
		"there is no image":                 {steps(fixed), Sample{}},
		"the image is nil":                  {steps(fixed), Sample{Image: (*raster.Image)(nil)}},
		"the buffer is too short":           {steps(fixed), Sample{Image: &short}},
		"has 1 channels, but input.channel": {steps(fixed), Sample{Image: line[byte](1)}},
		"is float32, but input.dtype":       {sized(line[byte](1)), Sample{Image: line[float32](1)}},
		"is [20, 30], but input.size is":    {sized(noise(1, hw(30, 20), 3)), Sample{Image: good}},

		"steps[0].crop_to_bounding_box: a crop of size [8, 8] at top 13": {steps(CropToBoundingBox{Top: Const(13), Size: HW(8, 8)}), Sample{Image: good}},
		"steps[0].random_crop: a crop of size [21, 8] does not fit":      {steps(RandomCrop{Size: HW(21, 8)}), Sample{Image: good}},
		"steps[0].crop_and_resize: the box":                              {steps(CropAndResize{Box: Const(Rect{Top: 20, Bottom: 21, Right: 5}), Size: HW(8, 8)}), Sample{Image: good}},
		"steps[0].resize: an image of size [1048576, 1048576]":           {steps(Resize{Size: HW(raster.MaxSide, raster.MaxSide)}, fixed), Sample{Image: good}},
		"steps[1].mix_up: needs other samples":                           {steps(fixed, MixUp{}), Sample{Image: good}},

		`steps[0].crop_at: center: the sample lacks the run-time argument "center"`: {at, Sample{Image: good}},
		`"center" has 1 numbers, not 2`:                                             {at, Sample{Image: good, Args: Args{"center": {1}}}},
		`steps[1].one_of.steps[1].hue: delta: the sample lacks`:                     {steps(fixed, OneOf{Steps: []Op{Flip{}, Hue{Delta: Var[float64]("d")}}, Weights: []float64{1, 0}}), Sample{Image: good}},
		`"center" cannot be NaN`:                                                    {at, Sample{Image: good, Args: Args{"center": {1, nan}}}},
		`"size" cannot be 2.5`:                                                      {steps(Resize{Size: Var[raster.Size]("size")}, fixed), Sample{Image: good, Args: Args{"size": {2.5, 3}}}},
		`"size": height and width must be b`:                                        {steps(Resize{Size: Var[raster.Size]("size")}, fixed), Sample{Image: good, Args: Args{"size": {0, 3}}}},

		"mask: the sample has none":                           {mask, Sample{Image: good}},
		"mask: its size is [30, 20], but the image's is [20,": {mask, Sample{Image: good, Mask: flat(hw(30, 20), 0)}},
		"mask: must be one channel":                           {mask, Sample{Image: good, Mask: good}},
		"mask: id 1000 does not fit uint8":                    {mask, Sample{Image: good, Mask: must(raster.Wrap(slices.Repeat([]uint16{1000}, 600), good.Size, 1))}},
		"EXIF orientation, set input.ignore_orientation":      {boxes, Sample{Image: good, AnnotatedSize: hw(30, 20)}},
		"boxes[1], [5 1 4 2] as xyxy: is inverted":            {boxes, Sample{Image: good, Boxes: [][4]float32{{}, {5, 1, 4, 2}}}},
		"boxes[0], [0 NaN 1 1] as xyxy: must be a finite":     {boxes, Sample{Image: good, Boxes: [][4]float32{{0, float32(nan), 1, 1}}}},
		"box_labels: there are 2 for 1 boxes":                 {boxes, Sample{Image: good, Boxes: [][4]float32{{}}, BoxLabels: []int32{1, 2}}},
		"depth: the sample has no image of this name":         {targets(Targets{Images: []ImageTarget{{Name: "depth"}}}), Sample{Image: good}},
		`the extra "id": 1.5 does not fit int32`:              {targets(Targets{Extras: []Extra{{Name: "id", DType: raster.Int32}}}), Sample{Image: good, Extras: map[string]any{"id": []float64{1.5}}}},

		`steps[1].func: the function "mine": panic: oh no`: {function(func(*raster.Image) error { panic("oh no") }), Sample{Image: good}},
		`the function "mine": no luck`:                     {function(func(*raster.Image) error { return errors.New("no luck") }), Sample{Image: good}},
		`"mine" made an image of size [20, 30]`:            {function(func(dst *raster.Image) error { *dst = *good; return nil }), Sample{Image: good}},
	} {
		c.Name = "cat.jpg"
		err := tryRun(c.Config, c.Sample)
		require.ErrorAs(t, err, new(*SampleError), want)
		require.ErrorContains(t, err, "sample 7 (cat.jpg): ")
		require.ErrorContains(t, err, want)
	}
}

func TestAnErrorNumbersOnlyASampleThatHasANumber(t *testing.T) {
	pipe := must(New(steps(fixed)))
	row := must(pipe.NewBatch(1)).Row(0)
	for want, err := range map[string]error{
		"the sample":       pipe.Apply(row, Sample{}, rng.Key{}),
		"frame":            pipe.Apply(row, Sample{Name: "frame"}, rng.Key{}),
		"sample 0":         pipe.Apply(row, Sample{}, rng.Key{Seed: 1}),
		"sample 0 (a.jpg)": pipe.Apply(row, set{{Name: "a.jpg"}}.sample(0), rng.Key{}),
	} {
		require.EqualError(t, err, want+": there is no image")
	}
}
