package infer_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

func spec(name string, dtype raster.DType, shape ...int) augment.Spec {
	return augment.Spec{Name: name, DType: dtype, Shape: shape}
}

func taking(inputs ...augment.Spec) infer.Model {
	return described{echo, infer.Signature{Inputs: inputs}}
}

func TestRefusals(t *testing.T) {
	fits := spec("x", raster.Uint8, 4, side, side, 3)
	for want, c := range map[string]struct {
		model infer.Model
		opts  infer.Options
	}{
		"type: the model takes float32, but the recipe's image is uint8": {model: taking(spec("x", raster.Float32, -1, side, side, 3))},
		"layout (set output.layout to nchw)":                             {model: taking(spec("x", raster.Uint8, -1, 3, -1, -1))},
		"shape: the model takes [-1 224 224 3]":                          {model: taking(spec("x", raster.Uint8, -1, 224, 224, 3))},
		"shape: the model takes [-1 784]":                                {model: taking(spec("x", raster.Uint8, -1, 784))},
		"takes only 4, not [4 8]":                                        {taking(fits), infer.Options{Sizes: []int{8, 4}}},
		"takes only 4, not any up to 4":                                  {taking(fits), infer.Options{MaxSize: 4}},
		"not that of the other inputs":                                   {model: taking(fits, spec("valid", raster.Bool, 2))},
		`feeds each of the inputs ["x" "y"]`:                             {model: taking(fits, spec("y", raster.Bool, 4))},
		"imag":                                                           {taking(fits), infer.Options{Inputs: map[string]string{"x": "imag"}}},
		`input "z"`:                                                      {taking(fits), infer.Options{Inputs: map[string]string{"z": "image"}}},
		"no inputs":                                                      {model: taking()},
	} {
		_, err := infer.NewBatcher(small(), c.model, c.opts)
		require.ErrorIs(t, err, infer.ErrMismatch, want)
		require.ErrorContains(t, err, want)
	}
	planar := small()
	planar.Output.Layout = augment.NCHW
	_, err := infer.NewBatcher(planar, taking(fits), infer.Options{})
	require.ErrorContains(t, err, "set output.layout to nhwc")

	for _, opts := range []infer.Options{{Sizes: []int{0}}, {Sizes: []int{2}, MaxSize: 2}, {Delay: -1}, {Workers: 1 << 30}, {MaxSize: 1 << 30}} {
		_, err := infer.NewBatcher(small(), infer.ModelFunc(echo), opts)
		require.Error(t, err, "%+v", opts)
	}
}

func TestSeveralInputsAndOutputs(t *testing.T) {
	model := taking(spec("x", raster.Uint8, 4, side, side, 3), spec("valid", raster.Bool, 4), spec("class", raster.Int32))
	b := start(t, small(), model, infer.Options{Inputs: map[string]string{"class": "label"}})
	a := <-submit(t.Context(), b, infer.Request{Sample: augment.Sample{Image: plain(1), Label: augment.Const(7)}})
	requireOwn(t, 1, a)
	class, err := a.Output("class")
	require.NoError(t, err)
	values, err := infer.Dequantize(class, nil)
	require.NoError(t, err)
	assert.Equal(t, []float32{7}, values)
	assert.EqualValues(t, 3, b.Stats().Padding)
	_, err = a.Output("classes")
	require.ErrorContains(t, err, `"class"`)
}

func TestModelWithoutABatchDimension(t *testing.T) {
	b := start(t, small(), taking(spec("x", raster.Uint8, side, side, 3)), infer.Options{Delay: never})
	a := <-submit(t.Context(), b, request(plain(1)))
	requireOwn(t, 1, a)
	assert.Equal(t, []int{side, side, 3}, a.Outputs[0].Shape)
}

func TestBadAnswers(t *testing.T) {
	for want, outputs := range map[string][]augment.Array{
		"no outputs":            nil,
		"for a batch of 1":      {{Spec: spec("y", raster.Uint8, 2, 2), Data: make([]byte, 4)}},
		"the shape []":          {{Spec: spec("y", raster.Uint8), Data: make([]byte, 1)}},
		"takes 2 bytes":         {{Spec: spec("y", raster.Uint8, 1, 2), Data: make([]byte, 3)}},
		"impossible shape":      {{Spec: spec("y", raster.Uint8, 1, -2)}},
		`lacks the output "y"`:  {{Spec: spec("z", raster.Uint8, 1, 2), Data: make([]byte, 2)}},
		"it has y int8 [1 2]":   {{Spec: spec("y", raster.Int8, 1, 2), Data: make([]byte, 2)}},
		"it has y uint8 [1 30]": {{Spec: spec("y", raster.Uint8, 1, 30), Data: make([]byte, 30)}},
	} {
		model := described{
			func(context.Context, []augment.Array) ([]augment.Array, error) { return outputs, nil },
			infer.Signature{Inputs: []augment.Spec{{Name: "x"}}, Outputs: []augment.Spec{spec("y", raster.Uint8, -1, 2)}},
		}
		_, err := start(t, small(), model, infer.Options{MaxSize: 1}).Do(t.Context(), request(plain(1)))
		require.ErrorIs(t, err, infer.ErrBadAnswer, want)
		require.ErrorContains(t, err, want)
	}
	panics := infer.ModelFunc(func(context.Context, []augment.Array) ([]augment.Array, error) { panic("boom") })
	_, err := start(t, small(), panics, infer.Options{}).Do(t.Context(), request(plain(1)))
	require.EqualError(t, err, "the model panicked: boom")
}

// branched has a branch of the usual side, and then one of half of it.
func branched() *recipe.Recipe {
	r := small()
	r.Branches = []augment.Branch{{Name: "high"}, {Name: "low", Steps: []augment.Op{augment.Resize{Size: augment.HW(side/2, side/2)}}}}
	return r
}

func TestAResultMapsBackFromTheBranchThatWasFed(t *testing.T) {
	lone := branched()
	lone.Branches = lone.Branches[1:]
	for name, c := range map[string]struct {
		recipe *recipe.Recipe
		model  infer.Model
		inputs map[string]string
	}{
		"chosen":          {branched(), infer.ModelFunc(echo), map[string]string{"x": "low"}},
		"a target":        {branched(), infer.ModelFunc(echo), map[string]string{"x": "low_transform"}},
		"by name":         {branched(), taking(spec("low", raster.Uint8, -1, side/2, side/2, 3)), nil},
		"the only branch": {lone, taking(spec("x", raster.Uint8, -1, side/2, side/2, 3)), nil},
		"unbatched":       {lone, taking(spec("x", raster.Uint8, side/2, side/2, 3)), nil},
	} {
		a := <-submit(t.Context(), start(t, c.recipe, c.model, infer.Options{Inputs: c.inputs}), request(plain(1)))
		require.NoError(t, a.err, name)
		assert.Equal(t, raster.Size{H: side / 2, W: side / 2}, a.InputSize, name)
		assert.Equal(t, augment.Rect{Bottom: 8, Right: 16}, a.Transform.Rect(augment.Rect{Bottom: side / 2, Right: side / 2}), name)
	}
}

func TestNoBranchIsGuessed(t *testing.T) {
	x := taking(spec("x", raster.Uint8, -1, 3, -1, -1))
	_, err := infer.NewBatcher(branched(), x, infer.Options{})
	require.ErrorContains(t, err, "say which of the arrays [high ")
	_, err = infer.NewBatcher(branched(), x, infer.Options{Inputs: map[string]string{"x": "low"}})
	require.ErrorContains(t, err, "set output.layout to nchw")

	a := <-submit(t.Context(), start(t, branched(), infer.ModelFunc(echo), infer.Options{}), request(plain(1)))
	require.NoError(t, a.err)
	assert.Equal(t, []augment.Spec{spec("high", raster.Uint8, side, side, 3), spec("low", raster.Uint8, side/2, side/2, 3)},
		[]augment.Spec{a.Outputs[0].Spec, a.Outputs[1].Spec})
}

func TestARecordWithTextIsARequest(t *testing.T) {
	r := small()
	r.Output.Names, r.Targets.Extras = true, []augment.Extra{{Name: "question", DType: raster.Text, MaxBytes: 5}}
	b := start(t, r, infer.ModelFunc(echo), infer.Options{Inputs: map[string]string{"a": "image", "b": "question", "c": "name"}})
	a := <-submit(t.Context(), b, infer.Request{Sample: augment.Sample{Encoded: encoded(t, 1), Name: "cat", Extras: map[string]any{"question": "who"}}})
	requireOwn(t, 1, a)
	assert.Equal(t, "who\x00\x00", string(a.Outputs[1].Data))
	assert.Equal(t, "cat\x00", string(a.Outputs[2].Data[:4]))
}

func TestABatcherTakesOneBucket(t *testing.T) {
	sizes := []raster.Size{{H: 4, W: 4}, {H: 2, W: 8}}
	_, err := infer.NewBatcher(recipe.New(augment.Bucket{Sizes: sizes}), infer.ModelFunc(echo), infer.Options{})
	require.ErrorContains(t, err, "the recipe's bucket step has several")
	start(t, recipe.New(augment.Bucket{Sizes: sizes[:1]}), infer.ModelFunc(echo), infer.Options{})
}
