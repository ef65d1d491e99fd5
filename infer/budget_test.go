package infer_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

func TestABatchTakesTheSmallestBudgetThatHoldsIt(t *testing.T) {
	r := recipe.New(augment.Patchify{Size: augment.Const(1)})
	r.Output.Budgets = []int{2, 4, 8}
	r.Output.Arrays = []augment.OutputArray{{Name: "pixel_values", From: augment.FromImage}, {Name: "real", From: augment.FromValid}}
	var sent []augment.Array
	model := borrower{func(ctx context.Context, inputs []augment.Array) ([]augment.Array, error) {
		sent = []augment.Array{inputs[0], inputs[1]}
		sent[0].Data = slices.Clone(inputs[0].Data)
		return echo(ctx, inputs)
	}}
	b, err := infer.NewBatcher(r, model, infer.Options{Sizes: []int{2}, Delay: never})
	require.NoError(t, err)

	for _, c := range []struct{ first, second, budget int }{{1, 3, 4}, {7, 2, 8}, {2, 1, 2}, {4, 4, 4}} {
		var both sync.WaitGroup
		for _, n := range []int{c.first, c.second} {
			both.Go(func() {
				row, _ := raster.Wrap(slices.Repeat(colour(n), n), raster.Size{H: 1, W: n}, 3)
				result, err := b.Do(t.Context(), request(row))
				if assert.NoError(t, err) {
					assert.Equal(t, slices.Concat(row.Pix, make([]byte, 3*(c.budget-n))), result.Outputs[0].Data)
					assert.Equal(t, slices.Concat(slices.Repeat([]byte{1}, n), make([]byte, c.budget-n)), result.Outputs[1].Data)
				}
			})
		}
		both.Wait()
		assert.Equal(t, augment.Spec{Name: "pixel_values", DType: raster.Uint8, Shape: []int{2, c.budget, 3}}, sent[0].Spec)
		assert.Equal(t, []int{2, c.budget}, sent[1].Shape)
	}
	require.NoError(t, b.Close(t.Context()))
}

func TestABranchsPatchesAreBatched(t *testing.T) {
	r := recipe.New(augment.Resize{Size: augment.HW(2, 2)})
	r.Branches = []augment.Branch{{Name: "patches", Steps: []augment.Op{augment.Patchify{Size: augment.Const(1)}}}}
	signature := infer.Signature{Inputs: []augment.Spec{{Name: "patches", DType: raster.Uint8, Shape: []int{infer.Free, 4, 3}}}}
	b, err := infer.NewBatcher(r, described{infer.ModelFunc(echo), signature}, infer.Options{})
	require.NoError(t, err)
	require.NoError(t, b.Close(t.Context()))
}
