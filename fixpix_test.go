package fixpix_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// A picture is the same pixels in each form that an input can have.
type picture struct {
	path   string
	file   []byte
	pixels *raster.Image
	image  image.Image
}

func newPicture(t *testing.T, seed byte) (p picture) {
	m := image.NewRGBA(image.Rect(0, 0, 90+7*int(seed), 70+3*int(seed)))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(m.Pix)
	var file bytes.Buffer
	err := jpeg.Encode(&file, m, nil)
	require.NoError(t, err)
	p.path, p.file = filepath.Join(t.TempDir(), "cat.jpg"), file.Bytes()
	require.NoError(t, os.WriteFile(p.path, p.file, 0o600))
	p.pixels, err = decode.Image(p.file, 3, decode.Options{})
	require.NoError(t, err)
	p.image, err = p.pixels.ToImage()
	require.NoError(t, err)
	return p
}

func (p picture) inputs() []fixpix.Input {
	return []fixpix.Input{fixpix.Bytes(p.file), fixpix.Image(p.image), fixpix.Source(p.pixels), fixpix.File(p.path)}
}

func parse(t *testing.T, text string) (*recipe.Recipe, *fixpix.Processor) {
	r, err := recipe.Parse("test.yaml", []byte("version: 2\n"+text))
	require.NoError(t, err)
	p, err := fixpix.New(r)
	require.NoError(t, err)
	return r, p
}

// applied returns the batch that a recipe's own pipeline makes of a sample.
func applied(t *testing.T, r recipe.Recipe, eval bool, sample augment.Sample, key fixpix.Key) *augment.Batch {
	r.Eval = eval
	pipeline, err := r.Build()
	require.NoError(t, err)
	batch, err := pipeline.NewBatch(1)
	require.NoError(t, err)
	require.NoError(t, pipeline.Apply(batch.Row(0), sample, key))
	return batch
}

func values[T augment.Element](t *testing.T, batch *augment.Batch, name string) []T {
	v, err := augment.Values[T](batch, name)
	require.NoError(t, err)
	return v
}

func TestEveryInputGivesThePipelinesRow(t *testing.T) {
	r, err := recipe.Load("imagenet-train")
	require.NoError(t, err)
	p, err := fixpix.New(r)
	require.NoError(t, err)
	assert.False(t, r.Eval, "the caller's recipe is left alone")
	own := make([]float32, 3*224*224)
	got := fixpix.Tensor[float32]{Data: own}
	for seed := range byte(4) {
		cat, key := newPicture(t, seed), fixpix.Key{Index: int(seed)} // the zero key draws too
		for _, eval := range []bool{true, false} {
			want := applied(t, *r, eval, augment.Sample{Image: cat.pixels}, key)
			for _, in := range cat.inputs() {
				if !eval {
					in = in.WithKey(key)
				}
				clear(own)
				require.NoError(t, p.Process(in, &got))
				assert.True(t, slices.Equal(values[float32](t, want, "image"), own))
				assert.Equal(t, []int{1, 3, 224, 224}, got.Shape)
				assert.Equal(t, augment.Placement{Transform: want.Row(0).Transform(), InputSize: raster.Size{H: 224, W: 224}, SourceSize: cat.pixels.Size}, got.Placement)
			}
		}
	}
}

func TestEveryPresetTakesAnImageAlone(t *testing.T) {
	in := fixpix.Image(image.NewRGBA(image.Rect(0, 0, 32, 32))) // the only size that cifar takes
	for _, name := range recipe.Presets() {
		p, err := fixpix.Load(name)
		require.NoError(t, err, name)
		valid := fixpix.Tensor[bool]{Name: "valid"}
		require.NoError(t, p.Process(in, &valid), name)
		assert.Equal(t, []bool{true}, valid.Data, name)
	}
}

func TestLeavingOutTargetsChangesNoPixel(t *testing.T) {
	r, p := parse(t, `targets: {mask: {}, boxes: {max: 2}, images: [name: depth], extras: [name: id]}
steps: [resize: {size: [16, 16]}, rotate: {degrees: 30}]`)
	cat := newPicture(t, 0)
	mask, err := raster.New(cat.pixels.Size, 1, raster.Uint8)
	require.NoError(t, err)
	whole := augment.Sample{Image: cat.pixels, Mask: mask, Images: map[string]raster.Source{"depth": cat.pixels}, Extras: map[string]any{"id": []int{1}}}
	var got fixpix.Tensor[uint8]
	require.NoError(t, p.Process(fixpix.Bytes(cat.file), &got))
	assert.Equal(t, values[uint8](t, applied(t, *r, true, whole, fixpix.Key{}), "image"), got.Data)
}

const branched = `steps: [random_flip]
branches:
  big: {count: 2, steps: [random_resized_crop: {size: [24, 24]}]}
  big_one: {steps: [crop_at: {center: {arg: at}, size: [8, 6]}]}`

func TestBranchesAreGivenByName(t *testing.T) {
	r, p := parse(t, branched)
	cat, key, args := newPicture(t, 1), fixpix.Key{Seed: 3}, fixpix.Args(nil).WithPoint("at", fixpix.Point{Y: 30, X: 40})
	want := applied(t, *r, false, augment.Sample{Image: cat.pixels, Args: args}, key)
	in := fixpix.Bytes(cat.file).WithArgs(args).WithKey(key)

	big, again, one := fixpix.Tensor[uint8]{Name: "big"}, fixpix.Tensor[uint8]{Name: "big"}, fixpix.Tensor[uint8]{Name: "big_one"}
	require.NoError(t, p.Process(in, &one, &big, &again))
	assert.Equal(t, values[uint8](t, want, "big"), big.Data)
	assert.Equal(t, big, again)
	assert.Equal(t, []int{1, 2, 24, 24, 3}, big.Shape)
	assert.Equal(t, []augment.Placement{want.Row(0).BranchPlacement("big", 0), want.Row(0).BranchPlacement("big", 1)}, big.Crops)
	assert.Zero(t, big.Transform)
	assert.Equal(t, values[uint8](t, want, "big_one"), one.Data)
	assert.Equal(t, want.Row(0).BranchPlacement("big_one", 0).Transform, one.Transform)

	alone := fixpix.Tensor[uint8]{Name: "big_one"}
	require.NoError(t, p.Process(in, &alone))
	assert.Equal(t, one, alone)
	require.ErrorContains(t, p.Process(in, new(fixpix.Tensor[uint8])), "give the tensor a Name, one of big, big_one")
}

func TestFaultsAreNamed(t *testing.T) {
	_, p := parse(t, "input: {limits: {max_file_bytes: 20000}}\nsteps: [resize: {size: [4, 4]}, mix_up]")
	cat := newPicture(t, 0)
	good := fixpix.Bytes(cat.file)
	require.ErrorContains(t, p.Process(good), "no tensor")
	require.ErrorContains(t, p.Process(good, new(fixpix.Tensor[float32])), "holds uint8, not float32")
	require.ErrorContains(t, p.Process(good, &fixpix.Tensor[uint8]{Data: make([]uint8, 49)}), "has 48 elements, but the tensor's Data has 49")
	require.ErrorContains(t, p.Process(good, &fixpix.Tensor[uint8]{Name: "imag"}), `"image"`)

	var got fixpix.Tensor[uint8]
	for _, in := range []fixpix.Input{{}, fixpix.Bytes(nil), fixpix.Image(nil), fixpix.File(""), fixpix.File(t.TempDir()), good.WithKey(fixpix.Key{})} {
		require.ErrorAs(t, p.Process(in, &got), new(*augment.SampleError))
	}
	require.ErrorIs(t, p.Process(fixpix.File(cat.path+"x"), &got), fs.ErrNotExist)
	for want, file := range map[error][]byte{decode.ErrTruncated: cat.file[:1000], decode.ErrLimit: make([]byte, 20001)} {
		require.NoError(t, os.WriteFile(cat.path, file, 0o600))
		err := p.Process(fixpix.File(cat.path), &got)
		require.ErrorIs(t, err, want)
		require.ErrorContains(t, err, "cat.jpg")
	}
	require.NoError(t, p.Process(good, &got))

	_, err := fixpix.Load("imagenet-evil")
	require.ErrorContains(t, err, "imagenet-eval")
	_, err = fixpix.New(nil)
	require.Error(t, err)
}

func TestEvaluationNeedsNoneOfTrainingsFunctions(t *testing.T) {
	_, p := parse(t, "steps: [training_only: {steps: [func: {name: absent}]}, resize: {size: [4, 4]}]")
	spec, err := p.Spec("")
	require.NoError(t, err)
	assert.Equal(t, "image uint8 [1 4 4 3]", spec.String())
	in := fixpix.Bytes(newPicture(t, 0).file)
	require.NoError(t, p.Process(in, new(fixpix.Tensor[uint8])))
	require.ErrorContains(t, p.Process(in.WithKey(fixpix.Key{}), new(fixpix.Tensor[uint8])), "absent")
}

func TestAWarmCallAllocatesNothing(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector makes sync.Pool forget")
	}
	plain, err := fixpix.Load("imagenet-eval")
	require.NoError(t, err)
	_, branches := parse(t, branched)
	cat, args := newPicture(t, 0), fixpix.Args{}
	var whole fixpix.Tensor[float32]
	big, one := fixpix.Tensor[uint8]{Name: "big"}, fixpix.Tensor[uint8]{Name: "big_one"}
	var buffer []byte
	opening := testing.AllocsPerRun(10, func() {
		f, _ := os.Open(cat.path)
		buffer, err = decode.AppendFile(buffer[:0], f, decode.Options{})
		f.Close()
	})
	require.NoError(t, err)
	t.Log("opening a file takes", opening)
	decoded, err := jpeg.Decode(bytes.NewReader(cat.file))
	require.NoError(t, err)
	inputs := append(cat.inputs(), fixpix.Image(decoded), fixpix.Image(image.NewRGBA(decoded.Bounds())))
	for i, want := range []float64{0, 0, 0, opening, 0, 0} {
		in := inputs[i]
		assert.Equal(t, want, testing.AllocsPerRun(10, func() { err = plain.Process(in, &whole) }), "input %d", i)
		require.NoError(t, err)
		assert.Equal(t, want, testing.AllocsPerRun(10, func() {
			args.WithPoint("at", fixpix.Point{Y: 20, X: 20})
			err = branches.Process(in.WithArgs(args).WithKey(fixpix.Key{}), &big, &one)
		}), "input %d, with branches", i)
		require.NoError(t, err)
	}
}

func TestGoroutinesShareAProcessor(t *testing.T) {
	_, p := parse(t, "steps: [random_resized_crop: {size: [16, 16]}]")
	var group sync.WaitGroup
	for seed := range byte(8) {
		cat, key := newPicture(t, seed), fixpix.Key{Index: int(seed)}
		var want, got fixpix.Tensor[uint8]
		require.NoError(t, p.Process(fixpix.Bytes(cat.file).WithKey(key), &want))
		group.Go(func() {
			for _, in := range slices.Repeat(cat.inputs(), 10) {
				if assert.NoError(t, p.Process(in.WithKey(key), &got)) {
					assert.Equal(t, want, got)
				}
			}
		})
	}
	group.Wait()
}
