package augment_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// anySource returns a maker of sources of one picture: deep, translucent, turned or a JPEG.
func anySource(r *rand.Rand, size raster.Size) func() raster.Source {
	shallow, deep, gray := image.NewNRGBA(size.Bounds()), image.NewNRGBA64(size.Bounds()), image.NewGray16(size.Bounds())
	shallow.Pix, deep.Pix, gray.Pix = translucent(r, size, 4, 0).Pix, noise(r.Uint64(), size, 8).Pix, noise(r.Uint64(), size, 2).Pix
	m := pick[image.Image](r, shallow, deep, gray)
	var photo bytes.Buffer
	must(0, jpeg.Encode(&photo, shallow, nil))
	file, o := pick(r, pngFile(m), pngFile(m), photo.Bytes()), orientationNumber(r.IntN(8))
	return pick(r,
		func() raster.Source { return opened(file) },
		func() raster.Source { return opened(file) },
		func() raster.Source { return raster.FromImage(m) },
		func() raster.Source {
			return &stored{pixels: noise(1, o.Apply(size), 3), orientation: o, reductions: 8}
		})
}

// anyBranches returns a config whose branches draw nothing, and samples for it.
func anyBranches(r *rand.Rand) (Config, set) {
	size, half := hw(40, 48), hw(40, 24)
	c := Config{
		Input:   Input{Channels: Const(pick(r, 1, 2, 3, 4, 4)), DType: pick(r, raster.Uint8, raster.Float32)},
		Targets: Targets{Images: []ImageTarget{pick(r, ImageTarget{Color: true}, ImageTarget{Scale: true}, ImageTarget{Channels: Const(1), DType: raster.Float32})}},
		Output:  Output{Layout: pick(r, NHWC, NCHW), DType: pick(r, 0, raster.Float16)},
	}
	c.Targets.Images[0].Name = "other"
	shifts := Func{Name: "shifts", Run: func(dst, src *raster.Image, _ *rng.Stream, _ Args) error {
		copy(dst.Pix, src.Pix[src.Stride:])
		return nil
	}}
	step := func() Op {
		return pick[Op](r, randomGeometry(r, half, "", ""), randomGeometry(r, half, "", ""), randomColor(r), shifts)
	}
	if r.IntN(3) == 0 {
		c.Steps = []Op{SplitPair{Image: pick(r, HalfLeft, HalfRight), Target: "other"}}
	}
	c.Steps = append(c.Steps, pick(r, nil, []Op{RandomFlip{}}, []Op{step()}, []Op{RandomApply{Steps: []Op{randomColor(r)}}}, []Op{Rescale{Scale: Const(0.5)}},
		[]Op{RandomCrop{Size: Const(half), Padding: 4}}, []Op{Mosaic{Size: Const(size)}}, []Op{Resize{Size: Const(size)}, pick[Op](r, MixUp{}, CutMix{})})...)
	if r.IntN(2) == 0 {
		c.Targets.Mask, c.Targets.Boxes = &MaskTarget{DType: pick(r, raster.Uint8, raster.Uint16)}, &BoxTarget{Max: 2}
	}
	for _, name := range []string{"a", "b", "c"} {
		steps := []Op{step(), pick[Op](r, fixedSize(1+r.IntN(20)), CenterCrop{Size: HW(9, 50)}), Rescale{Scale: Const(0.25)}}
		c.Branches = append(c.Branches, Branch{Name: name, Steps: steps[:2+r.IntN(2)]})
	}
	data := make(set, 3)
	for i := range data {
		source, mask := anySource(r, size), noise(uint64(i), size, 1)
		for k := range mask.Pix {
			mask.Pix[k] %= 4
		}
		data[i] = Sample{
			Image: source(), Images: map[string]raster.Source{"other": source()}, Mask: mask,
			Instances: 3, Boxes: [][4]float32{{0, 0, 9, 9}, {20, 5, 48, 30}, {10, 20, 30, 40}},
		}
	}
	return c, data
}

func TestBranchesAndViewsChangeNoByteOfAnySource(t *testing.T) {
	trials, compared := property.Trials(200), 0
	for seed := range uint64(trials) {
		r := rand.New(rand.NewPCG(seed, 7))
		c, data := anyBranches(r)
		c.Input.Reduce = seed%4 == 0
		pipe, err := New(c)
		if err != nil {
			continue
		}
		keys, errs := []rng.Key{{Epoch: int(seed)}, {Epoch: int(seed), View: 1}}, make([]error, 2)
		got, apart := must(pipe.NewBatch(2)), must(pipe.NewBatch(2))
		pipe.ApplyViews([]Row{got.Row(0), got.Row(1)}, data.sample(0), keys, errs)
		for i, key := range keys {
			require.Equal(t, pipe.Apply(apart.Row(i), data.sample(0), key), errs[i], seed)
		}
		require.Equal(t, apart.Arrays(), got.Arrays(), seed)
		if errs[0] != nil || c.Input.Reduce { // branches share one reduction
			continue
		}
		compared++
		for _, b := range c.Branches {
			alone := c
			alone.Steps, alone.Branches = slices.Concat(c.Steps, b.Steps), nil
			for _, want := range run(t, alone, data.sample(0), keys[0]).Arrays() {
				name := b.Name + "_" + want.Name
				if want.Name == "image" {
					name = b.Name
				}
				array, err := got.Array(name)
				if err != nil {
					array = must(got.Array(want.Name))
				}
				require.True(t, bytes.Equal(want.Data, array.Data[:len(want.Data)]), "%d, %s: %s", seed, name, describe(alone))
			}
		}
	}
	require.Greater(t, compared, trials/3)
}
