package augment_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// FuzzPipeline requires of any config and sample an error that says where, or else the same bytes
// on every tier, whatever the batch held before, and whether its views are made apart or together.
func FuzzPipeline(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		v := &inventor{rand.New(rand.NewPCG(seed, 0)), Args{}, seed%4 == 3}
		c := v.config(t)
		pipe, data, key := must(New(c)), set{v.sample(c), v.sample(c), v.sample(c)}, rng.Key{Seed: int64(seed)}
		_, planErr := pipe.Explain(data.sample(0), key)
		if isLaborious(pipe, data, key) {
			t.Skip("the fuzzer would take it for a hang")
		}
		if padded, err := pipe.InBucketOf(data.sample(0), key); err == nil && pipe.Buckets() != nil {
			size := pipe.Buckets()[pipe.BucketOf(data[0].Mask.(*raster.Image).Size)]
			require.Equal(t, size, must(pipe.Measure(data.sample(0), key)).Size, "no step changes the bucket's shape: %s", describe(c))
			pipe = padded
		}
		var first *Batch
		for _, tier := range append(cpu.Available(), cpu.Active()) {
			batch := must(pipe.NewBatch(1))
			for _, array := range batch.Arrays() {
				for i := 0; first != nil && i < len(array.Data); i++ {
					array.Data[i] = 1
				}
			}
			restore := cpu.Use(tier)
			err := pipe.Apply(batch.Row(0), data.sample(0), key)
			restore()
			if err != nil || planErr != nil {
				require.ErrorAs(t, err, new(*SampleError))
				require.Regexp(t, `steps\[|input\.|targets\.|over the budget`, err.Error())
			}
			if first == nil {
				first = batch
			}
			for i, array := range batch.Arrays() {
				require.Equal(t, first.Arrays()[i], array, "%s on %v: %s", array.Name, tier, describe(c))
			}
		}
		checkViews(t, pipe, data.sample(0), key, c)
		if c.Targets.Boxes != nil && c.Branches == nil {
			extent, _ := pipe.Measure(data.sample(0), key)
			longest := float32(max(extent.Size.H, extent.Size.W, slices.Max(pipe.Specs(1)[0].Shape)))
			coordinates := slices.Clone(values[float32](first, "boxes"))
			for point := range slices.Chunk(values[float32](first, "keypoints"), 3) {
				require.Contains(t, []float32{0, 1, 2}, point[2], "a visibility")
				coordinates = append(coordinates, point[:2]...)
			}
			for _, x := range coordinates {
				require.True(t, x >= 0 && x <= longest, "%v is in no image: %s", x, describe(c))
			}
		}
	})
}

var passSize = regexp.MustCompile(`\[(\d+), (\d+)\]`)

// isLaborious reports whether some step makes a vast image of a sample, as a slight turn does of a long strip.
func isLaborious(pipe *Pipeline, data set, key rng.Key) bool {
	const most = 1 << 21 // pixels
	for i := range data {
		explanation, err := pipe.Explain(data.sample(i), key)
		if err != nil {
			continue
		}
		for _, pass := range explanation.Passes {
			narrowest := 1.0
			if strings.Contains(pass, "distort") { // whose field costs as much for a short row
				narrowest = 256
			}
			for _, size := range passSize.FindAllStringSubmatch(pass, -1) {
				if must(strconv.ParseFloat(size[1], 64))*max(must(strconv.ParseFloat(size[2], 64)), narrowest) > most {
					return true
				}
			}
		}
	}
	return false
}

// checkViews requires views that share a decoding to have the bytes and the errors that each has alone.
func checkViews(t *testing.T, pipe *Pipeline, s Sample, key rng.Key, c Config) {
	t.Helper()
	n := pipe.Views()
	if n == 1 {
		return
	}
	apart, together := must(pipe.NewBatch(n)), must(pipe.NewBatch(n))
	rows, keys, want, got := make([]Row, n), make([]rng.Key, n), make([]error, n), make([]error, n)
	for key.View = range n {
		rows[key.View], keys[key.View] = together.Row(key.View), key
		want[key.View] = pipe.Apply(apart.Row(key.View), s, key)
	}
	pipe.ApplyViews(rows, s, keys, got)
	require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), describe(c))
	for i, array := range together.Arrays() {
		require.Equal(t, apart.Arrays()[i], array, "%s of views: %s", array.Name, describe(c))
	}
}

func describe(c Config) string {
	text := fmt.Sprintf("%+v %+v", c.Input, c.Output)
	for _, op := range c.Steps {
		text += fmt.Sprintf("\n%T %+v", op, op)
	}
	return fmt.Sprintf("%s\n%+v", text, c.Branches)
}

// pipelinePairs are the features that FuzzPipeline must try together.
var pipelinePairs = []string{
	"Bucket branches", "Bucket mix", "Bucket mask", "Bucket box-masks", "Bucket images", "Bucket views", "Bucket branches mix",
	"Crops mask", "Crops box-masks", "Crops mix", "Crops views", "SlidingWindow mask", "SlidingWindow box-masks", "SlidingWindow mix",
	"Tile mask", "Tile views", "Patchify mask", "Patchify views", "views mix", "views branches",
	"distortion box-masks", "distortion branches", "mix box-masks",
}

// featuresOf returns the names of a config's ops, its output's type and layout, and the other words of pipelinePairs.
func featuresOf(c Config) map[string]bool {
	has := map[string]bool{
		c.Output.DType.String(): true, string(c.Output.Layout): true, "branches": c.Branches != nil, "views": must(New(c)).Views() > 1,
		"mask": c.Targets.Mask != nil, "box-masks": c.Targets.Boxes != nil && c.Targets.Boxes.MaskSize > 0, "images": c.Targets.Images != nil,
	}
	for _, b := range c.Branches {
		c.Steps = slices.Concat(c.Steps, b.Steps)
	}
	for _, op := range c.Steps {
		has[reflect.Indirect(reflect.ValueOf(op)).Type().Name()] = true
	}
	has["mix"] = !c.Eval && (has["MixUp"] || has["CutMix"] || has["Mosaic"])
	has["distortion"] = !c.Eval && (has["RandomElastic"] || has["RandomGridDistortion"] || has["RandomOpticalDistortion"])
	return has
}

// TestTheInventorReachesEverything keeps FuzzPipeline from passing over an op, an output type or a pair of
// features. A pair counts only if a sample gets through it.
func TestTheInventorReachesEverything(t *testing.T) {
	if testing.Short() {
		t.Skip("it is the same in every build")
	}
	missing := append(strings.Fields("uint8 int8 float16 bfloat16 float32 nchw"), pipelinePairs...)
	for _, op := range Ops() {
		missing = append(missing, reflect.TypeOf(op).Name())
	}
	for seed := uint64(0); seed < 5000 && len(missing) > 0; seed++ {
		v := &inventor{rand.New(rand.NewPCG(seed, 0)), Args{}, false}
		c := v.config(t)
		has := featuresOf(c)
		missing = slices.DeleteFunc(missing, func(wanted string) bool {
			features := strings.Fields(wanted)
			if slices.ContainsFunc(features, func(name string) bool { return !has[name] }) {
				return false
			}
			return len(features) == 1 || getsThrough(must(New(c)), set{v.sample(c), v.sample(c)}.sample(0))
		})
	}
	require.Empty(t, missing)
}

func getsThrough(pipe *Pipeline, s Sample) bool {
	pipe, err := pipe.InBucketOf(s, rng.Key{})
	return err == nil && pipe.Apply(must(pipe.NewBatch(1)).Row(0), s, rng.Key{}) == nil
}
