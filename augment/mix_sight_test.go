package augment_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// copyAll looks at every pixel, so the steps before it must make them all.
var copyAll = Func{Name: "copy", Run: func(dst, src *raster.Image, _ *rng.Stream, _ Args) error {
	copy(dst.Pix, src.Pix)
	return nil
}}

func TestAMixThatMakesOnlyWhatIsSeenChangesNoValue(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for i := range property.Trials(400) {
		data, channels := make(set, 5), pick(r, 1, 3, 3, 4)
		for k := range data {
			m := noise(r.Uint64(), hw(1+r.IntN(50), 1+r.IntN(50)), channels)
			data[k] = Sample{Image: m, Mask: noise(1, m.Size, 1), Boxes: [][4]float32{{0, 0, float32(m.W), float32(m.H)}}}
		}
		c := Config{Input: Input{Channels: Const(channels)}, Targets: Targets{Boxes: &BoxTarget{Max: 16}, Mask: &MaskTarget{}}}
		size := hw(20+r.IntN(60), 20+r.IntN(60))
		mosaic := Mosaic{Size: Const(size), Value: []float64{114}}
		before := pick(r, []Op{mosaic}, []Op{Resize{Longer: Const(40)}, randomColor(r), mosaic}, []Op{mosaic, mosaic}, []Op{Resize{Size: Const(size)}, CutMix{}})
		if _, cuts := before[len(before)-1].(CutMix); cuts {
			c.Targets.Boxes = nil
		}
		var after []Op
		for range 1 + r.IntN(3) {
			step := randomGeometry(r, size, "", pick(r, "", FillConstant, FillConstant))
			if r.IntN(6) == 0 {
				step = randomColor(r)
			}
			after, size = append(after, step), apply(t, flat(size, 0), step).Size
		}
		after = append(after, CenterCrop{Size: HW(1+r.IntN(30), 1+r.IntN(30))})
		arrays := func(between ...Op) []Array {
			c.Steps = slices.Concat(before, between, after)
			return run(t, c, data.sample(0), rng.Key{Index: i}).Arrays()
		}
		got := arrays() // first, so that scratch does not hold the answer
		require.Equal(t, arrays(copyAll), got, "chain %d: %#v", i, c.Steps)
	}
}

func TestAMosaicReadsOnlyWhatAWarpKeeps(t *testing.T) {
	sources, data := make([]*stored, 2), make(set, 2)
	for i := range data {
		sources[i] = &stored{pixels: noise(1, hw(100, 100), 3)}
		data[i].Image = sources[i]
	}
	mosaic, crop := Mosaic{Size: HW(200, 200), Center: Between(0.5, 0.5)}, CenterCrop{Size: HW(40, 40)}
	run(t, Config{Steps: []Op{mosaic, Affine{Zoom: Const(2.0), Fill: FillConstant}, crop}}, data.sample(0), rng.Key{})
	require.Equal(t, image.Rect(88, 88, 100, 100), sources[0].read)
	require.Equal(t, image.Rect(0, 0, 12, 12), sources[1].read, "as the last partner")

	sources[0].read = image.Rectangle{}
	run(t, Config{Steps: []Op{mosaic, Affine{Shift: Const(Point{X: -50}), Fill: FillConstant}, crop}}, data.sample(0), rng.Key{})
	require.Empty(t, sources[0].read)
}
