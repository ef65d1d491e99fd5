package recipe

import (
	"errors"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func TestABudgetReachesTheStepsWhereverTheyAre(t *testing.T) {
	fit := func(patches string) string {
		return "{resize_to_fit: {patches: " + patches + ", multiple: 4, snap: up}}"
	}
	const cut, budgets = "{patchify: {size: 4}}", "\noutput: {budgets: [50]}"
	for text, want := range map[string]string{
		"steps: [" + fit("9") + "," + fit("9") + "," + cut + "]": "steps: [" + fit("9") + "," + fit("50") + "," + cut + "]",

		"steps: [" + fit("99") + ", {training_only: {steps: [" + fit("99") + "]}}, {eval_only: {steps: [" + fit("99") + "]}}," + cut + "]": "steps: [" +
			fit("99") + ", {training_only: {steps: [" + fit("50") + "]}}, {eval_only: {steps: [" + fit("50") + "]}}," + cut + "]",

		"steps: [" + fit("99") + ", {one_of: {steps: [" + fit("9") + "," + fit("99") + "]}}," + cut + "]": "steps: [" +
			fit("99") + ", {one_of: {steps: [" + fit("9") + "," + fit("50") + "]}}," + cut + "]",

		"steps: [" + fit("99") + ", {random_apply: {steps: [" + fit("99") + "]}}," + cut + "]": "steps: [" +
			fit("50") + ", {random_apply: {steps: [" + fit("50") + "]}}," + cut + "]",

		"steps: [" + fit("99") + "]\nbranches: {a: {steps: [" + cut + "]}}": "steps: [" + fit("50") + "]\nbranches: {a: {steps: [" + cut + "]}}",
	} {
		r, err := Parse("", []byte("version: 2\n"+text))
		require.NoError(t, err)
		unchanged, before := *r, r.Fingerprint()
		require.NoError(t, r.SetBudget(50))
		fitted, err := Parse("", []byte("version: 2\n"+want+budgets))
		require.NoError(t, err)
		assert.Equal(t, fitted.Config, r.Config, text)
		assert.Equal(t, before, unchanged.Fingerprint(), "a copy of the recipe keeps its steps")
		_, err = r.Build()
		require.NoError(t, err)
	}

	r := New(&augment.Patchify{Size: augment.Const(4)})
	require.NoError(t, r.SetBudget(50))
	assert.Equal(t, []int{50}, r.Output.Budgets)
}

func TestABudgetKeepsTheNumbersOfGrids(t *testing.T) {
	r := New(augment.Tile{Size: augment.HW(4, 4), Rule: augment.TileByScale, MaxTiles: augment.Const(4)})
	r.Output.Arrays = []augment.OutputArray{{Name: "id", From: augment.FromGridID}}
	require.ErrorContains(t, r.SetBudget(2), "knows them by their numbers")
	require.NoError(t, r.SetBudget(2, 4))
}

func TestEveryImageFitsABudgetOfPixels(t *testing.T) {
	rule := augment.ResizeToFit{Pixels: augment.Const(augment.Range{Lo: 65536, Hi: 1 << 24}), Multiple: augment.Const(32)}
	r := New(rule, augment.Patchify{Size: augment.Const(16), Merge: augment.Const(2)})
	require.NoError(t, r.SetBudget(256))
	p, err := r.Build()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		size := raster.Size{H: 1 + random.IntN(1<<random.IntN(13)), W: 1 + random.IntN(1<<random.IntN(13))}
		e, err := p.Measure(augment.Sample{Image: sizeOnly(size)}, rng.Key{})
		require.NoError(t, err)
		require.LessOrEqual(t, e.Cells, 256, size)
		require.Greater(t, e.Cells, 256/4, size)
	}
}

type sizeOnly raster.Size

func (s sizeOnly) Info() (raster.Info, error) {
	return raster.Info{Size: raster.Size(s), Channels: 3, DType: raster.Uint8}, nil
}

func (sizeOnly) Read(*raster.Image, image.Point) error { return errors.ErrUnsupported }

func TestARecipeOfOneSizeNeedsNoBudget(t *testing.T) {
	r := New(augment.Resize{Size: augment.HW(8, 8)})
	require.NoError(t, r.SetBudget(1024))
	assert.False(t, r.Output.PadTo.IsSet())
}
