package augment_test

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// counted is a source that must be decoded, and lists what was read of it.
type counted struct {
	stored
	reads   []image.Rectangle
	damaged image.Rectangle
}

func (c *counted) Read(dst *raster.Image, at image.Point) error { return c.ReadReduced(dst, at, 1) }

func (c *counted) ReadReduced(dst *raster.Image, at image.Point, factor int) error {
	c.reads = append(c.reads, dst.Bounds().Add(at))
	if c.damaged.Overlaps(dst.Bounds().Add(at)) {
		return errors.New("damaged")
	}
	if factor == 1 {
		return c.pixels.Read(dst, at)
	}
	return c.stored.ReadReduced(dst, at, factor)
}

func multiCrop(shared ...Op) Config {
	return Config{Steps: shared, Branches: []Branch{
		{Name: "global", Count: Const(2), Steps: []Op{RandomResizedCrop{Size: HW(24, 24)}}},
		{Name: "local", Count: Const(8), Steps: []Op{RandomResizedCrop{Size: HW(8, 8)}, RandomFlip{}}},
	}}
}

func TestBranchesNameTheirArrays(t *testing.T) {
	c := multiCrop()
	c.Branches[0].Count = Arg[int]{}
	c.Targets = Targets{Mask: &MaskTarget{}, Boxes: &BoxTarget{Max: 3, Extras: []Extra{{Name: "area"}}}, Extras: []Extra{{Name: "id"}}}
	var specs []string
	for _, spec := range must(New(c)).Specs(5) {
		specs = append(specs, spec.String())
	}
	require.Subset(t, specs, []string{
		"global uint8 [5 24 24 3]", "global_transform float32 [5 3 3]", "global_mask uint8 [5 24 24]", "global_area float32 [5 3]",
		"local uint8 [5 8 8 8 3]", "local_transform float32 [5 8 3 3]", "local_boxes float32 [5 8 3 4]", "local_boxes_lost int32 [5 8]",
		"label int32 [5]", "id float32 [5]",
	})
	require.Len(t, specs, 4+1+2*8)
}

// The shared steps draw, and the branches' own do not, so each branch has an equal that is a plain pipeline.
func TestABranchEqualsAPipelineOfItsSteps(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for i := range 200 {
		data := stripes(4, 6)
		for k := range data {
			data[k].Image = &counted{stored: stored{pixels: noise(uint64(k), hw(20, 36), 3)}}
			data[k].Images = map[string]raster.Source{"depth": noise(9, hw(20, 36), 1)}
			data[k].Keypoints = slices.Repeat([][3]float32{{9, 9, 2}, {20, 12, 1}}, 6)
		}
		c := Config{
			Steps: pick(r, nil, []Op{RandomCrop{Size: HW(18, 30), Padding: 3}, RandomFlip{}}, []Op{RandomRotation{Factor: Const(0.1)}, randomColor(r)},
				[]Op{Mosaic{Size: HW(30, 40)}}, []Op{Mosaic{Size: HW(30, 40)}, Rescale{Scale: Const(0.5)}}),
			Targets: Targets{
				Mask: &MaskTarget{DType: pick(r, raster.Uint8, raster.Int32)}, Boxes: &BoxTarget{Max: 4, MinVisibility: 0.3},
				Keypoints: &KeypointTarget{Count: 2, FlipPairs: [][2]int{{0, 1}}}, Images: []ImageTarget{{Name: "depth", Channels: Const(1), DType: raster.Float32}},
			},
			Output: Output{Layout: pick(r, NHWC, NCHW)},
		}
		for _, name := range []string{"a", "b", "c"} {
			last := pick[Op](r, Resize{Size: HW(1+r.IntN(20), 1+r.IntN(20))}, CenterCrop{Size: HW(1+r.IntN(40), 1+r.IntN(40))})
			c.Branches = append(c.Branches, Branch{Name: name, Steps: []Op{pick[Op](r, Flip{}, Rot90{}, Rotate{Degrees: Const(20.0)}), last}})
		}
		key := rng.Key{Epoch: i, Index: 1}
		got := run(t, c, data.sample(1), key)
		for _, b := range c.Branches {
			alone := c
			alone.Steps, alone.Branches = slices.Concat(c.Steps, b.Steps), nil
			want := run(t, alone, data.sample(1), key)
			require.Equal(t, want.Images().Data, must(got.Array(b.Name)).Data, "%d: %#v", i, alone.Steps)
			require.Equal(t, want.Row(0).Transform(), got.Row(0).BranchPlacement(b.Name, 0).Transform)
			for _, name := range []string{"mask", "depth", "boxes", "box_labels", "box_valid", "boxes_lost", "keypoints"} {
				require.Equal(t, must(want.Array(name)).Data, must(got.Array(b.Name+"_"+name)).Data, "%d, %s: %#v", i, name, alone.Steps)
			}
		}
	}
}

func TestEachOutputHasDrawsOfItsOwn(t *testing.T) {
	sample, c := Sample{Image: noise(1, hw(200, 300), 3)}, multiCrop(RandomFlip{})
	batch, seen := run(t, c, sample, rng.Key{}), map[Rect]bool{}
	for i := range 8 {
		seen[batch.Row(0).BranchPlacement("local", i).Transform.Rect(Rect{Bottom: 8, Right: 8})] = true
	}
	require.Len(t, seen, 8)
	require.Zero(t, batch.Row(0).BranchPlacement("local", 8).Transform)

	var outputs []string
	for _, draw := range must(must(New(c)).Explain(sample, rng.Key{})).Draws[:4] {
		outputs = append(outputs, draw.Output)
	}
	require.Equal(t, []string{"", "global[0]", "global[1]", "local[0]"}, outputs)

	c.Branches = c.Branches[1:]
	require.Equal(t, values[uint8](batch, "local"), values[uint8](run(t, c, sample, rng.Key{}), "local"), "another branch moved its draws")
}

func TestForOutputPicksOneOfACount(t *testing.T) {
	c := gray(Targets{})
	c.Branches = []Branch{{Name: "a", Count: Const(3), Steps: []Op{fixedSize(1), ForOutput{Index: 1, Steps: []Op{Brightness{Delta: Var[float64]("d")}}}}}}
	require.Equal(t, []uint8{10, 15, 10}, values[uint8](run(t, c, Sample{Image: flat(hw(4, 4), 10), Args: Args{}.WithNumber("d", 5)}, rng.Key{}), "a"))
	require.ErrorContains(t, tryRun(c, Sample{Image: flat(hw(4, 4), 10)}), `lacks the run-time argument "d"`)
}

func fixedSize(side int) Op { return Resize{Size: HW(side, side)} }

func TestBranchesReadTheSourceOnce(t *testing.T) {
	for _, shared := range [][]Op{nil, {RandomFlip{}}, {RandomRotation{Factor: Const(0.1)}}} {
		for _, reduce := range []bool{false, true} {
			for n := range 8 {
				src, c := &counted{stored: stored{pixels: noise(1, hw(400, 320), 3), orientation: orientationNumber(n), reductions: 8}}, multiCrop(shared...)
				c.Input.Reduce = reduce
				got := run(t, c, Sample{Image: src}, rng.Key{Epoch: n})
				require.Len(t, src.reads, 1)
				if !reduce {
					raw := apply(t, src.pixels, upright(src.orientation)...)
					require.Equal(t, run(t, c, Sample{Image: raw}, rng.Key{Epoch: n}).Arrays(), got.Arrays())
				}
			}
		}
	}
}

func TestViewsShareAReadAndChangeNoResult(t *testing.T) {
	keys := []rng.Key{{Index: 1}, {Index: 1, View: 1}, {Index: 1, View: 2}, {Index: 1, View: 3}}
	for _, c := range []Config{{Steps: []Op{RandomCrop{Size: HW(16, 16)}}}, {Steps: []Op{RandomResizedCrop{Size: HW(9, 9)}}}, multiCrop()} {
		c.Views = Const(4)
		pipe := must(New(c))
		for _, damaged := range []image.Rectangle{{}, image.Rect(0, 0, 30, 30)} {
			src := &counted{stored: stored{pixels: noise(1, hw(64, 64), 3)}, damaged: damaged}
			want, got, errs := must(pipe.NewBatch(4)), must(pipe.NewBatch(4)), make([]error, 4)
			pipe.ApplyViews([]Row{got.Row(0), got.Row(1), got.Row(2), got.Row(3)}, Sample{Image: src}, keys, errs)
			if damaged.Empty() {
				require.Len(t, src.reads, 1)
			}
			for i, key := range keys {
				require.Equal(t, pipe.Apply(want.Row(i), Sample{Image: src}, key), errs[i])
			}
			require.Equal(t, want.Arrays(), got.Arrays())
		}
	}
}

func TestWarmBranchesAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	for _, shared := range [][]Op{nil, {RandomRotation{Factor: Const(0.1)}}} {
		c := multiCrop(shared...)
		c.Targets = Targets{Boxes: &BoxTarget{Max: 2}, Extras: []Extra{{Name: "caption", DType: raster.Text, MaxBytes: 9}}}
		pipe := must(New(c))
		batch := must(pipe.NewBatch(1))
		sample := Sample{Image: struct{ raster.Source }{noise(1, hw(64, 64), 3)}, Boxes: [][4]float32{{0, 0, 9, 9}}, Extras: map[string]any{"caption": "a cat"}}
		require.Zero(t, testing.AllocsPerRun(50, func() { require.NoError(t, pipe.Apply(batch.Row(0), sample, rng.Key{})) }))
	}
}

func TestFaultyBranchesAreRefused(t *testing.T) {
	one := []Op{fixedSize(4)}
	for want, branches := range map[string][]Branch{
		`branches.label: another array is named "label"`:      {{Name: "label", Steps: one}},
		`branches.a: another array is named "a"`:              {{Name: "a", Steps: one}, {Name: "a", Steps: one}},
		`branches.x: another array is named "x_transform"`:    {{Name: "x_transform", Steps: one}, {Name: "x", Steps: one}},
		"split_pair: cannot be in a branch":                   {{Name: "a", Steps: []Op{SplitPair{}}}},
		"branches.b: a row takes":                             {{Name: "a", Steps: one}, {Name: "b", Count: Const(64), Steps: []Op{fixedSize(10000)}}},
		"branches.a b: must be 1 to 64 letters":               {{Name: "a b", Steps: one}},
		"branches.a.count: must be between 1 and 64, not 0":   {{Name: "a", Count: Const(0), Steps: one}},
		"branches.b.steps: no step fixes the size":            {{Name: "a", Steps: one}, {Name: "b"}},
		"branches.a.steps[1].mix_up: cannot be in a branch":   {{Name: "a", Steps: []Op{fixedSize(4), MixUp{}}}},
		"for_output: must be in a branch that has a count":    {{Name: "a", Steps: []Op{ForOutput{Steps: one}}}},
		"for_output.index: must be between 0 and 1, not 2":    {{Name: "a", Count: Const(2), Steps: []Op{ForOutput{Index: 2, Steps: one}}}},
		"branches.a: its outputs differ in size or channels":  {{Name: "a", Count: Const(2), Steps: []Op{fixedSize(8), ForOutput{Index: 1, Steps: one}}}},
		"branches.a.steps[1].eval_only.steps[0].resize.size:": {{Name: "a", Steps: []Op{fixedSize(4), EvalOnly{Steps: []Op{fixedSize(0)}}}}},
	} {
		_, err := New(Config{Branches: branches})
		require.ErrorContains(t, err, want)
	}
}

func TestBranchesLetNoTwoFieldsShareAName(t *testing.T) {
	for _, targets := range []Targets{
		{Extras: []Extra{{Name: "x"}}, Boxes: &BoxTarget{Max: 1, Extras: []Extra{{Name: "x"}}}},
		{Extras: []Extra{{Name: "x"}}, Images: []ImageTarget{{Name: "x"}}},
	} {
		c := multiCrop()
		c.Targets = targets
		_, err := New(c)
		require.EqualError(t, err, `targets.extras[0].name: another array is named "x"`)
	}
}

// These extras take 2^64 bytes a row, which an int64 would count as none.
func TestARowsBytesDoNotOverflow(t *testing.T) {
	c := Config{Targets: Targets{Boxes: &BoxTarget{Max: 1 << 16}}}
	for i := range 512 {
		c.Targets.Boxes.Extras = append(c.Targets.Boxes.Extras, Extra{Name: fmt.Sprint("e", i), DType: raster.Int64, Shape: []int{1 << 24}})
	}
	for i := range 64 {
		c.Branches = append(c.Branches, Branch{Name: fmt.Sprint("b", i), Count: Const(64), Steps: []Op{fixedSize(1)}})
	}
	_, err := New(c)
	require.ErrorContains(t, err, "targets.boxes.extras[0]: a row takes")
}
