package tflite_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/infer/tflite"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

func read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(tb, err)
	return data
}

func TestReadsWhatTheInterpreterDoes(t *testing.T) {
	type tensor struct {
		Name, Type string
		Shape      []int
		Quantize   *augment.Quantize
	}
	var files map[string][]tensor
	require.NoError(t, json.Unmarshal(read(t, "tensors.json"), &files))
	require.Len(t, files, 3)
	for name, want := range files {
		m, err := tflite.Load(filepath.Join("testdata", name))
		require.NoError(t, err)
		var got []tensor
		for _, x := range append(m.Inputs, m.Outputs...) {
			got = append(got, tensor{x.Name, x.DType.String(), x.Shape, x.Quantize})
		}
		assert.Equal(t, want, got)

		data := read(t, name)
		for n := range data {
			if cut, err := tflite.Parse(data[:n]); err == nil {
				require.Equal(t, m, cut, "cut to %d bytes", n)
			}
		}
	}
	_, err := tflite.Load("testdata/tensors.json")
	require.ErrorContains(t, err, "tensors.json: not a TensorFlow Lite model")
}

func TestMobileNets(t *testing.T) {
	corpus := os.Getenv("FIXPIX_CORPUS")
	if corpus == "" {
		t.Skip("FIXPIX_CORPUS is not set")
	}
	for name, side := range map[string]int{"mobilenet_v1_0.25_128_quant.tflite": 128, "mobilenet_v2_1.0_224_quant.tflite": 224} {
		m, err := tflite.Load(filepath.Join(corpus, "models", name))
		require.NoError(t, err)
		assert.Equal(t, []tflite.Tensor{{
			Spec:     augment.Spec{Name: "input", DType: raster.Uint8, Shape: []int{1, side, side, 3}},
			Quantize: &augment.Quantize{Scale: 1.0 / 128, ZeroPoint: 128},
		}}, m.Inputs)
		assert.Equal(t, []int{1, 1001}, m.Outputs[0].Shape)
	}
}

func TestFit(t *testing.T) {
	const sized, scaled = "resize: {size: [8, 6]}", "resize: {size: [8, 6]}, rescale: {scale: 1/255}"
	for _, c := range []struct{ model, steps, output, want string }{
		{"int8", scaled, "", "int8 nhwc &{0.0156862"},
		{"uint8", scaled, "", "uint8 nhwc &{0.0156862"},
		{"int8", scaled, "quantize: {scale: 0.015686, zero_point: -64}", "int8 nhwc &{0.015686 -64}"},
		{"uint8", sized, "", "uint8 nhwc <nil>"},
		{"planar", scaled, "", "float32 nchw <nil>"},
		{"int8", sized, "", "add rescale or normalize"},
		{"int8", scaled, "dtype: uint8", "type: the model takes int8, but output.dtype is uint8"},
		{"int8", scaled, "quantize: {scale: 0.0157, zero_point: -64}", "but output.quantize has 0.0157 and -64"},
		{"int8", scaled, "quantize: {scale: 0.015686, zero_point: 0}", "but output.quantize has 0.015686 and 0"},
		{"planar", scaled, "quantize: {scale: 1, zero_point: 0}", "the model's input has none"},
		{"planar", scaled, "layout: nhwc", "which is nchw, but output.layout is nhwc"},
		{"uint8", "resize: {size: [6, 8]}", "", "shape: the model takes [1 8 6 3], but the steps leave the size [6 8]"},
	} {
		m, err := tflite.Parse(read(t, c.model+".tflite"))
		require.NoError(t, err)
		r, err := recipe.Parse("r.yaml", fmt.Appendf(nil, "version: 1\nsteps: [%s]\noutput: {%s}", c.steps, c.output))
		require.NoError(t, err)
		before := r.Output
		if err := m.Fit(&r.Config); err != nil {
			require.ErrorContains(t, err, c.want)
			assert.Equal(t, before, r.Output)
		} else {
			assert.Contains(t, fmt.Sprintf("%v %v %v", r.Output.DType, r.Output.Layout, r.Output.Quantize), c.want)
		}
	}
}

// All branches share the output's quantisation, which would clip one that is scaled otherwise.
func TestFitTakesOneImage(t *testing.T) {
	m, err := tflite.Parse(read(t, "uint8.tflite"))
	require.NoError(t, err)
	sized, scaled := []augment.Op{augment.Resize{Size: augment.HW(8, 6)}}, []augment.Op{augment.Rescale{Scale: augment.Const(0.01)}}
	require.NoError(t, m.Fit(&augment.Config{Steps: sized, Branches: []augment.Branch{{Name: "a", Steps: scaled}}}))
	for _, branches := range [][]augment.Branch{{{Name: "a", Steps: scaled}, {Name: "b"}}, {{Name: "a", Count: augment.Const(2)}}} {
		require.ErrorContains(t, m.Fit(&augment.Config{Steps: sized, Branches: branches}), "takes one image")
	}
	buckets := []augment.Op{augment.Bucket{Sizes: []raster.Size{{H: 8, W: 6}, {H: 4, W: 4}}}}
	require.ErrorContains(t, m.Fit(&augment.Config{Steps: buckets}), "the recipe's bucket step has several")
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"int8.tflite", "uint8.tflite", "planar.tflite"} {
		f.Add(read(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := tflite.Parse(data)
		require.NotEqual(t, m == nil, err == nil)
		c := augment.Config{Steps: []augment.Op{augment.Resize{Size: augment.HW(8, 6)}, augment.Rescale{Scale: augment.Const(0.01)}}}
		if err == nil && m.Fit(&c) == nil {
			_, err := augment.New(c)
			require.NoError(t, err)
		}
	})
}

func ExampleModel_Fit() {
	model, err := tflite.Load("testdata/int8.tflite")
	if err != nil {
		panic(err)
	}
	config := augment.Config{Steps: []augment.Op{
		augment.Resize{Size: augment.HW(8, 6)},
		augment.Rescale{Scale: augment.Const(4.0 / 255), Offset: -1},
	}}
	if err := model.Fit(&config); err != nil {
		panic(err)
	}
	fmt.Printf("%v, scale %.4f, zero point %d\n", config.Output.DType, config.Output.Quantize.Scale, config.Output.Quantize.ZeroPoint)
	// Output: int8, scale 0.0157, zero point -64
}
