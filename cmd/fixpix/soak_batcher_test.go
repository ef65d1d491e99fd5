//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/recipe"
)

const batcherRecipe = `version: 1
input: {limits: {max_pixels: 4000000}}
steps:
  - random_resized_crop: {size: [24, 20]}
  - random_flip
  - random_rotation: {factor: 0.1}
  - normalize: {mean: [0.5], std: [0.25]}
`

// soakBatcher has callers give up at random, and requires that the others get their own rows.
func soakBatcher(t *testing.T, files *mixer) {
	t.Helper()
	r, err := recipe.Parse("r.yaml", []byte(batcherRecipe))
	require.NoError(t, err)
	echo := infer.ModelFunc(func(_ context.Context, inputs []augment.Array) ([]augment.Array, error) { return inputs, nil })
	batcher, err := infer.NewBatcher(r, echo, infer.Options{Sizes: []int{1, 4}, Delay: time.Millisecond})
	require.NoError(t, err)
	var callers sync.WaitGroup
	for range 16 {
		request, patience := infer.Request{Encoded: files.whole(t)}, time.Duration(files.IntN(3000))*time.Microsecond
		if files.IntN(3) == 0 {
			request.Encoded = files.damage(request.Encoded)
		}
		want, refusal := batcher.Do(t.Context(), request)
		callers.Go(func() {
			for _, patience := range []time.Duration{patience / 9, patience, time.Hour, patience} {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				got, err := batcher.Do(ctx, request)
				cancel()
				if !errors.Is(err, context.DeadlineExceeded) && assert.Equal(t, refusal == nil, err == nil, err) && err == nil {
					assert.True(t, bytes.Equal(want.Outputs[0].Data, got.Outputs[0].Data), "a caller got another's row")
				}
			}
		})
	}
	callers.Wait()
	require.NoError(t, batcher.Close(t.Context()))
}
