package augment_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func carrying(e Extra, value any) (Config, Sample) {
	e.Name = "x"
	return gray(Targets{Extras: []Extra{e}}, fixedSize(1)), Sample{Image: flat(hw(1, 1), 0), Extras: map[string]any{"x": value}}
}

func TestTextsAreKeptWhole(t *testing.T) {
	for _, tc := range []struct {
		extra Extra
		value any
		want  []string
	}{
		{Extra{}, "né", []string{"né"}},
		{Extra{}, "", []string{""}},
		{Extra{}, "full", []string{"full"}},
		{Extra{Truncate: true}, "猫と犬", []string{"猫"}},
		{Extra{Shape: []int{3}, Pad: Const(0.0)}, []string{"a", "bc"}, []string{"a", "bc", ""}},
		{Extra{Shape: []int{1}, Truncate: true}, []string{"abcde", "f"}, []string{"abcd"}},
	} {
		tc.extra.DType, tc.extra.MaxBytes = raster.Text, 4
		c, sample := carrying(tc.extra, tc.value)
		require.Equal(t, tc.want, must(Texts(run(t, c, sample, rng.Key{}), "x")))
	}
}

func TestListsArePaddedAndCut(t *testing.T) {
	tokens := Extra{DType: raster.Int32, Shape: []int{3}, Pad: Const(-100.0), Truncate: true}
	for _, tc := range [][2][]int32{{{}, {-100, -100, -100}}, {{7}, {7, -100, -100}}, {{1, 2, 3, 4}, {1, 2, 3}}} {
		c, sample := carrying(tokens, tc[0])
		batch := run(t, c, sample, rng.Key{})
		require.Equal(t, tc[1], values[int32](batch, "x"))
		batch.Row(0).Clear()
		require.Equal(t, []int32{-100, -100, -100}, values[int32](batch, "x"))
	}
}

func TestAFieldThatWouldBeLostIsRefused(t *testing.T) {
	text, padded := Extra{DType: raster.Text, MaxBytes: 4}, Extra{Shape: []int{2, 2}, Pad: Const(0.0)}
	for want, tc := range map[string]struct {
		extra Extra
		value any
	}{
		"a text of 5 bytes is over its max_bytes of 4": {text, "abcde"},
		"is not UTF-8":                         {text, "n\xe9"},
		"has a zero byte":                      {text, "a\x00"},
		"must be a string":                     {text, []int{1}},
		"has 2 values, not 1":                  {text, []string{"a", "b"}},
		"must be a slice of numbers":           {Extra{}, "1"},
		"the sample lacks it":                  {padded, nil},
		"not whole rows of 2":                  {padded, []int{1, 2, 3}},
		"room for 4: lengthen its shape":       {padded, []int{1, 2, 3, 4, 5, 6}},
		"has 1 values, not 2":                  {Extra{Shape: []int{2}, Truncate: true}, []int{1}},
		"max_bytes: is required":               {Extra{DType: raster.Text}, "a"},
		"max_bytes: is for dtype text":         {Extra{MaxBytes: 4}, "a"},
		"pad: -1 does not fit uint8":           {Extra{DType: raster.Uint8, Shape: []int{2}, Pad: Const(-1.0)}, nil},
		"pad: is for a list, which needs a sh": {Extra{Pad: Const(0.0)}, nil},
	} {
		require.ErrorContains(t, tryRun(carrying(tc.extra, tc.value)), want)
	}
}

func TestEachBoxHasItsText(t *testing.T) {
	c := gray(Targets{Boxes: &BoxTarget{Max: 2, Extras: []Extra{{Name: "word", DType: raster.Text, MaxBytes: 8}}}}, CropToBoundingBox{Left: Const(6), Size: HW(4, 4)})
	sample := stripes(1, 2)[0]
	sample.Extras = map[string]any{"word": []string{"left", "right"}}
	require.Equal(t, []string{"right", ""}, must(Texts(run(t, c, sample, rng.Key{}), "word")))
}

func TestRowsHaveTheirNames(t *testing.T) {
	c := gray(Targets{}, fixedSize(1))
	c.Output.Names = true
	pipe := must(New(c))
	batch := must(pipe.NewBatch(4))
	require.ErrorContains(t, pipe.Apply(batch.Row(0), Sample{Name: strings.Repeat("n", 1025), Image: flat(hw(1, 1), 0)}, rng.Key{}), "output.names holds 1024")
	require.NoError(t, pipe.Apply(batch.Row(0), Sample{Name: "good.jpg", Image: flat(hw(1, 1), 0)}, rng.Key{}))
	require.Error(t, pipe.Apply(batch.Row(1), Sample{Name: "bad.jpg"}, rng.Key{}))
	require.EqualError(t, pipe.Fail(batch.Row(2), "lost.jpg", rng.Key{Index: 7}, errors.New("gone")), "sample 7 (lost.jpg): gone")
	require.Equal(t, []string{"good.jpg", "bad.jpg", "lost.jpg", ""}, must(Texts(batch, "name")))
	require.Equal(t, []int64{0, 0, 7, -1}, batch.Indexes())
}

func TestARowCanLieInTheCallersMemory(t *testing.T) {
	pipe, memory := must(New(gray(Targets{}, fixedSize(2)))), [][]byte{}
	for _, a := range must(pipe.NewBatch(1)).Arrays() {
		memory = append(memory, a.Data)
	}
	var batch Batch
	require.NoError(t, pipe.Apply(must(pipe.WrapRow(&batch, memory)), Sample{Image: flat(hw(3, 3), 9)}, rng.Key{}))
	require.Equal(t, []byte{9, 9, 9, 9}, memory[0])
	memory[0] = memory[0][:3]
	_, err := pipe.WrapRow(&batch, memory)
	require.ErrorContains(t, err, "takes 4 bytes, not 3")
}
