package camera_test

import (
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/camera"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A converted is a frame's pixels, all made beforehand.
type converted struct {
	*raster.Image
	orientation raster.Orientation
}

func (c converted) Info() (raster.Info, error) {
	info, err := c.Image.Info()
	info.Orientation, info.Alpha = c.orientation, info.Channels == 4
	return info, err
}

func randomResize(r *rand.Rand) augment.Op {
	method := pick(r, augment.MethodBilinear, augment.MethodBilinear, augment.MethodNearest, augment.MethodBicubic, augment.MethodLanczos3, augment.MethodArea)
	return augment.Resize{Size: augment.HW(1+r.IntN(50), 1+r.IntN(pick(r, 3, 90, 90))), Method: method, Antialias: augment.Const(pick(r, false, true))}
}

func randomStep(r *rand.Rand) augment.Op {
	size := augment.HW(1+r.IntN(50), 1+r.IntN(150))
	return pick[augment.Op](r,
		randomResize(r), augment.RandomResizedCrop{Size: size}, augment.Letterbox{Size: size}, augment.CenterCrop{Size: size},
		augment.Flip{}, augment.Flip{Mode: augment.FlipVertical}, augment.Rot90{K: augment.Const(r.IntN(4))},
		augment.Rotate{Degrees: augment.Const(17.0)}, augment.Invert{}, augment.Contrast{Factor: augment.Const(1.3)},
	)
}

// prepare returns the function that takes a source through a pipeline, and the batch that it fills.
func prepare(t *testing.T, c augment.Config) (apply func(raster.Source) error, batch *augment.Batch) {
	t.Helper()
	pipe, err := augment.New(c)
	require.NoError(t, err)
	batch, err = pipe.NewBatch(1)
	require.NoError(t, err)
	return func(src raster.Source) error {
		return pipe.Apply(batch.Row(0), augment.Sample{Image: src}, rng.Key{Seed: 1})
	}, batch
}

func TestPipelinesGiveWhatTheyGiveOfTheWholeFrameConverted(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		for i := range property.Trials(600) {
			f, channels := randomFrame(r, pick(r, formats...), hw(1+r.IntN(60), 1+r.IntN(pick(r, 200, 200, 900)))), pick(r, 1, 3, 3, 4)
			f.Orientation = raster.Orientation{Transpose: r.IntN(4) == 0, FlipX: r.IntN(3) == 0, FlipY: r.IntN(3) == 0}
			var steps []augment.Op
			for range r.IntN(4) {
				steps = append(steps, randomStep(r))
			}
			steps = slices.Insert(steps, r.IntN(len(steps)+1), randomResize(r))
			apply, batch := prepare(t, augment.Config{
				Input: augment.Input{Channels: augment.Const(channels), DType: pick(r, raster.Uint8, raster.Uint8, raster.Float32)},
				Steps: steps, Output: augment.Output{Layout: pick(r, augment.NHWC, augment.NCHW)},
			})
			require.NoError(t, apply(f))
			got := slices.Clone(batch.Arrays()[0].Data)
			require.NoError(t, apply(converted{whole(t, f, channels), f.Orientation}))
			require.Equal(t, batch.Arrays()[0].Data, got, "chain %d from %v %v: %#v", i, f.Format, f.Size, steps)
		}
	})
}

// A watched is a frame that lists the rows read of it, and may fail at one.
type watched struct {
	*camera.Frame
	rows   []image.Rectangle
	failAt int
}

var errUnplugged = errors.New("unplugged")

func (w *watched) Read(*raster.Image, image.Point) error { return errors.New("a region was read") }

func (w *watched) ReadRow(dst []byte, channels int, at image.Point, upcoming int) error {
	w.rows = append(w.rows, hw(1, len(dst)/channels).Bounds().Add(at))
	if len(w.rows) == w.failAt {
		return errUnplugged
	}
	return w.Frame.ReadRow(dst, channels, at, upcoming)
}

func TestAResizeConvertsOnlyItsRowsAndEachOnce(t *testing.T) {
	f := randomFrame(rand.New(rand.NewPCG(5, 6)), camera.NV12, hw(40, 100))
	crop := augment.CropToBoundingBox{Top: augment.Const(7), Left: augment.Const(11), Size: augment.HW(30, 50)}
	for _, c := range []struct {
		steps []augment.Op
		rows  []int
	}{
		{[]augment.Op{crop, augment.Resize{Size: augment.HW(3, 50), Antialias: augment.Const(false)}}, []int{11, 12, 21, 22, 31, 32}},
		{[]augment.Op{crop, augment.Resize{Size: augment.HW(3, 50), Antialias: augment.Const(false)}, augment.Flip{Mode: augment.FlipVertical}}, []int{32, 31, 22, 21, 12, 11}},
		{[]augment.Op{crop, augment.Resize{Size: augment.HW(3, 50), Method: augment.MethodNearest}}, []int{12, 22, 32}},
		{[]augment.Op{crop, augment.CenterCrop{Size: augment.HW(2, 50)}, augment.Resize{Size: augment.HW(9, 50), Method: augment.MethodNearest}}, []int{21, 22}},
	} {
		var want []image.Rectangle
		for _, y := range c.rows {
			want = append(want, image.Rect(10, y, 62, y+1)) // in whole pairs
		}
		apply, _ := prepare(t, augment.Config{Steps: c.steps})
		failing, src := &watched{Frame: f, failAt: 1}, &watched{Frame: f}
		require.ErrorIs(t, apply(failing), errUnplugged)
		require.Len(t, failing.rows, 1)
		require.NoError(t, apply(src))
		require.Equal(t, want, src.rows)
	}
}

func TestAResizeWeighsBGRAByItsAlpha(t *testing.T) {
	redAndClearGreen, err := camera.Wrap([]byte{0, 0, 255, 255, 0, 255, 0, 0}, camera.BGRA, hw(1, 2))
	require.NoError(t, err)
	apply, batch := prepare(t, augment.Config{
		Input: augment.Input{Channels: augment.Const(4)}, Steps: []augment.Op{augment.Resize{Size: augment.HW(1, 1)}},
	})
	require.NoError(t, apply(&redAndClearGreen))
	require.Equal(t, []byte{255, 0, 0, 128}, batch.Images().Data)
}

func TestAWarmPipelineAllocatesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, channels := range []int{1, 3, 4} {
		for _, step := range []augment.Op{augment.Resize{Size: augment.HW(9, 9)}, augment.CenterCrop{Size: augment.HW(9, 99)}} {
			apply, _ := prepare(t, augment.Config{Input: augment.Input{Channels: augment.Const(channels)}, Steps: []augment.Op{step}})
			f, least := randomFrame(r, pick(r, formats...), hw(30, 200)), 1e9
			for range 20 { // the race detector makes pools drop some of what they are given
				var err error
				least = min(least, testing.AllocsPerRun(1, func() { err = apply(f) }))
				require.NoError(t, err)
			}
			require.Zero(t, least)
		}
	}
}
