package augment_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func distinct[T int32 | uint8 | uint16](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// randomChain returns steps that suit src, and the size that they leave.
func randomChain(t *testing.T, r *rand.Rand, src *raster.Image, method Method, fill Fill) (steps []Op, size raster.Size) {
	t.Helper()
	for range 1 + r.IntN(4) {
		steps = append(steps, randomGeometry(r, src.Size, method, fill))
		src = apply(t, src, steps[len(steps)-1])
	}
	return steps, src.Size
}

func TestMasksKeepTheirIDsAndFollowTheImage(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 6))
		for i := range 120 {
			ids := noise(uint64(i), hw(1+r.IntN(60), 1+r.IntN(60)), 1)
			for p, v := range ids.Pix {
				ids.Pix[p] = []byte{1, 7, 255}[v%3]
			}
			method := pick(r, MethodNearest, MethodBilinear)
			steps, _ := randomChain(t, r, ids, method, "")
			if i%3 == 0 {
				steps = slices.Insert(steps, r.IntN(len(steps)+1), randomDistortion(r, method, FillConstant))
			}
			c := sized(ids, steps...)
			c.Targets.Mask = &MaskTarget{DType: raster.Int32, Fill: Const(-1), Remap: map[int]int{255: 70000}}
			batch := run(t, c, Sample{Image: ids, Mask: ids}, rng.Key{})
			mask := values[int32](batch, "mask")
			require.Subset(t, []int32{-1, 1, 7, 70000}, distinct(mask))
			for p, v := range values[uint8](batch, "image") {
				if want := map[byte]int32{0: -1, 9: -1, 1: 1, 7: 7, 255: 70000}[v]; method == MethodNearest && mask[p] != want {
					require.Equal(t, want, mask[p], "%#v", steps)
				}
			}
		}
	})
}

func TestAMaskIgnoresColorAndIsFilledWithItsOwnValue(t *testing.T) {
	src := flat(hw(40, 40), 9, 9, 9)
	c := sized(src, Invert{}, Rotate{Degrees: Const(45.0), Fill: FillConstant}, GaussianBlur{Sigma: Const(2.0)}, Rescale{Scale: Const(2.0)})
	c.Targets.Mask = &MaskTarget{}
	require.Equal(t, []uint8{1, 255}, distinct(values[uint8](run(t, c, Sample{Image: src, Mask: flat(src.Size, 1)}, rng.Key{}), "mask")))

	c.Targets.Mask.Remap = map[int]int{1: 7, 255: 0}
	require.Equal(t, []uint8{7, 255}, distinct(values[uint8](run(t, c, Sample{Image: src, Mask: flat(src.Size, 1)}, rng.Key{}), "mask")))

	c.Targets.Mask = &MaskTarget{DType: raster.Uint16}
	narrow := Sample{Image: src, Mask: flat(src.Size, 200)}
	require.Equal(t, []uint16{200, 255}, distinct(values[uint16](run(t, c, narrow, rng.Key{}), "mask")))
	wide := must(raster.Wrap(slices.Repeat([]uint16{1000}, 1600), src.Size, 1))
	require.Equal(t, []uint16{255, 1000}, distinct(values[uint16](run(t, c, Sample{Image: src, Mask: wide}, rng.Key{}), "mask")))
}

// The box is painted red, and the last two channels of each pixel say where it came from.
func TestBoxesAndPointsAreWhereTheirPixelsAre(t *testing.T) {
	r, found := rand.New(rand.NewPCG(7, 8)), 0
	for range property.Trials(700) {
		src := must(raster.New(hw(60, 64), 4, raster.Uint8))
		left, top := r.IntN(30), r.IntN(30)
		box, dot := [4]int{left, top, left + 20 + r.IntN(10), top + 20 + r.IntN(10)}, [2]int{left + 10, top + 10}
		for i := range 60 * 64 {
			x, y := i%64, i/64
			src.Pix[4*i+2], src.Pix[4*i+3] = byte(100+x), byte(100+y)
			if x >= box[0] && y >= box[1] && x < box[2] && y < box[3] {
				src.Pix[4*i] = 255
			}
		}
		steps, size := randomChain(t, r, src, MethodNearest, FillConstant)
		distorted := r.IntN(3) == 0
		if distorted {
			steps = slices.Insert(steps, r.IntN(2), randomDistortion(r, MethodNearest, FillConstant))
		}
		c := sized(src, steps...)
		c.Targets = Targets{Boxes: &BoxTarget{Max: 1}, Keypoints: &KeypointTarget{Count: 1}}
		batch := run(t, c, Sample{
			Image: src, Boxes: [][4]float32{{float32(box[0]), float32(box[1]), float32(box[2]), float32(box[3])}},
			Keypoints: [][3]float32{{float32(dot[0]) + 0.5, float32(dot[1]) + 0.5, 2}},
		}, rng.Key{})
		pix, got, point, back := values[uint8](batch, "image"), values[float32](batch, "boxes"), values[float32](batch, "keypoints"), batch.Row(0).Transform()

		// Each nearest step may be half of one of its own pixels off, so only gentle chains are tight.
		reach := back.Rect(Rect{Bottom: 1, Right: 1})
		if span := max(reach.Bottom-reach.Top, reach.Right-reach.Left); len(steps) > 2 || span > 2 || span < 0.6 || shrinksBetween(t, src, steps) {
			continue
		}
		painted := Rect{Top: math.Inf(1), Left: math.Inf(1)}
		for i := range size.H * size.W {
			x, y := float64(i%size.W), float64(i/size.W)
			if pix[4*i] == 255 {
				painted = Rect{Top: min(painted.Top, y), Left: min(painted.Left, x), Bottom: max(painted.Bottom, y+1), Right: max(painted.Right, x+1)}
			}
			if from := back.Point(Point{Y: y + 0.5, X: x + 0.5}); pix[4*i+2] >= 100 && !distorted {
				require.InDeltaSlice(t, []float64{from.X, from.Y}, []float64{float64(pix[4*i+2]) - 99.5, float64(pix[4*i+3]) - 99.5}, 2, "%#v", steps)
			}
		}
		if painted.Bottom-painted.Top < 4 || painted.Right-painted.Left < 4 {
			continue
		}
		found++
		outside := []float64{painted.Left - float64(got[0]), painted.Top - float64(got[1]), float64(got[2]) - painted.Right, float64(got[3]) - painted.Bottom}
		require.GreaterOrEqual(t, slices.Min(outside), -2.0, "%#v", steps)
		if back := values[float32](batch, "transform"); !warps(steps) && back[6] == 0 {
			require.LessOrEqual(t, slices.Max(outside), 2.0, "%#v", steps)
		}
		if x, y := int(point[0]), int(point[1]); point[2] == 2 && x > 1 && y > 1 && x < size.W-2 && y < size.H-2 && pix[4*(y*size.W+x)] == 255 {
			require.InDeltaSlice(t, []byte{byte(100 + dot[0]), byte(100 + dot[1])}, pix[4*(y*size.W+x)+2:][:2], 2.5, "%#v", steps)
		}
	}
	require.Greater(t, found, property.Trials(60))
}

func warps(steps []Op) bool {
	return slices.ContainsFunc(steps, func(op Op) bool {
		switch op.(type) {
		case Rotate, Affine, Warp, Perspective, RandomElastic, RandomGridDistortion, RandomOpticalDistortion:
			return true
		}
		return false
	})
}

// shrinksBetween reports whether the first of several steps loses detail that the next may enlarge.
func shrinksBetween(t *testing.T, src *raster.Image, steps []Op) bool {
	t.Helper()
	reach := run(t, sized(src, steps[0]), Sample{Image: src}, rng.Key{}).Row(0).Transform().Rect(Rect{Bottom: 1, Right: 1})
	return max(reach.Bottom-reach.Top, reach.Right-reach.Left) > 2
}

func withBoxes(t *testing.T, size raster.Size, target BoxTarget, sample Sample, steps ...Op) *Batch {
	t.Helper()
	src := flat(size, 1)
	c := sized(src, steps...)
	if c.Targets.Boxes, sample.Image = &target, src; len(sample.Keypoints) > 0 {
		c.Targets.Keypoints = &KeypointTarget{Count: 2, FlipPairs: [][2]int{{0, 1}}}
	}
	return run(t, c, sample, rng.Key{})
}

func TestBoxAnswers(t *testing.T) {
	two := BoxTarget{Max: 2}
	batch := withBoxes(t, hw(960, 640), two, Sample{Boxes: [][4]float32{{220, 380, 420, 580}}}, Rotate{Degrees: Const(45.0), Fill: FillReflect})
	require.Equal(t, []bool{true, false}, values[bool](batch, "box_valid"))
	require.InDeltaSlice(t, []float32{178.58, 338.58, 461.42, 621.42, 0, 0, 0, 0}, values[float32](batch, "boxes"), 0.01)

	batch = withBoxes(t, hw(10, 20), two, Sample{Boxes: [][4]float32{{0.5, 0.25, 1.0000001, 1}}, BoxFormat: YXYX, BoxesNormalized: true})
	require.Equal(t, []float32{5, 5, 20, 10}, values[float32](batch, "boxes")[:4])

	two.Extras = []Extra{{Name: "crowd", DType: raster.Bool}}
	batch = withBoxes(t, hw(20, 20), two, Sample{
		Boxes: [][4]float32{{0, 0, 10, 9}, {8, 2, 14, 6}}, BoxLabels: []int32{5, 6}, Extras: map[string]any{"crowd": []int{0, 1}},
		Keypoints: [][3]float32{{10, 1, 2}, {2, 2, 2}, {9, 3, 2}, {12, 4, 1}},
	}, CropToBoundingBox{Left: Const(10), Size: HW(10, 10)})
	require.Equal(t, []float32{0, 2, 4, 6, 0, 0, 0, 0}, values[float32](batch, "boxes"))
	require.Equal(t, []int32{6, -1}, values[int32](batch, "box_labels"))
	require.Equal(t, []bool{true, false}, values[bool](batch, "crowd"))
	require.Equal(t, []float32{0, 0, 0, 2, 4, 1, 0, 0, 0, 0, 0, 0}, values[float32](batch, "keypoints"))

	batch = withBoxes(t, hw(1571, 3775), BoxTarget{Max: 1}, Sample{Boxes: [][4]float32{{0, 0, 3775, 1571}}}, Letterbox{Size: HW(1280, 1280), Method: MethodNearest})
	require.InDeltaSlice(t, []float32{0, 373, 1280, 906}, values[float32](batch, "boxes"), 1e-3)
	back := batch.Row(0).Transform().Rect(Rect{Top: 373, Bottom: 906, Right: 1280})
	require.InDeltaSlice(t, []float64{0, 1571, 3775}, []float64{back.Top, back.Bottom, back.Right}, 1e-3)
}

func TestPastMaxTheLargestAreKeptInOrder(t *testing.T) {
	boxes := Sample{Boxes: [][4]float32{{0, 0, 2, 2}, {0, 0, 5, 5}, {0, 0, 1, 1}, {0, 0, 9, 9}, {8, 0, 20, 20}}, BoxLabels: []int32{0, 1, 2, 3, 4}}
	batch := withBoxes(t, hw(20, 20), BoxTarget{Max: 2, MinVisibility: 0.5}, boxes, CropToBoundingBox{Size: HW(20, 12)})
	require.Equal(t, []int32{1, 3}, values[int32](batch, "box_labels"))
	require.Equal(t, []int32{2}, values[int32](batch, "boxes_lost"))
}

func TestBoxFormats(t *testing.T) {
	formats := map[BoxFormat][4]float32{XYXY: {8, 4, 24, 16}, XYWH: {8, 4, 16, 12}, CXCYWH: {16, 10, 16, 12}, YXYX: {4, 8, 16, 24}}
	for in, box := range formats {
		for out, want := range formats {
			batch := withBoxes(t, hw(32, 32), BoxTarget{Max: 1, InputFormat: in, Format: out, Normalized: true}, Sample{Boxes: [][4]float32{box}})
			require.Equal(t, []float32{want[0] / 32, want[1] / 32, want[2] / 32, want[3] / 32}, values[float32](batch, "boxes"))
		}
	}
}

func TestAMirrorSwapsJoints(t *testing.T) {
	sample := Sample{Boxes: [][4]float32{{0, 0, 25, 25}}, Keypoints: [][3]float32{{24.5, 3, 2}, {5, 4, 1}}}
	joints := func(steps ...Op) []float32 {
		return values[float32](withBoxes(t, hw(25, 25), BoxTarget{Max: 1}, sample, steps...), "keypoints")
	}
	require.Equal(t, []float32{20, 4, 1, 0.5, 3, 2}, joints(Flip{}))
	require.Equal(t, []float32{0.5, 22, 2, 20, 21, 1}, joints(Flip{Mode: FlipHorizontalAndVertical}), "two mirrors are a turn")
}

func TestPairsShareTheGeometryAndTakeColorIfAsked(t *testing.T) {
	half := noise(1, hw(20, 30), 3)
	for gap := range 2 {
		pair := flat(hw(20, 60+gap), 0, 0, 0)
		for y := range 20 {
			copy(pair.Row(y), half.Row(y))
			copy(pair.Row(y)[3*(30+gap):], half.Row(y))
		}
		geometry, scale := []Op{RandomCrop{Size: HW(16, 16)}, RandomFlip{}, RandomRotation{Factor: Const(0.1)}}, Rescale{Scale: Const(2.0)}
		batch := run(t, Config{
			Targets: Targets{Images: []ImageTarget{{Name: "target", Scale: true}}},
			Steps:   slices.Concat([]Op{SplitPair{Image: HalfRight, Target: "target"}}, geometry, []Op{Invert{}, scale}),
		}, Sample{Image: pair}, rng.Key{})
		moved := apply(t, half, geometry...)
		require.Equal(t, floatsOf(t, apply(t, moved, scale)), values[float32](batch, "target"))
		require.Equal(t, floatsOf(t, apply(t, moved, Invert{}, scale)), values[float32](batch, "image"))
	}

	batch := run(t, Config{
		Targets: Targets{Images: []ImageTarget{{Name: "twin", Color: true}, {Name: "depth", Channels: Const(1), DType: raster.Float32, Value: []float64{-1}}}},
		Steps:   []Op{RandomHue{Delta: Const(0.5)}, CenterCrop{Size: HW(1, 32)}},
	}, Sample{Image: half, Images: map[string]raster.Source{"twin": half, "depth": flat(half.Size, 4)}}, rng.Key{})
	require.Equal(t, values[uint8](batch, "image"), values[uint8](batch, "twin"))
	require.Equal(t, slices.Concat([]float32{-1}, slices.Repeat([]float32{4}, 30), []float32{-1}), values[float32](batch, "depth"))
}

func TestExtrasTravelExactly(t *testing.T) {
	c := Config{Steps: []Op{fixed}, Targets: Targets{Extras: []Extra{{Name: "id", DType: raster.Int64}, {Name: "scores", Shape: []int{2}}}}}
	batch := run(t, c, Sample{Image: noise(1, hw(3, 3), 3), Extras: map[string]any{"id": []int64{1<<60 + 1}, "scores": []float64{0.5, 2}, "undeclared": 3}}, rng.Key{})
	require.Equal(t, []int64{1<<60 + 1}, values[int64](batch, "id"))
	require.Equal(t, []float32{0.5, 2}, values[float32](batch, "scores"))
}

func TestJointsOnTheEdgeSurviveRounding(t *testing.T) {
	c := gray(Targets{Boxes: &BoxTarget{Max: 1}, Keypoints: &KeypointTarget{Count: 2, FlipPairs: [][2]int{}}}, Resize{Size: HW(7, 11)}, Flip{})
	for side := 1; side < 100; side++ {
		edge := float32(side)
		sample := Sample{Image: flat(hw(side, side), 0), Boxes: [][4]float32{{0, 0, edge, edge}}, Keypoints: [][3]float32{{0, 0, 1}, {edge, edge, 2}}}
		require.InDeltaSlice(t, []float32{11, 0, 1, 0, 7, 2}, values[float32](run(t, c, sample, rng.Key{}), "keypoints"), 1e-5, "side %d", side)
	}
}

func TestASampleMayBeNormalizedInThePipelinesFormat(t *testing.T) {
	sample := Sample{Image: flat(hw(8, 8), 0), Boxes: [][4]float32{{0.25, 0.5, 0.5, 0.25}}, BoxesNormalized: true}
	batch := run(t, gray(Targets{Boxes: &BoxTarget{Max: 1, InputFormat: XYWH}}, fixed), sample, rng.Key{})
	require.Equal(t, []float32{2, 4, 6, 6}, values[float32](batch, "boxes"))
}

func TestReducingLeaksNeitherHalfOfAPair(t *testing.T) {
	c := gray(Targets{Images: []ImageTarget{{Name: "b"}}}, SplitPair{Target: "b"}, Resize{Size: HW(4, 4), Antialias: Const(true)})
	c.Input.Reduce = true
	for width := 64; width < 84; width++ {
		pair := image.NewGray(image.Rect(0, 0, width, 32))
		for i := range pair.Pix {
			if i%width >= width/2 {
				pair.Pix[i] = 255
			}
		}
		var file bytes.Buffer
		require.NoError(t, jpeg.Encode(&file, pair, &jpeg.Options{Quality: 100}))
		var source decode.Decoder
		require.NoError(t, source.Reset(file.Bytes()))
		batch := run(t, c, Sample{Image: &source}, rng.Key{})
		require.InDeltaSlice(t, make([]uint8, 16), values[uint8](batch, "image"), 2, "width %d", width)
		require.InDeltaSlice(t, bytes.Repeat([]byte{255}, 16), values[uint8](batch, "b"), 2, "width %d", width)
	}
}

func TestWholeExtrasFitOrAreRefused(t *testing.T) {
	for _, c := range []struct {
		dtype   raster.DType
		fits    any
		want    any
		refused []any
	}{
		{raster.Uint8, []float32{255}, uint8(255), []any{[]int{256}, []int8{-1}, []float64{nan}}},
		{raster.Int8, []int64{-128}, int8(-128), []any{[]uint8{128}, []float32{-129}}},
		{raster.Uint16, []int32{65535}, uint16(65535), []any{[]int32{65536}, []float64{0.5}}},
		{raster.Int32, []float64{-1 << 31}, int32(-1 << 31), []any{[]int64{1 << 31}, []float32{1 << 31}}},
		{raster.Int64, []int64{1<<63 - 1}, int64(1<<63 - 1), []any{[]float64{1 << 63}, []float32{-1e30}}},
	} {
		pipe := must(New(Config{Steps: []Op{fixed}, Targets: Targets{Extras: []Extra{{Name: "id", DType: c.dtype}}}}))
		batch := must(pipe.NewBatch(1))
		apply := func(values any) error {
			return pipe.Apply(batch.Row(0), Sample{Image: noise(1, hw(3, 3), 3), Extras: map[string]any{"id": values}}, rng.Key{})
		}
		require.NoError(t, apply(c.fits))
		require.Equal(t, must(binary.Append(nil, binary.NativeEndian, c.want)), must(batch.Array("id")).Data)
		for _, values := range c.refused {
			require.ErrorContains(t, apply(values), "does not fit "+c.dtype.String())
		}
	}
}

func TestTrainingDropsSmallAndThinBoxes(t *testing.T) {
	src := flat(hw(300, 300), 0)
	sample := Sample{Image: src, Boxes: [][4]float32{{0, 0, 2, 2}, {0, 0, 1.9, 50}, {0, 0, 200, 2}, {0, 0, 201, 2}, {299, 0, 350, 50}}, BoxLabels: []int32{0, 1, 2, 3, 4}}
	c := sized(src)
	c.Targets.Boxes = &BoxTarget{Max: 5, MinSide: 2, MaxAspect: 100}
	require.Equal(t, []int32{0, 2, -1, -1, -1}, values[int32](run(t, c, sample, rng.Key{}), "box_labels"))
	c.Eval = true
	require.Equal(t, sample.BoxLabels, values[int32](run(t, c, sample, rng.Key{}), "box_labels"))
	c.Targets.Boxes.MaxAspect = 0.5
	require.ErrorContains(t, tryRun(c, sample), "targets.boxes.max_aspect: must be between 1 and")
}
