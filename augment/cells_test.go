package augment_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func counting(h, w int) *raster.Image {
	m := must(raster.New(hw(h, w), 1, raster.Uint8))
	for i := range m.Pix {
		m.Pix[i] = byte(i + 1)
	}
	return m
}

func TestPatchesByHand(t *testing.T) {
	c := gray(Targets{}, Patchify{Size: Const(1), Merge: Const(2)})
	c.Output.Budgets = []int{10}
	c.Output.Arrays = []OutputArray{{Name: "thw", From: FromGridTHW, DType: raster.Int64}, {Name: "n", From: FromTokens}, {Name: "xy", From: FromPositionsXY}}
	b := run(t, c, Sample{Image: counting(2, 4)}, rng.Key{})
	assert.Equal(t, []int{1, 10, 1}, b.Images().Shape)
	assert.Equal(t, []byte{1, 2, 5, 6, 3, 4, 7, 8, 0, 0}, b.Images().Data)
	assert.Equal(t, append(slices.Repeat([]bool{true}, 8), false, false), values[bool](b, "patch_valid"))
	assert.Equal(t, []int32{2, 4}, values[int32](b, "patch_grid"))
	assert.Equal(t, []int32{0, 0, 0, 1, 1, 0, 1, 1, 0, 2, 0, 3, 1, 2, 1, 3, -1, -1, -1, -1}, values[int32](b, "patch_positions"))
	assert.Equal(t, []int32{0, 0, 1, 0, 0, 1}, values[int32](b, "xy")[:6])
	assert.Equal(t, []int64{1, 2, 4}, values[int64](b, "thw"))
	assert.Equal(t, []int32{2}, values[int32](b, "n"))

	require.ErrorContains(t, tryRun(c, Sample{Image: counting(4, 4)}), "takes 16 patches, over the budget of 10")
	require.ErrorContains(t, tryRun(c, Sample{Image: counting(3, 2)}), "not a multiple of 2")
}

func TestTilesByHand(t *testing.T) {
	tile := Tile{Size: HW(2, 2), MaxTiles: Const(3), Thumbnail: ThumbnailFirst, Method: MethodNearest, Value: []float64{9}}
	c := gray(Targets{Mask: &MaskTarget{}}, tile)
	c.Output.Arrays = []OutputArray{{Name: "real", From: FromPixelMask, DType: raster.Uint8}, {Name: "size", From: FromSize}, {Name: "id", From: FromGridID}}
	b := run(t, c, Sample{Image: counting(2, 3), Mask: counting(2, 3)}, rng.Key{})
	assert.Equal(t, []int{1, 4, 2, 2, 1}, b.Images().Shape)
	assert.Equal(t, []byte{1, 3, 4, 6, 1, 2, 4, 5, 3, 9, 6, 9, 0, 0, 0, 0}, b.Images().Data)
	assert.Equal(t, []byte{1, 3, 4, 6, 1, 2, 4, 5, 3, 255, 6, 255, 255, 255, 255, 255}, values[byte](b, "mask"))
	assert.Equal(t, []byte{1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0}, values[byte](b, "real"))
	assert.Equal(t, []int32{-1, -1, 0, 0, 0, 1, -1, -1}, values[int32](b, "tile_positions"))
	assert.Equal(t, []bool{true, true, true, false}, values[bool](b, "tile_valid"))
	assert.Equal(t, []int32{2, 3}, values[int32](b, "size"))
	assert.Equal(t, []int32{2}, values[int32](b, "id"))

	lone := run(t, c, Sample{Image: counting(2, 2), Mask: counting(2, 2)}, rng.Key{})
	assert.Equal(t, []byte{1, 2, 3, 4, 0}, lone.Images().Data[:5], "a single tile has no thumbnail")
	require.ErrorContains(t, tryRun(c, Sample{Image: counting(3, 3), Mask: counting(3, 3)}), "takes 4 tiles, but max_tiles is 3")
}

// Whatever the last pass is, patches hold the bytes that the whole image has.
func TestPatchesHoldTheImage(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for seed := range uint64(property.Trials(400)) {
			side, merge, frames, channels := pick(r, 1, 3, 14, 16, 70), 1+r.IntN(3), 1+r.IntN(2), pick(r, 1, 3, 4)
			grid := hw(merge*(1+r.IntN(3)), merge*(1+r.IntN(3)))
			size, src := hw(grid.H*side, grid.W*side), noise(seed, hw(1+r.IntN(90), 1+r.IntN(90)), channels)
			fixed, scale := Resize{Size: Const(size)}, Rescale{Scale: Const(0.5), Offset: 1}
			steps := pick(r, []Op{fixed, Invert{}}, []Op{fixed, Rotate{Degrees: Const(30.0)}, scale}, []Op{Letterbox{Size: Const(size)}, scale},
				[]Op{scale, CenterCrop{Size: Const(size)}}, []Op{fixed, CutMix{}, scale}, []Op{fixed, MixUp{}},
				[]Op{Resize{Size: HW(size.W, size.H)}, Rot90{}, Flip{Mode: FlipVertical}}, []Op{fixed, randomColor(r)}, []Op{fixed, GaussianBlur{Sigma: Const(2.0)}},
				[]Op{fixed, GaussianNoise{Sigma: Const(9.0)}}, []Op{fixed, Erase{Size: HW(1, 1)}}, []Op{fixed, Sharpness{Factor: Const(2.0)}})
			c := Config{Input: Input{Channels: Const(channels)}, Steps: steps}
			c.Output = Output{Layout: pick(r, NHWC, NCHW), DType: pick(r, 0, 0, raster.Float16)}
			sample, key := set{{Image: src}, {Image: noise(1, size, channels)}}.sample(0), rng.Key{Seed: int64(seed)}
			whole := run(t, c, sample, key).Images()
			c.Steps = append(slices.Clone(steps), Patchify{Size: Const(side), Merge: Const(merge), Frames: Const(frames)})
			b := run(t, c, sample, key)

			var want []byte
			element, planes, inner := whole.DType.Size(), 1, channels
			if c.Output.Layout == NCHW {
				planes, inner = channels, 1
			}
			for at := range slices.Chunk(values[int32](b, "patch_positions"), 2) {
				for i := range planes * frames * side {
					y := i/side/frames*size.H + int(at[0])*side + i%side
					want = append(want, whole.Data[(y*size.W+int(at[1])*side)*inner*element:][:side*inner*element]...)
				}
			}
			require.Equal(t, want, b.Images().Data, "seed %d: %s", seed, describe(c))
		}
	})
}

// The expected sizes are those of transformers 5.17.
func TestSizeRules(t *testing.T) {
	sources := []raster.Size{hw(375, 500), hw(53, 37), hw(130, 900), hw(3000, 4000)}
	for name, c := range map[string]struct {
		op   Op
		want [][2]int
	}{
		"DETR": {
			Resize{Shorter: Const(800), MaxLonger: Const(1333)},
			[][2]int{{800, 1066}, {1145, 800}, {193, 1333}, {800, 1066}},
		},
		"SAM": {
			ResizeToFit{Within: HW(1024, 1024), Rounding: RoundingHalfUp},
			[][2]int{{768, 1024}, {1024, 715}, {148, 1024}, {768, 1024}},
		},
		"Pixtral": {
			ResizeToFit{Within: HW(1540, 1540), OnlyShrink: true, Multiple: Const(14), Snap: SnapUp},
			[][2]int{{378, 504}, {56, 42}, {140, 910}, {1162, 1540}},
		},
		"DPT": {
			ResizeToFit{Near: HW(518, 518), Multiple: Const(14)},
			[][2]int{{392, 518}, {518, 364}, {70, 518}, {518, 686}},
		},
		"Qwen": {
			ResizeToFit{Pixels: Const(Range{Lo: 3136, Hi: 1003520}), Multiple: Const(28)},
			[][2]int{{364, 504}, {84, 56}, {140, 896}, {840, 1148}},
		},
		"NaFlex": {
			ResizeToFit{Patches: Const(256), Multiple: Const(16), Snap: SnapUp},
			[][2]int{{224, 288}, {304, 208}, {96, 672}, {224, 288}},
		},
		"Gemma 4": {
			ResizeToFit{Patches: Const(280), Multiple: Const(48), Snap: SnapDown},
			[][2]int{{672, 912}, {960, 624}, {288, 2112}, {672, 912}},
		},
		"Idefics3": {
			ResizeToFit{Longer: Const(1456), Multiple: Const(2), Snap: SnapUp},
			[][2]int{{1092, 1456}, {1456, 1016}, {210, 1456}, {1092, 1456}},
		},
		"LLaVA-NeXT": {
			Tile{Size: HW(336, 336), Rule: TileByResolution, Grids: [][2]int{{1, 2}, {2, 1}, {2, 2}, {3, 1}, {1, 3}}},
			[][2]int{{2, 2}, {1, 2}, {1, 3}, {2, 2}},
		},
		"InternVL": {
			Tile{Size: HW(448, 448), Rule: TileByAspect, MaxTiles: Const(12)},
			[][2]int{{3, 4}, {3, 2}, {1, 7}, {3, 4}},
		},
		"Mllama": {
			Tile{Size: HW(560, 560), Rule: TileByScale, MaxTiles: Const(4)},
			[][2]int{{1, 1}, {1, 1}, {1, 2}, {2, 2}},
		},
	} {
		pipe := must(NewVarying(Config{Steps: []Op{c.op}}))
		for i, size := range sources {
			e := must(pipe.Measure(Sample{Image: turned{size: size}}, rng.Key{}))
			if _, tiled := c.op.(Tile); tiled {
				e.Size = e.Grid
			}
			assert.Equal(t, hw(c.want[i][0], c.want[i][1]), e.Size, "%s of %v", name, size)
		}
	}
}

func TestPaddingAfterScalingTakesNoPassOfItsOwn(t *testing.T) {
	c := gray(Targets{}, Rescale{Scale: Const(2.0), Offset: 1}, PadToMultiple{Multiple: Const(3), Value: []float64{-1}}, PadToMultiple{Multiple: Const(4), Value: []float64{-1}})
	c.Input.Size, c.Output.Arrays = HW(1, 1), []OutputArray{{Name: "real", From: FromPixelMask}}
	sample := Sample{Image: counting(1, 1)}
	b := run(t, c, sample, rng.Key{})
	want := slices.Repeat([]float32{-1}, 16)
	want[5] = 3
	assert.Equal(t, want, values[float32](b, "image"))
	assert.Equal(t, []bool{5: true, 15: false}, values[bool](b, "real"))
	assert.Len(t, must(must(New(c)).Explain(sample, rng.Key{})).Passes, 1)
}

func TestBudgets(t *testing.T) {
	c := gray(Targets{}, Patchify{Size: Const(2)})
	_, err := New(c)
	require.ErrorContains(t, err, "the number of patches depends on the sample")
	c.Output.Budgets = []int{16, 4, 9}
	pipe, sample := must(New(c)), Sample{Image: counting(4, 6)}
	assert.Equal(t, []int{2, 16, 4}, pipe.Specs(2)[0].Shape)
	e := must(pipe.Measure(sample, rng.Key{}))
	assert.Equal(t, Extent{Size: hw(4, 6), Grid: hw(2, 3), Cells: 6, Tokens: 6}, e)
	budget, ok := pipe.Budget(e)
	require.True(t, ok)
	padded := must(pipe.Padded(budget))
	b := must(padded.NewBatch(1))
	require.NoError(t, padded.Apply(b.Row(0), sample, rng.Key{}))
	assert.Equal(t, run(t, c, sample, rng.Key{}).Images().Data[:9*4], b.Images().Data)
	assert.Equal(t, []string{"image", "patch_valid", "patch_positions"}, pipe.CellArrays())

	c = gray(Targets{Boxes: &BoxTarget{Max: 1, Normalized: true}}, Resize{Shorter: Const(2), Method: MethodNearest})
	c.Output.PadTo = HW(2, 4)
	b = run(t, c, Sample{Image: counting(2, 3), Boxes: [][4]float32{{0, 0, 3, 2}}}, rng.Key{})
	assert.Equal(t, []byte{1, 2, 3, 0, 4, 5, 6, 0}, b.Images().Data)
	assert.Equal(t, []float32{0, 0, 0.75, 1}, values[float32](b, "boxes"))
	require.ErrorContains(t, tryRun(c, Sample{Image: counting(3, 2)}), "size [3, 2], over the budget of [2, 4]")
}

func TestABudgetHoldsEveryDraw(t *testing.T) {
	fit := func(n int) Op { return ResizeToFit{Patches: Const(n), Multiple: Const(2), Snap: SnapUp} }
	for want, steps := range map[int][]Op{
		16: {OneOf{Steps: []Op{fit(16), fit(4)}}},
		25: {fit(25), RandomApply{Steps: []Op{fit(4)}}},
		36: {fit(36), OneOf{Steps: []Op{fit(4), Invert{}}}},
	} {
		assert.Equal(t, want, must(New(gray(Targets{}, append(steps, Patchify{Size: Const(2)})...))).Specs(1)[0].Shape[1])
	}
	_, err := New(gray(Targets{}, RandomApply{Steps: []Op{fit(4)}}, Patchify{Size: Const(2)}))
	require.ErrorContains(t, err, "the number of patches depends on the sample")
}

func TestExactScalings(t *testing.T) {
	all := must(raster.New(hw(1, 256), 1, raster.Uint8))
	for i := range all.Pix {
		all.Pix[i] = byte(i)
	}
	mean, std := float32(0.485), float32(0.229)
	kerneltest.EachTier(t, func(t *testing.T) {
		for arithmetic, want := range map[Arithmetic]func(x float32) float32{
			ArithmeticTorchvision: func(x float32) float32 { return (x - float32(mean*255)) / float32(std*255) },
			ArithmeticPIL:         func(x float32) float32 { return (float32(float64(x)*(1.0/255)) - mean) / std },
		} {
			once := Normalize{Mean: []float64{0.485}, Std: []float64{0.229}, Arithmetic: arithmetic}
			again := Normalize{Mean: []float64{0}, Std: []float64{0.229}, MaxValue: Const(1.0), Arithmetic: arithmetic}
			for x, got := range values[float32](run(t, sized(all, once, again), Sample{Image: all}, rng.Key{}), "image") {
				require.Equal(t, want(float32(x))/std, got, "%s of %d", arithmetic, x)
			}
		}
	})
}

func TestCellsAreChecked(t *testing.T) {
	patches, tiles := Patchify{Size: Const(2)}, Tile{Size: HW(2, 2), MaxTiles: Const(2), Thumbnail: ThumbnailLast}
	for want, c := range map[string]Config{
		"steps[1].invert: must come before steps[0].tile": {Steps: []Op{tiles, Invert{}}},
		"cannot be nested":             {Steps: []Op{RandomApply{Steps: []Op{patches}}}},
		"does not go with branches":    {Branches: []Branch{{Name: "a", Steps: []Op{tiles}}}},
		"output.pad_to: is for whole":  {Steps: []Op{tiles}, Output: Output{PadTo: HW(2, 2)}},
		"output.budgets: counts":       {Steps: []Op{fixedSize(2)}, Output: Output{Budgets: []int{4}}},
		"output.budgets: must be":      {Steps: []Op{patches}, Output: Output{Budgets: []int{1 << 30}}},
		"budgets: must reach 4":        {Steps: []Op{fixedSize(4), patches}, Output: Output{Budgets: []int{3}}},
		"budgets: must reach 2":        {Steps: []Op{Tile{Size: HW(2, 2), Rule: TileByAspect, Grids: [][2]int{{1, 2}, {2, 2}}}}, Output: Output{Budgets: []int{1}}},
		"a row takes at least":         {Steps: []Op{Patchify{Size: Const(4096), Frames: Const(64)}}, Output: Output{Budgets: []int{64}}},
		"concatenate needs":            {Steps: []Op{fixedSize(2)}, Output: Output{Join: JoinConcatenate}},
		"valid needs a step":           {Steps: []Op{fixedSize(2)}, Output: Output{Arrays: []OutputArray{{Name: "v", From: FromValid}}}},
		"arrays[0].dtype: must be":     {Steps: []Op{tiles}, Output: Output{Arrays: []OutputArray{{Name: "v", From: FromGrid, DType: raster.Uint8}}}},
		"needs exactly one of within":  {Steps: []Op{ResizeToFit{}}},
		"has no lanczos3 filter":       {Steps: []Op{Resize{Size: HW(2, 2), Method: MethodLanczos3, Arithmetic: ArithmeticTorchvision}}},
		"arithmetic: needs uint8":      {Input: Input{DType: raster.Float32}, Steps: []Op{Rescale{Scale: Const(2.0), Arithmetic: ArithmeticTorchvision}}},
		"does not weigh colours by al": {Input: Input{Channels: Const(4)}, Steps: []Op{Resize{Size: HW(2, 2), Arithmetic: ArithmeticPIL}}},
	} {
		_, err := New(c)
		assert.ErrorContains(t, err, want)
	}
}

// cellsOf cuts an array of one whole image of some size, as a Tile step would.
func cellsOf(a Array, size, cell raster.Size, planar bool) (cells []byte) {
	planes := 1
	if planar && len(a.Shape) == 4 {
		planes = a.Shape[1]
	}
	pixel := len(a.Data) / planes / size.H / size.W
	for top := 0; top < size.H; top += cell.H {
		for left := 0; left < size.W; left += cell.W {
			for i := range planes * cell.H {
				cells = append(cells, a.Data[((i/cell.H*size.H+top+i%cell.H)*size.W+left)*pixel:][:cell.W*pixel]...)
			}
		}
	}
	return cells
}

// Tiles and their thumbnail hold every layer as two pipelines of whole images do, whatever the row held before.
func TestTilesHoldEveryTarget(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(150) {
		var samples set
		for i := range uint64(4) {
			size := hw(20+r.IntN(40), 20+r.IntN(40))
			mask := noise(seed+i, size, 1)
			for k := range mask.Pix {
				mask.Pix[k] %= 3
			}
			samples = append(samples, Sample{
				Image: noise(seed+i, size, 3), Mask: mask, Instances: 2, Images: map[string]raster.Source{"twin": noise(i, size, 3), "depth": noise(i, size, 1)},
				Boxes: [][4]float32{{0, 0, 3, 3}, {5, 6, 18, 19}}, BoxLabels: []int32{int32(2 * i), int32(2*i + 1)}, Keypoints: [][3]float32{{1, 1, 2}, {9, 9, 2}},
			})
		}
		cell, grid := hw(pick(r, 5, 16, 70), pick(r, 5, 16, 70)), hw(1+r.IntN(2), 1+r.IntN(3))
		canvas, scale := hw(grid.H*cell.H, grid.W*cell.W), []Op{Rescale{Scale: Const(0.5), Offset: 1}}
		before := pick(r, nil, []Op{RandomCrop{Size: HW(15, 16)}, RandomFlip{}}, []Op{Rotate{Degrees: Const(30.0)}, randomColor(r)},
			[]Op{Mosaic{Size: HW(40, 50)}}, []Op{TrainingOnly{Steps: []Op{RandomResizedCrop{Size: HW(30, 30)}}}})
		after := pick(r, nil, scale, []Op{Normalize{Mean: []float64{0.5}, Std: []float64{0.2}, Arithmetic: ArithmeticTorchvision}})
		c := Config{Targets: Targets{
			Mask: &MaskTarget{DType: pick(r, raster.Uint8, raster.Uint16, raster.Int32)}, Boxes: &BoxTarget{Max: 4, Normalized: r.IntN(2) == 0}, Keypoints: &KeypointTarget{Count: 1},
			Images: []ImageTarget{{Name: "twin", Scale: true, Color: true}, {Name: "depth", Channels: Const(1), DType: pick(r, raster.Uint8, raster.Float32)}},
		}}
		c.Output = pick(r, Output{}, Output{DType: raster.Float16, BGR: true}, Output{DType: raster.Int8, Quantize: &Quantize{Scale: 1, ZeroPoint: -7}})
		c.Output.Layout = pick(r, NHWC, NCHW)
		key, how := rng.Key{Seed: int64(seed)}, pick(r, "", ArithmeticPIL)
		whole := func(size raster.Size) *Batch {
			c.Steps = slices.Concat(before, []Op{Resize{Size: Const(size), Arithmetic: how}}, after)
			return run(t, c, samples.sample(0), key)
		}
		large, small := whole(canvas), whole(cell)
		if !slices.Equal(values[int32](large, "box_labels"), values[int32](small, "box_labels")) {
			continue // the small image has lost a box, but a thumbnail's ids are those of its tiles
		}

		tile := Tile{Size: Const(cell), Rule: TileByAspect, Grids: [][2]int{{grid.H, grid.W}}, Thumbnail: pick(r, ThumbnailFirst, ThumbnailLast), AlwaysThumbnail: true, Arithmetic: how}
		c.Steps, c.Output.Budgets = slices.Concat(before, []Op{tile}, after), []int{grid.H*grid.W + 2}
		pipe := must(New(c))
		b := must(pipe.NewBatch(1))
		for _, a := range b.Arrays() {
			copy(a.Data, bytes.Repeat([]byte{1}, len(a.Data)))
		}
		require.NoError(t, pipe.Apply(b.Row(0), samples.sample(0), key))
		for i, a := range large.Arrays() {
			got, want := b.Arrays()[slices.IndexFunc(b.Arrays(), func(own Array) bool { return own.Name == a.Name })].Data, a.Data
			if slices.Contains(pipe.CellArrays(), a.Name) {
				tiles, thumbnail := cellsOf(a, canvas, cell, c.Output.Layout == NCHW), small.Arrays()[i].Data
				if want = slices.Concat(tiles, thumbnail); tile.Thumbnail == ThumbnailFirst {
					want = slices.Concat(thumbnail, tiles)
				}
				padding := got[len(want):]
				require.Equal(t, bytes.Repeat(padding[:a.DType.Size()], len(padding)/a.DType.Size()), padding)
				require.NotEqual(t, byte(1), padding[0])
				got = got[:len(want)]
			}
			require.True(t, bytes.Equal(want, got), "seed %d, %s: %s", seed, a.Name, describe(c))
		}
	}
}
