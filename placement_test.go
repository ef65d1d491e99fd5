package fixpix_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

func TestATensorLeadsBackToItsSource(t *testing.T) {
	pix := []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18}
	source, err := raster.Wrap(pix, raster.Size{H: 2, W: 3}, 3)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"letterbox": "steps: [{letterbox: {size: [10, 6], method: nearest}}]",
		"branch":    "branches: {a: {steps: [{center_crop: {size: [4, 4]}}]}, b: {steps: [flip, {center_crop: {size: [5, 7]}}]}}",
		"padded":    "steps: [{rot90: {k: 1}}]\noutput: {pad_to: [8, 9]}",
	} {
		r, err := recipe.Parse(name, []byte("version: 2\n"+text))
		require.NoError(t, err)
		p, err := fixpix.New(r)
		require.NoError(t, err)
		tensor, back := fixpix.Tensor[uint8]{Name: map[string]string{"branch": "b"}[name]}, augment.Array{}
		require.NoError(t, p.Process(fixpix.Source(source), &tensor))
		prediction := augment.Prediction{Array: augment.ArrayOf(tensor.Data, tensor.Shape...), Layout: augment.NHWC}
		require.NoError(t, tensor.ToSource(&back, prediction), name)
		require.Equal(t, pix, back.Data, name)
		require.Empty(t, tensor.Crops)
	}
}
