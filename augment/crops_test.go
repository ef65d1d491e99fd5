package augment_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func eachBox(side int) Op { return CropAndResize{Box: Var[Rect]("box"), Size: HW(side, side)} }

// requireCrop compares a crop's part of every array with a row of its own, or with a cleared one.
func requireCrop(t *testing.T, crops *Batch, i, room int, alone *Batch) {
	t.Helper()
	for _, want := range alone.Arrays() {
		got := must(crops.Array(want.Name))
		if len(got.Shape) > len(want.Shape) {
			n := len(got.Data) / room
			require.Equal(t, want.Data, got.Data[i*n:][:n], "%s of crop %d", want.Name, i)
		} else if alone.Valid()[0] {
			require.Equal(t, want, got)
		}
	}
}

func TestEachCropIsWhatItWouldBeAlone(t *testing.T) {
	const room = 5
	r := rand.New(rand.NewPCG(1, 9))
	for i := range 80 {
		size := hw(40, 48)
		source := anySource(r, size)
		channels := pick(r, 1, 3, 4)
		if _, rgb := source().(*stored); rgb {
			channels = 3
		}
		shared := pick(r, nil, []Op{Flip{}}, []Op{randomColor(r)}, []Op{Resize{Size: HW(50, 50)}}, []Op{Mosaic{Size: Const(size)}})
		own := []Op{
			CropAndResize{Box: Var[Rect]("box"), Size: HW(9, 12), Margin: Const(0.2), KeepAspect: i%2 == 0},
			Rotate{Degrees: Var[float64]("angle")}, randomColor(r), Rescale{Scale: Const(0.5)},
		}
		c := Config{
			Input: Input{Channels: Const(channels)}, Output: Output{Layout: pick(r, NHWC, NCHW)},
			Targets: Targets{Mask: &MaskTarget{}, Boxes: &BoxTarget{Max: 2}, Keypoints: &KeypointTarget{Count: 1}, Extras: []Extra{{Name: "id"}}},
		}
		c.Steps = slices.Concat(shared, own)
		single := must(New(c))
		c.Steps = slices.Concat(shared, []Op{Crops{Max: Const(room)}}, own)
		several := must(New(c))

		boxes, angles := make([]Rect, r.IntN(room+1)), []float64{10}
		for k := range boxes {
			top, left := 30*r.Float64(), 30*r.Float64()
			boxes[k] = Rect{Top: top, Left: left, Bottom: top + 1 + 20*r.Float64(), Right: left + 1 + 20*r.Float64()}
		}
		if i%3 == 0 {
			angles = []float64{5, 50, 100, 150, 200}[:len(boxes)]
		}
		fill := func(pipe *Pipeline, batch *Batch, args Args) *Batch {
			s := Sample{
				Image: source(), Mask: noise(2, size, 1), Boxes: [][4]float32{{5, 5, 30, 30}}, Keypoints: [][3]float32{{20, 20, 2}},
				Extras: map[string]any{"id": []int{7}}, Args: args, Label: Const(3),
			}
			partner := s
			partner.Image = source()
			s.Partners = set{partner, partner}
			require.NoError(t, pipe.Apply(batch.Row(0), s, rng.Key{}))
			return batch
		}
		got := must(several.NewBatch(1))
		for _, a := range got.Arrays() {
			copy(a.Data, slices.Repeat([]byte{1}, len(a.Data)))
		}
		fill(several, got, Args{}.WithRect("box", boxes...).WithNumber("angle", angles...))
		require.Equal(t, len(boxes), got.Row(0).Crops())
		for k := range room {
			alone := must(single.NewBatch(1))
			if k < len(boxes) {
				fill(single, alone, Args{}.WithRect("box", boxes[k]).WithNumber("angle", angles[k%len(angles)]))
			}
			requireCrop(t, got, k, room, alone)
			require.Equal(t, k < len(boxes), values[bool](got, "crop_valid")[k])
			require.Equal(t, alone.Row(0).Transform(), got.Row(0).CropPlacement(k).Transform)
		}
	}
}

// A tallied is a source that lists its reads.
type tallied struct {
	pixels *raster.Image
	reads  []image.Rectangle
}

func (s *tallied) Info() (raster.Info, error) { return s.pixels.Info() }

func (s *tallied) Read(dst *raster.Image, at image.Point) error {
	s.reads = append(s.reads, dst.Bounds().Add(at))
	return s.pixels.Read(dst, at)
}

func TestCropsAreReadOnceAndAllocateNothing(t *testing.T) {
	src := &tallied{pixels: noise(1, hw(200, 300), 3)}
	pipe := must(New(Config{Steps: []Op{Crops{Max: Const(4)}, Warp{Quad: Var[[4]Point]("quad"), Size: HW(8, 8)}}}))
	first, second := tilted(30, 40, 20, 20, 0), tilted(100, 120, 40, 40, 0)
	s, row := Sample{Image: src, Args: Args{}.WithPoint("quad", slices.Concat(first[:], second[:])...)}, must(pipe.NewBatch(1)).Row(0)
	require.NoError(t, pipe.Apply(row, s, rng.Key{}))
	require.Equal(t, []image.Rectangle{image.Rect(28, 18, 142, 122)}, src.reads)
	skipUnderRace(t)
	require.Zero(t, testing.AllocsPerRun(5, func() {
		src.reads = src.reads[:0]
		require.NoError(t, pipe.Apply(row, s, rng.Key{}))
	}))
}

func TestEachCropHasDrawsOfItsOwn(t *testing.T) {
	const n = 200
	c := Config{Input: Input{Channels: Const(1), DType: raster.Float32}, Steps: []Op{Crops{Max: Const(n)}, eachBox(1), RandomBrightness{Delta: Const(100.0)}}}
	s := Sample{Image: flat(hw(4, 4), 128), Args: Args{}.WithRect("box", slices.Repeat([]Rect{{Bottom: 4, Right: 4}}, n)...)}
	levels := values[float32](run(t, c, s, rng.Key{Seed: 1}), "image")
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(levels))), n)
}

func TestSlidingWindowsCoverTheImage(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 9))
	for i := range 100 {
		src, size := noise(uint64(i), hw(1+r.IntN(40), 1+r.IntN(40)), 1), hw(4+r.IntN(12), 4+r.IntN(12))
		overlap := hw(r.IntN(size.H-2), r.IntN(size.W-2))
		pipe := must(NewVarying(Config{Input: Input{Channels: Const(1)}, Steps: []Op{SlidingWindow{Size: Const(size), Overlap: Const(overlap), Value: []float64{9}}}}))
		extent := must(pipe.Measure(Sample{Image: src}, rng.Key{}))
		pipe = must(pipe.Padded(extent))
		batch := must(pipe.NewBatch(1))
		require.NoError(t, pipe.Apply(batch.Row(0), Sample{Image: src}, rng.Key{}))
		require.Equal(t, []int{1, extent.Grid.H * extent.Grid.W, size.H, size.W, 1}, batch.Images().Shape)

		padded := apply(t, src, PadToBoundingBox{Size: HW(max(src.H, size.H), max(src.W, size.W)), Value: []float64{9}})
		var last image.Point
		for k, tile := range slices.Collect(slices.Chunk(batch.Images().Data, size.H*size.W)) {
			origin := batch.Row(0).CropPlacement(k).Transform.Point(Point{})
			at := image.Pt(int(origin.X), int(origin.Y))
			require.Equal(t, apply(t, padded, CropToBoundingBox{Top: Const(at.Y), Left: Const(at.X), Size: Const(size)}).Pix, tile)
			if k%extent.Grid.W > 0 {
				require.True(t, at.Y == last.Y && at.X > last.X && at.X <= last.X+size.W-overlap.W, "%v after %v", at, last)
			} else if k > 0 {
				require.True(t, at.X == 0 && at.Y > last.Y && at.Y <= last.Y+size.H-overlap.H, "%v after %v", at, last)
			}
			last = at
		}
		require.Equal(t, image.Pt(padded.W-size.W, padded.H-size.H), last)
	}
}

func TestAKnownSizeFixesTheNumberOfWindows(t *testing.T) {
	pipe := must(New(Config{Input: Input{Size: HW(3000, 4000)}, Steps: []Op{SlidingWindow{Size: HW(512, 512), Overlap: HW(64, 64)}}}))
	require.Equal(t, []int{2, 7 * 9, 512, 512, 3}, pipe.Specs(2)[0].Shape)
}

func TestFaultyCropsAreNamed(t *testing.T) {
	two, box := Crops{Max: Const(2)}, []float64{0, 0, 4, 4}
	steps := func(ops ...Op) Config { return Config{Steps: ops} }
	for want, c := range map[string]struct {
		config Config
		args   Args
	}{
		"steps[0].crops.max: is required":                           {steps(Crops{}, eachBox(4)), nil},
		"steps[0].crops.max: must be between 1 and 4096":            {steps(Crops{Max: Const(0)}, eachBox(4)), nil},
		"steps[0].crops: needs a later step with a run-time":        {steps(two, Resize{Size: HW(4, 4)}), nil},
		"steps[0].crops: needs a later step that gives every crop":  {steps(two, Rotate{Degrees: Var[float64]("angle")}), nil},
		"steps[1].sliding_window: cannot follow steps[0].crops":     {steps(two, SlidingWindow{Size: HW(4, 4)}), nil},
		"steps[0].crops: does not go with steps[2].patchify":        {steps(two, eachBox(4), Patchify{Size: Const(2)}), nil},
		"steps[2].mix_up: cannot follow steps[0].crops":             {steps(two, eachBox(4), MixUp{}), nil},
		"crops: cannot be nested":                                   {steps(RandomApply{Steps: []Op{two}}, eachBox(4)), nil},
		"crops: does not go with branches":                          {Config{Branches: []Branch{{Name: "a", Steps: []Op{two, eachBox(4)}}}}, nil},
		"sliding_window.overlap: must be less than the size":        {steps(SlidingWindow{Size: HW(4, 4), Overlap: HW(0, 4)}), nil},
		"steps[0].sliding_window: there are 25 crops, but max is 2": {steps(SlidingWindow{Size: HW(4, 4), Max: Const(2)}), nil},
		"steps[0].crops: there are 3 crops, but max is 2":           {steps(two, eachBox(4)), Args{"box": slices.Repeat(box, 3)}},
		"there are 2 crops, over the budget of 1":                   {Config{Steps: []Op{Crops{}, eachBox(4)}, Output: Output{Budgets: []int{1}}}, Args{"box": slices.Repeat(box, 2)}},
		`"box" has 7 numbers, which are not 4 for each crop`:        {steps(two, eachBox(4)), Args{"box": slices.Repeat(box, 2)[1:]}},
		`"box" has 3 numbers, not 4`:                                {steps(two, eachBox(4)), Args{"box": box[1:]}},
		`the sample lacks the run-time argument "box"`:              {steps(two, eachBox(4)), nil},
		`box: crop 1: the run-time argument "box": is inverted`:     {steps(two, eachBox(4)), Args{"box": {0, 0, 4, 4, 4, 4, 0, 0}}},
		"crop 1: steps[1].crop_and_resize: the box {Top:50":         {steps(two, eachBox(4)), Args{"box": {0, 0, 4, 4, 50, 50, 60, 60}}},
		`"box" lists 2 crops, but "angle" lists 0`:                  {steps(two, eachBox(4), Rotate{Degrees: Var[float64]("angle")}), Args{"box": slices.Repeat(box, 2), "angle": {}}},
	} {
		require.ErrorContains(t, tryRun(c.config, Sample{Image: flat(hw(20, 20), 1, 2, 3), Args: c.args}), want)
	}
}

func TestAnArraysRowsMustBeTheArgumentsValues(t *testing.T) {
	box := CropAndResize{Box: Var[Rect]("v"), Format: XYWH, Size: HW(2, 2)}
	quad, affine := Warp{Quad: Var[[4]Point]("v"), Size: HW(2, 2)}, Warp{Affine: Var[[2][3]float64]("v"), Size: HW(2, 2)}
	square := []float64{0, 0, 0, 4, 4, 4, 4, 0}
	for _, c := range []struct {
		op        Op
		value     []float64
		crops     int
		good, bad [][]int
	}{
		{box, []float64{1, 1, 2, 2}, 5, [][]int{nil, {20}, {5, 4}, {1, 5, 4}, {5, 4, 1}}, [][]int{{4, 5}, {2, 10}, {1, 20}}},
		{box, []float64{1, 1, 2, 2}, 1, [][]int{{1, 4}, {4, 1}, {2, 2}}, nil},
		{box, nil, 0, [][]int{{0, 4}, {0, 6}}, nil},
		{quad, square, 1, [][]int{{4, 2}, {4, 1, 2}, {1, 8}}, [][]int{{2, 4}, {2, 2, 2}}},
		{quad, square, 3, [][]int{{3, 4, 2}, {3, 8}}, [][]int{{2, 4, 3}, {4, 3, 2}}},
		{affine, []float64{1, 0, 0, 0, 1, 0}, 1, [][]int{{2, 3}, {1, 2, 3}}, [][]int{{3, 2}}},
	} {
		p := must(New(Config{Steps: []Op{Crops{Max: Const(5)}, c.op}}))
		row, s := must(p.NewBatch(1)).Row(0), Sample{Image: must(raster.Wrap(make([]byte, 8*8*3), hw(8, 8), 3)), Args: Args{"v": slices.Repeat(c.value, c.crops)}}
		for _, shape := range c.good {
			s.ArgShapes = map[string][]int{"v": shape}
			require.NoError(t, p.Apply(row, s, rng.Key{}), shape)
			require.Equal(t, c.crops, row.Crops())
		}
		for _, shape := range c.bad {
			s.ArgShapes = map[string][]int{"v": shape}
			require.ErrorContains(t, p.Apply(row, s, rng.Key{}), `"v" has the shape`, shape)
		}
	}
}

func TestASampleOfOneBoxIsNeverMisread(t *testing.T) {
	box, small := Var[Rect]("box"), Resize{Size: HW(4, 4)}
	apply := func(c Config, oneBox bool) error {
		p := must(New(c))
		s := Sample{Image: must(raster.Wrap(make([]byte, 8*8*3), hw(8, 8), 3)), Args: Args{"box": {0, 0, 1, 1}}, OneBox: oneBox}
		return p.Apply(must(p.NewBatch(1)).Row(0), s, rng.Key{})
	}
	for want, steps := range map[string][]Op{
		"gives it as yxyx":                 {CropAndResize{Box: box, Size: HW(4, 4), Format: XYXY}},
		"leave out format and normalized":  {CropAndResize{Box: box, Size: HW(4, 4), Normalized: true}},
		"steps[0].resize moves":            {small, eachBox(4)},
		"steps[0].flip moves":              {Flip{Mode: FlipVertical}, eachBox(4)},
		"steps[0].random_flip moves":       {RandomFlip{}, eachBox(4)},
		"steps[0].rot90 moves":             {Rot90{K: Const(2)}, eachBox(4)},
		"steps[0].random_elastic moves":    {RandomElastic{}, eachBox(4)},
		"steps[0].one_of.steps[1].rotate ": {OneOf{Steps: []Op{Invert{}, Rotate{Degrees: Const(5.0)}, Invert{}}}, eachBox(4)},
		"neither crops to nor declares":    {small},
	} {
		require.NoError(t, apply(Config{Steps: steps}, false))
		require.ErrorContains(t, apply(Config{Steps: steps}, true), want)
	}
	for _, c := range []Config{
		{Steps: []Op{Invert{}, eachBox(4), RandomFlip{}}},
		{Steps: []Op{OneOf{Steps: []Op{eachBox(4), eachBox(4)}}}},
		{Steps: []Op{TrainingOnly{Steps: []Op{eachBox(4)}}, EvalOnly{Steps: []Op{eachBox(4)}}}},
		{Branches: []Branch{{Name: "a", Steps: []Op{eachBox(4)}}, {Name: "b", Steps: []Op{eachBox(2)}}}},
		{Steps: []Op{small}, Targets: Targets{Boxes: &BoxTarget{Max: 1}}},
	} {
		require.NoError(t, apply(c, true))
	}
}
