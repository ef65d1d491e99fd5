package infer_test

import (
	"context"
	"errors"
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

func cropping() *recipe.Recipe {
	return recipe.New(augment.Crops{Max: augment.Const(20)}, augment.CropAt{Center: augment.Var[augment.Point]("at"), Size: augment.HW(1, 1)})
}

// cropsOf asks for each pixel of a row, whose colours are those of the ids from first on.
func cropsOf(first, n int) infer.Request {
	pixels, points := colour(0), []augment.Point{}
	for i := range n {
		pixels, points = append(pixels, colour(first+i)...), append(points, augment.Point{X: float64(1 + i)})
	}
	row, _ := raster.Wrap(pixels, raster.Size{H: 1, W: 1 + n}, 3)
	return infer.Request{Sample: augment.Sample{Image: row, Args: augment.Args{}.WithPoint("at", points...)}}
}

func assertCrops(t *testing.T, first, n int, result *infer.Result, err error) {
	t.Helper()
	require.NoError(t, err)
	assert.Len(t, result.Crops, n)
	for i, crop := range result.Crops {
		assert.Equal(t, colour(first+i), crop.Outputs[0].Data)
		assert.Equal(t, []int{1, 1, 3}, crop.Outputs[0].Shape)
		assert.Equal(t, augment.Point{X: float64(1 + i)}, crop.Transform.Point(augment.Point{}))
		assert.Equal(t, raster.Size{H: 1, W: 1 + n}, crop.SourceSize)
	}
}

func TestARequestsCropsAreTheRowsOfOneBatch(t *testing.T) {
	signature := infer.Signature{Inputs: []augment.Spec{{Name: "pixels", DType: raster.Uint8, Shape: []int{32, 1, 1, 3}}}}
	b := start(t, cropping(), described{infer.ModelFunc(echo), signature}, infer.Options{})
	for _, n := range []int{20, 0} {
		result, err := b.Do(t.Context(), cropsOf(100, n))
		assertCrops(t, 100, n, result, err)
		assert.Equal(t, infer.Stats{Batches: 1, Rows: 20, Padding: 12}, b.Stats())
	}
	_, err := b.Do(t.Context(), cropsOf(0, 21))
	require.ErrorAs(t, err, new(*augment.SampleError))
	require.EqualError(t, err, "the sample: steps[0].crops: there are 21 crops, but max is 20")
}

func TestCropsOfManyRequestsShareAndSpanBatches(t *testing.T) {
	for _, opts := range []infer.Options{{Sizes: []int{1, 8}}, {MaxSize: 7, InFlight: 1, Workers: 3}, {Sizes: []int{1}}} {
		b := start(t, cropping(), borrower{echo}, opts)
		var callers sync.WaitGroup
		results, errs := make([]*infer.Result, 21), make([]error, 21)
		for n := range results {
			callers.Go(func() { results[n], errs[n] = b.Do(t.Context(), cropsOf(100*n, n)) })
		}
		callers.Wait()
		for n, result := range results {
			assertCrops(t, 100*n, n, result, errs[n])
		}
		assert.EqualValues(t, 210, b.Stats().Rows)
	}
}

func TestOneFailedBatchFailsTheRequest(t *testing.T) {
	errBroken := errors.New("broken")
	model := infer.ModelFunc(func(ctx context.Context, inputs []augment.Array) ([]augment.Array, error) {
		if slices.Equal(inputs[0].Data[:3], colour(4)) {
			return nil, errBroken
		}
		return echo(ctx, inputs)
	})
	b := start(t, cropping(), model, infer.Options{MaxSize: 4})
	_, err := b.Do(t.Context(), cropsOf(0, 19))
	require.ErrorIs(t, err, errBroken)
	result, err := b.Do(t.Context(), cropsOf(50, 9))
	assertCrops(t, 50, 9, result, err)
}
