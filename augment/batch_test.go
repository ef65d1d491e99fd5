package augment_test

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func TestShapesAreKnownWhenBuilt(t *testing.T) {
	pipe := must(New(Config{
		Input: Input{Size: HW(30, 50)}, Steps: []Op{Resize{Shorter: Const(6)}, Rot90{}, Grayscale{Channels: Const(1)}},
		Output: Output{DType: raster.Float16, Layout: NCHW},
	}))
	require.Equal(t, Spec{Name: "image", DType: raster.Float16, Shape: []int{4, 1, 10, 6}}, pipe.Specs(4)[0])
	for i, array := range must(pipe.NewBatch(4)).Arrays() {
		require.Equal(t, pipe.Specs(4)[i], array.Spec)
	}
}

func TestAFailedSampleLeavesAClearRow(t *testing.T) {
	pipe := must(New(Config{Targets: Targets{Mask: &MaskTarget{}}, Steps: []Op{fixed}}))
	batch, good := must(pipe.NewBatch(2)), Sample{Image: flat(hw(9, 9), 1, 1, 1), Mask: flat(hw(9, 9), 3), Label: Const(0)}
	require.NoError(t, pipe.Apply(batch.Row(0), good, rng.Key{Index: 4}))
	require.NoError(t, pipe.Apply(batch.Row(1), good, rng.Key{Index: 5}))
	require.Error(t, pipe.Apply(batch.Row(1), Sample{Image: good.Image}, rng.Key{Index: 6}))

	require.Equal(t, slices.Concat(bytes.Repeat([]byte{1}, 192), make([]byte, 192)), values[uint8](batch, "image"))
	require.Equal(t, slices.Concat(bytes.Repeat([]byte{3}, 64), bytes.Repeat([]byte{255}, 64)), values[uint8](batch, "mask"))
	require.Equal(t, []bool{true, false}, values[bool](batch, "valid"))
	require.Equal(t, []int64{4, 6}, values[int64](batch, "index"))
	require.Equal(t, []int32{0, -1}, values[int32](batch, "label"))
	require.Equal(t, []int32{9, 9, 0, 0}, values[int32](batch, "source_size"))

	batch.Row(0).Clear()
	batch.Row(1).Clear()
	require.Equal(t, must(pipe.NewBatch(2)).Arrays(), batch.Arrays())
}

func TestBatchesRefuseMisuse(t *testing.T) {
	pipe, sample := must(New(steps(fixed))), Sample{Image: noise(1, hw(9, 9), 3)}
	batch, released := must(pipe.NewBatch(1)), must(pipe.NewBatch(1))
	released.Release()
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"has no row 1":                 pipe.Apply(batch.Row(1), sample, rng.Key{}),
		"or has been released":         pipe.Apply(released.Row(0), sample, rng.Key{}),
		"pipeline with other outputs":  must(New(steps(Resize{Size: HW(8, 9)}))).Apply(batch.Row(0), sample, rng.Key{}),
		"key: epoch -1":                pipe.Apply(batch.Row(0), sample, rng.Key{Epoch: -1}),
		"batch size must be between 1": second(pipe.NewBatch(0)),
		"not 2000000000":               second(pipe.NewPool(2e9)),
		"takes 192 bytes, not 191":     second(pipe.WrapBatch(1, map[string][]byte{"image": make([]byte, 191)})),
		`did you mean "image"`:         second(pipe.WrapBatch(1, map[string][]byte{"images": nil})),
		"holds uint8, not float32":     second(Values[float32](batch, "image")),
		"is not aligned for its type":  second(pipe.WrapBatch(1, map[string][]byte{"label": make([]byte, 64)[1:5]})),
	} {
		require.ErrorContains(t, err, want)
	}
}

func TestWrappedMemoryIsWrittenInPlace(t *testing.T) {
	pipe, memory := must(New(steps(fixed))), bytes.Repeat([]byte{9}, 2*192)
	batch := must(pipe.WrapBatch(2, map[string][]byte{"image": memory}))
	require.NoError(t, pipe.Apply(batch.Row(1), Sample{Image: flat(hw(3, 3), 5, 5, 5)}, rng.Key{}))
	require.Equal(t, slices.Concat(make([]byte, 192), bytes.Repeat([]byte{5}, 192)), memory)
}

func TestOnlyReleasedBatchesAreReused(t *testing.T) {
	pool := must(must(New(steps(fixed))).NewPool(1))
	start := func(b *Batch) *byte { return &b.Images().Data[0] }
	first, kept := pool.Get(), pool.Get()
	memory := start(first)
	first.Release()
	next := pool.Get()
	first.Release() // again, which must not free next's memory
	require.Same(t, memory, start(next))
	third := pool.Get()
	require.NotSame(t, memory, start(third))
	require.NotSame(t, start(kept), start(third))
}

func TestWarmPipelinesAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would empty it too
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))  // and it keeps items by processor
	data := photos(3)
	for i := range data {
		s, size := &data[i], data[i].Image.(*raster.Image).Size
		s.Mask, s.Images, s.Args = flat(size, 1), map[string]raster.Source{"other": s.Image}, Args{"degrees": {5}}
		s.Boxes, s.Keypoints, s.Extras = [][4]float32{{1, 1, 50, 50}, {9, 9, 55, 55}}, make([][3]float32, 2), map[string]any{"id": []int{4}, "crowd": []bool{true, false}}
	}
	all := everyRandomOp()
	for _, c := range []Config{
		{Steps: append(all, Rescale{Scale: Const(0.5)}), Output: Output{Layout: NCHW}},
		{Steps: []Op{Mosaic{Size: HW(90, 90)}, CenterCrop{Size: HW(40, 40)}, Standardize{}, Standardize{PerChannel: true}}},
		{
			Steps: append(all[:len(all)-1:len(all)-1], Rotate{Degrees: Var[float64]("degrees")}),
			Targets: Targets{
				Mask: &MaskTarget{DType: raster.Int32}, Images: []ImageTarget{{Name: "other"}}, Extras: []Extra{{Name: "id"}},
				Boxes: &BoxTarget{Max: 1, Extras: []Extra{{Name: "crowd", DType: raster.Bool}}}, Keypoints: &KeypointTarget{Count: 1},
			},
		},
	} {
		pipe := must(New(c))
		row, partners := must(pipe.NewBatch(1)).Row(0), Partners(data)
		epoch := func() {
			for i := range 12 {
				sample := data[i%3]
				sample.Partners = partners
				if err := pipe.Apply(row, sample, rng.Key{Epoch: i, Index: i % 3}); err != nil {
					t.Fatal(err)
				}
			}
		}
		epoch()
		require.Zero(t, testing.AllocsPerRun(3, epoch))
	}
}

func TestARowTellsItsKeyWhereThatVaries(t *testing.T) {
	c := steps(fixed)
	require.Len(t, must(New(c)).Specs(1), 6)
	c.Views, c.Output.Epoch = Const(2), true
	pipe := must(New(c))
	batch := must(pipe.NewBatch(3))
	require.NoError(t, pipe.Apply(batch.Row(0), photos(1)[0], rng.Key{Epoch: 5, Index: 9, View: 1}))
	require.Error(t, pipe.Apply(batch.Row(1), Sample{}, rng.Key{Epoch: 6, Index: 2}))
	require.Equal(t, []int32{1, 0, -1}, values[int32](batch, "view"))
	require.Equal(t, []int32{5, 6, -1}, values[int32](batch, "epoch"))
	require.Equal(t, []int64{9, 2, -1}, batch.Indexes())
	require.Equal(t, []int32{100, -1, -1}, batch.Labels())
	require.Equal(t, []bool{true, false, false}, batch.Valid())
	require.Equal(t, []raster.Size{hw(60, 90), {}}, []raster.Size{batch.Row(0).SourceSize(), batch.Row(1).SourceSize()})
	batch.Release()
	require.Empty(t, batch.Images().Data)
	require.Empty(t, batch.Labels())
}

func TestElementsRefusesBytesThatAreNotItsType(t *testing.T) {
	a := Array{Spec: Spec{Name: "x", DType: raster.Float32}}
	memory := line[float32](1, 2, 3).Pix
	a.Data = memory[4:]
	require.Equal(t, []float32{2, 3}, must(Elements[float32](a)))
	for _, a.Data = range [][]byte{memory[1:5], memory[:5]} {
		_, err := Elements[float32](a)
		require.ErrorContains(t, err, "not whole and aligned")
	}
}

func skipUnderRace(t *testing.T) {
	t.Helper()
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("sync.Pool drops items on purpose under the race detector")
	}
}
