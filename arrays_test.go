package fixpix_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// The pictures of seeds 0 and 9 come to grids of 7x9 and 10x15.
const patches = `
version: 2
steps:
  - resize_to_fit: {pixels: [100, 1000000], multiple: 10}
  - patchify: {size: 10}
output:
  arrays: [{name: pixel_values, from: image}, {name: grid, from: grid, dtype: int64}]
`

func parsed(t *testing.T, text string) *recipe.Recipe {
	t.Helper()
	r, err := recipe.Parse("", []byte(text))
	require.NoError(t, err)
	return r
}

func processor(t *testing.T, r *recipe.Recipe) *fixpix.Processor {
	t.Helper()
	p, err := fixpix.New(r)
	require.NoError(t, err)
	return p
}

func TestArraysAreJoinedAsTheRecipeSays(t *testing.T) {
	small, large := newPicture(t, 0), newPicture(t, 9)
	inputs := []fixpix.Input{fixpix.File(small.path), fixpix.Bytes(large.file)}
	var alone [2][]byte
	var tensor fixpix.Tensor[uint8]
	for i, p := 0, processor(t, parsed(t, patches)); i < len(inputs); i++ {
		require.NoError(t, p.Process(inputs[i], &tensor))
		require.Equal(t, []int{1, []int{63, 150}[i], 300}, tensor.Shape)
		alone[i] = slices.Clone(tensor.Data)
	}
	padded := func(n int) []byte {
		return slices.Concat(alone[0], make([]byte, (n-63)*300), alone[1], make([]byte, (n-150)*300))
	}
	for more, want := range map[string]augment.Array{
		"  join: largest":                     {Spec: augment.Spec{Shape: []int{2, 150, 300}}, Data: padded(150)},
		"  budgets: [100, 160, 200]":          {Spec: augment.Spec{Shape: []int{2, 160, 300}}, Data: padded(160)},
		"  budgets: [200]":                    {Spec: augment.Spec{Shape: []int{2, 200, 300}}, Data: padded(200)},
		"  join: concatenate":                 {Spec: augment.Spec{Shape: []int{213, 300}}, Data: slices.Concat(alone[:]...)},
		"  join: concatenate\n  nested: true": {Spec: augment.Spec{Shape: []int{1, 213, 300}}, Data: slices.Concat(alone[:]...)},
	} {
		arrays, err := processor(t, parsed(t, patches+more)).ArraysIn(inputs, func(s augment.Spec) []byte {
			n := s.DType.Size()
			for _, side := range s.Shape {
				n *= side
			}
			return slices.Repeat([]byte{7}, n)
		})
		require.NoError(t, err, more)
		require.Len(t, arrays, 2)
		want.Name, want.DType = "pixel_values", raster.Uint8
		assert.Equal(t, want, arrays[0], more)
		grid, err := augment.Elements[int64](arrays[1])
		require.NoError(t, err)
		assert.Equal(t, []int64{7, 9, 10, 15}, grid, more)
	}

	p := processor(t, parsed(t, patches))
	_, err := p.Arrays(inputs...)
	require.ErrorContains(t, err, "do not stack")
	_, err = p.Arrays(inputs[0], fixpix.Bytes([]byte("no image")))
	var fault *augment.SampleError
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, 1, fault.Index)
	require.ErrorContains(t, err, "sample 1")
	spec, err := p.Spec("pixel_values")
	require.NoError(t, err)
	assert.Equal(t, []int{1, -1, 300}, spec.Shape)
}

func TestMeasureNeedsOnlyAHeader(t *testing.T) {
	r, header := parsed(t, patches), fixpix.Bytes(newPicture(t, 9).file[:640])
	e, err := processor(t, r).Measure(header)
	require.NoError(t, err)
	assert.Equal(t, augment.Extent{Size: raster.Size{H: 100, W: 150}, Grid: raster.Size{H: 10, W: 15}, Cells: 150, Tokens: 150}, e)

	require.NoError(t, r.SetBudget(16, 64))
	p := processor(t, r)
	e, err = p.Measure(header)
	require.NoError(t, err)
	assert.Equal(t, raster.Size{H: 6, W: 10}, e.Grid, "the image is made to fit the budget")
	require.Error(t, p.Process(header, new(fixpix.Tensor[uint8])))
}

func TestOnlyATensorThatVariesIsResized(t *testing.T) {
	p, in := processor(t, parsed(t, patches)), fixpix.Bytes(newPicture(t, 0).file)
	pixels, grid := fixpix.Tensor[uint8]{Data: make([]uint8, 3)}, fixpix.Tensor[int64]{Name: "grid", Data: make([]int64, 1)}
	require.ErrorContains(t, p.Process(in, &pixels, &grid), "has 2 elements, but the tensor's Data has 1")
	grid.Data = make([]int64, 2)
	require.NoError(t, p.Process(in, &pixels, &grid))
	assert.Len(t, pixels.Data, 63*300)
	assert.Equal(t, []int64{7, 9}, grid.Data)
}
