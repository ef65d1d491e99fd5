package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/infer/tflite"
	"github.com/fixpix/fixpix/internal/testkit/servertest"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// withPixels moves to a folder with a recipe, r.yaml, and n pictures of one pixel: (i, 200, 0).
func withPixels(t *testing.T, n int) {
	t.Helper()
	t.Chdir(t.TempDir())
	put(t, "r.yaml", []byte(servertest.Recipe))
	for i := range n {
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, &image.RGBA{Pix: []byte{byte(i), 200, 0, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}))
		put(t, fmt.Sprintf("%03d.png", i), file.Bytes())
	}
}

func TestInferPrintsInOrder(t *testing.T) {
	withPixels(t, 150)
	put(t, "names.txt", []byte("\ufeffr & d\r\ngreen\r\ngreen\r\n\r\n"))
	var want strings.Builder
	for i := range 150 {
		fmt.Fprintf(&want, `{"file":"%03d.png","top":[{"class":1,"label":"green","score":200},{"class":0,"label":"r & d","score":%d}]}`+"\n", i, i)
	}
	s := servertest.Start(t, false, nil)
	for _, server := range []string{s.URL, s.GRPC() + " --batch 5", s.GRPC() + " --protocol tfserving --batch-sizes 2,64"} {
		assert.Equal(t, want.String(), succeeds(t, "infer r.yaml . --model m --top 2 --labels names.txt --server "+server))
	}
}

func TestInferWithAServerThatListsNoTensors(t *testing.T) {
	withPixels(t, 1)
	s := servertest.Start(t, false, nil)
	s.Unlisted.Store(true)
	for _, url := range []string{s.URL, s.GRPC()} {
		line := "infer r.yaml . --model m --top 1 --server " + url
		fails(t, line, "name its input, as in --input NAME=image")
		line += " --input pixels=image"
		for _, output := range []string{"", " --output last"} {
			assert.JSONEq(t, `{"file":"000.png","top":[{"class":1,"score":200}]}`, succeeds(t, line+output))
		}
		fails(t, line+" --output first", `lacks the output "first"`)
		fails(t, line+" --batch-sizes 0", "--batch-sizes: a batch size must be")
	}
}

func TestInferNeedsNoTargets(t *testing.T) {
	withPixels(t, 0)
	put(t, "photos/a.png", picture(t, 0, 4, 8))
	line := "infer r.yaml photos --model m --server " + servertest.Start(t, false, nil).URL
	const resize, split = "resize: {size: [32, 32]}", "split_pair: {target: other}, "
	for _, c := range [][2]string{
		{"boxes: {max: 3, extras: [{name: crowd}]}, keypoints: {count: 2}", ""},
		{"mask: {}, extras: [{name: weight}]", ""},
		{"images: [{name: depth}, {name: other}]", split},
	} {
		put(t, "r.yaml", []byte("version: 1\ntargets: {"+c[0]+"}\nsteps: ["+c[1]+resize+"]"))
		assert.Contains(t, succeeds(t, line), `"top"`)
	}
	put(t, "r.yaml", []byte(servertest.Recipe+"targets: {extras: [{name: weight}]}"))
	put(t, "list.csv", []byte("image,kg\nphotos/a.png,0.5\n"))
	assert.Contains(t, succeeds(t, strings.Replace(line, "photos", "list.csv --field weight=kg", 1)), `"top"`)
}

func TestInferReadsTheTargetsThatFeedTheModel(t *testing.T) {
	r, err := recipe.Parse("r", []byte(`{version: 1, steps: [resize: {size: [2, 2]}], targets: {mask: {}, boxes: {max: 3},
		images: [{name: depth}, {name: heat}], extras: [{name: age}, {name: weight}]}}`))
	require.NoError(t, err)
	run, read := forInference(*r, fedArrays([]augment.Spec{{Name: "mask"}}, nil))
	assert.Equal(t, augment.Targets{Extras: []augment.Extra{}}, read.Targets)
	assert.Equal(t, 3, run.Targets.Boxes.Max)

	_, read = forInference(*r, fedArrays([]augment.Spec{{Name: "x"}, {Name: "heat"}, {Name: "age"}}, map[string]string{"age": "weight"}))
	assert.Equal(t, augment.Targets{Images: r.Targets.Images[1:], Extras: r.Targets.Extras[1:]}, read.Targets)

	// The server answers with the last pixel of its one input, which here is a further image's.
	withPixels(t, 8)
	put(t, "r.yaml", []byte(servertest.Recipe+"targets: {images: [{name: depth}]}"))
	require.NoError(t, os.Mkdir("pair", 0o700))
	require.NoError(t, os.Rename("000.png", "pair/a.png"))
	require.NoError(t, os.Rename("007.png", "pair/a.depth.png"))
	var shard bytes.Buffer
	archive := tar.NewWriter(&shard)
	require.NoError(t, errors.Join(archive.AddFS(os.DirFS("pair")), archive.Close()))
	put(t, "pair.tar", shard.Bytes())
	t.Setenv("FIXPIX_CACHE_DIR", t.TempDir())
	line := "infer r.yaml pair.tar --model m --input pixels=depth --server " + servertest.Start(t, false, nil).URL
	assert.Contains(t, succeeds(t, line), `{"class":0,"score":7}`)

	put(t, "r.yaml", []byte(servertest.Recipe+"targets: {images: [{name: depth}]}\nbranches: {a: {}, b: {}}"))
	assert.Contains(t, succeeds(t, strings.Replace(line, "=depth", "=b_depth", 1)), `{"class":0,"score":7}`)
}

func TestInferClassifiesEachBox(t *testing.T) {
	withPixels(t, 1)
	put(t, "boxes.csv", []byte("image,bbox\n000.png,[0 0 1 1]\n000.png,[0 0 0.5 1]\n"))
	crop := "steps: [{crop_and_resize: {box: {arg: box}, size: [32, 32]}}]\n"
	put(t, "r.yaml", []byte("version: 2\ntargets: {boxes: {max: 1, input_format: xywh}}\n"+crop))
	out := succeeds(t, "infer r.yaml boxes.csv --per-box --model m --top 1 --server "+servertest.Start(t, false, nil).URL)
	assert.Contains(t, out, `{"file":"000.png#box1","top":[{"class":1,"score":200}]}`)
}

func TestInferOverTLS(t *testing.T) {
	withPixels(t, 1)
	s := servertest.Start(t, true, func(_ http.ResponseWriter, r *http.Request) bool {
		assert.Equal(t, "Bearer a:b", r.Header.Get("Authorization"))
		return false
	})
	put(t, "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
	put(t, "headers", []byte("Authorization: Bearer a:b\r\n\r\n"))
	line := "infer r.yaml . --model m --header @headers --server " + s.GRPC()
	assert.Contains(t, succeeds(t, line+" --ca ca.pem"), `"score":200`)
	fails(t, line, "certificate")
	fails(t, line+" --ca headers", "holds no PEM certificate")
}

func TestInferFailures(t *testing.T) {
	withPixels(t, 3)
	line := "infer r.yaml . --model m --server " + servertest.Start(t, false, nil).URL
	put(t, "two.txt", []byte("a\nb\n"))
	fails(t, line+" --labels two.txt", "two.txt has 2 labels, but the model has 3 classes")
	fails(t, line+" --output first", "valid: last")
	fails(t, line+" --header secret", "each must be NAME: VALUE")
	fails(t, line+" --batch 2 --batch-sizes 2", "cannot go together")
	fails(t, "infer r.yaml .", "needs --server URL and --model NAME")
	fails(t, strings.Replace(line, "r.yaml", "imagenet-eval", 1), "type: the model takes uint8")

	put(t, "001.png", nil)
	assert.Equal(t, 1, strings.Count(fails(t, line, "001.png: "), "\n"))
	lines := strings.Split(succeeds(t, line+" --on-error skip"), "\n")
	require.Len(t, lines, 4)
	assert.Contains(t, lines[1], `{"file":"001.png","error":"`)
	fails(t, strings.Replace(line, " . ", " 001.png ", 1)+" --on-error skip", "every sample was skipped")
}

func TestModelFileFitsTheRecipe(t *testing.T) {
	model, err := os.ReadFile("../../infer/tflite/testdata/int8.tflite")
	require.NoError(t, err)
	withPixels(t, 1)
	put(t, "m.tflite", model)
	put(t, "fits.yaml", []byte("version: 1\nsteps: [resize: {size: [8, 6]}, rescale: {scale: 4/255, offset: -1}]\n"))
	succeeds(t, "run fits.yaml 000.png --model m.tflite --out out")
	pixels := arraysOf(t, contents(t, "out")["batch-000000.npz"])["image"].Data
	assert.Equal(t, []int8{-128, 72, -128}, []int8{int8(pixels[0]), int8(pixels[1]), int8(pixels[2])})
	fails(t, "run r.yaml . --model m.tflite --discard", "m.tflite: the recipe does not fit")
	fails(t, "run r.yaml . --model r.yaml --discard", "not a TensorFlow Lite model")

	s := servertest.Start(t, false, func(_ http.ResponseWriter, r *http.Request) bool {
		assert.Regexp(t, "^/v2/models/m(/config)?$", r.URL.Path)
		return false
	})
	fails(t, "infer fits.yaml . --model m.tflite --server "+s.URL, "the recipe's image is int8")
}

func TestScoresAreDequantisedAsTheModelFileSays(t *testing.T) {
	served := augment.Spec{Name: "scores", DType: raster.Int8, Shape: []int{1, 2}}
	file := &tflite.Model{Outputs: []tflite.Tensor{{Spec: augment.Spec{DType: raster.Int8}, Quantize: &augment.Quantize{Scale: 0.25, ZeroPoint: -2}}}}
	r := ranking{top: 1}
	require.NoError(t, r.settle([]augment.Spec{served}, file))
	top, err := r.rank(&infer.Result{Outputs: []augment.Array{{Spec: served, Data: []byte{0xff, 1}}}})
	require.NoError(t, err)
	score := float32(0.75)
	assert.Equal(t, []guess{{Class: 1, Score: &score}}, top)

	require.ErrorContains(t, r.settle([]augment.Spec{served, served}, nil), "choose the scores with --output")
	require.NoError(t, r.settle(nil, file), "a server that lists no outputs")
	top, err = r.rank(&infer.Result{Outputs: []augment.Array{{Spec: served, Data: []byte{0xff, 1}}}})
	require.NoError(t, err)
	assert.Equal(t, []guess{{Class: 1, Score: &score}}, top)
	_, err = r.rank(&infer.Result{Outputs: []augment.Array{{Spec: served}, {Spec: served}}})
	require.ErrorContains(t, err, "choose the scores with --output")
	served.Shape = []int{2, 2}
	_, err = r.rank(&infer.Result{Outputs: []augment.Array{{Spec: served, Data: make([]byte, 4)}}})
	require.ErrorContains(t, err, "not a list of scores")
}
