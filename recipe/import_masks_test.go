package recipe_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// silhouette returns a black image with a white rectangle off its centre, and a mask that is 1 there.
func silhouette(t *testing.T, size raster.Size) augment.Sample {
	t.Helper()
	pixels, ids := make([]uint8, 3*size.H*size.W), make([]uint8, size.H*size.W)
	for i := range ids {
		if y, x := i/size.W, i%size.W; y > size.H/5 && y < size.H*3/5 && x > size.W*2/5 && x < size.W*9/10 {
			ids[i] = 1
			copy(pixels[3*i:], []uint8{255, 255, 255})
		}
	}
	picture, err := raster.Wrap(pixels, size, 3)
	require.NoError(t, err)
	mask, err := raster.Wrap(ids, size, 1)
	require.NoError(t, err)
	return augment.Sample{Image: picture, Mask: mask}
}

// A mask changes none of a model's arrays, and is resized, cropped, padded and cut as the pixels are.
func TestAMaskFollowsAModelsSteps(t *testing.T) {
	for i, a := range answers(t) {
		if testing.Short() && i%10 != 0 {
			continue
		}
		s := silhouette(t, raster.Orientation{Transpose: i%2 == 0}.Apply(raster.Size{H: 150, W: 230}))
		apply := func(mask *augment.MaskTarget) *augment.Batch {
			r, err := recipe.Options{Backend: a.Backend}.Parse("config", a.Config)
			require.NoError(t, err)
			r.Targets.Mask, r.Output.Layout, r.Output.DType = mask, augment.NHWC, raster.Float32
			pipe, err := r.BuildVarying()
			require.NoError(t, err, "%s", a.Config)
			extent, err := pipe.Measure(s, rng.Key{})
			require.NoError(t, err, "%s", a.Config)
			pipe, err = pipe.Padded(extent)
			require.NoError(t, err, "%s", a.Config)
			batch, err := pipe.NewBatch(1)
			require.NoError(t, err)
			require.NoError(t, pipe.Apply(batch.Row(0), s, rng.Key{}), "%s", a.Config)
			return batch
		}
		masked := apply(new(augment.MaskTarget))
		for _, want := range apply(nil).Arrays() {
			got, err := masked.Array(want.Name)
			require.NoError(t, err)
			require.True(t, bytes.Equal(want.Data, got.Data), "%s of %s", want.Name, a.Config)
		}
		pixels, err := augment.Values[float32](masked, "image")
		require.NoError(t, err)
		ids, err := augment.Values[uint8](masked, "mask")
		require.NoError(t, err)
		require.Len(t, pixels, 3*len(ids), "%s", a.Config)
		var sums, counts [256]float32
		for i, id := range ids {
			sums[id], counts[id] = sums[id]+pixels[3*i], counts[id]+1
		}
		var astray float32
		for i, id := range ids {
			if white := pixels[3*i] > (sums[0]/counts[0]+sums[1]/counts[1])/2; id != 255 && white != (id == 1) {
				astray++
			}
		}
		require.Less(t, astray, counts[1]/20, "%s", a.Config)
	}
}
