package sheet

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

var orange = color.RGBA{200, 100, 50, 255}

func flat[T uint8 | uint16 | float32](t *testing.T, pattern []T, channels int) *raster.Image {
	t.Helper()
	m, err := raster.Wrap(slices.Repeat(pattern, 8*8*channels/len(pattern)), raster.Size{H: 8, W: 8}, channels)
	require.NoError(t, err)
	return m
}

func cellsOf(t *testing.T, c augment.Config, s augment.Sample) []Cell {
	t.Helper()
	c.Input.Size, s.Image = augment.HW(8, 8), flat(t, []byte{orange.R, orange.G, orange.B}, 3)
	v, err := NewViewer(c, strconv.Itoa)
	require.NoError(t, err)
	cells, err := v.Cells(s, rng.Key{})
	require.NoError(t, err)
	return cells
}

func TestScalingsAreUndoneAfterTheStepsThatFollowThem(t *testing.T) {
	picture := cellsOf(t, augment.Config{
		Steps: []augment.Op{
			augment.Rescale{Scale: augment.Const(-2.0)},
			augment.Normalize{Mean: []float64{-20, -40, -60}, Std: []float64{1, 2, 3}, MaxValue: augment.Const(1.0)},
			augment.Erase{Size: augment.HW(1, 1)},
		},
		Output: augment.Output{DType: raster.BFloat16, Layout: augment.NCHW, BGR: true},
	}, augment.Sample{})[0].Image
	assert.Equal(t, orange, picture.At(4, 4))
	assert.Equal(t, color.RGBA{10, 20, 30, 255}, picture.At(0, 0), "a normalised zero is the mean")
}

func TestAStandardisedImageIsShownAroundGray(t *testing.T) {
	steps := []augment.Op{augment.Rescale{Scale: augment.Const(1.0 / 255)}, augment.Standardize{}, augment.Rescale{Scale: augment.Const(3.0)}}
	picture := cellsOf(t, augment.Config{Steps: steps}, augment.Sample{})[0].Image
	assert.Equal(t, color.RGBA{196, 114, 73, 255}, picture.At(0, 0), "51 levels to a deviation")
}

func TestFurtherImagesAreShownInTheirOwnUnits(t *testing.T) {
	cells := cellsOf(t, augment.Config{
		Targets: augment.Targets{Images: []augment.ImageTarget{
			{Name: "scaled", Scale: true}, {Name: "raw"}, {Name: "depth", Channels: augment.Const(1), DType: raster.Float32},
		}},
		Steps: []augment.Op{augment.Rescale{Scale: augment.Const(2.0 / 255), Offset: -1}},
	}, augment.Sample{Images: map[string]raster.Source{
		"scaled": flat(t, []byte{1, 2, 3}, 3),
		"raw":    flat(t, []byte{4, 5, 6}, 3),
		"depth":  flat(t, []float32{1000, 1200, 2000, float32(math.NaN())}, 1),
	}})
	require.Len(t, cells, 4)
	assert.Equal(t, color.RGBA{1, 2, 3, 255}, cells[1].Image.At(1, 0))
	assert.Equal(t, color.RGBA{4, 5, 6, 255}, cells[2].Image.At(1, 0))
	assert.Equal(t, color.RGBA{51, 51, 51, 255}, cells[3].Image.At(1, 0))
}

func TestMarksAreDrawnWhereTheStepsPutThem(t *testing.T) {
	for _, format := range []augment.BoxFormat{augment.XYXY, augment.XYWH, augment.CXCYWH, augment.YXYX} {
		cells := cellsOf(t, augment.Config{
			Targets: augment.Targets{
				Mask:      &augment.MaskTarget{DType: raster.Uint16, Fill: augment.Const(999)},
				Boxes:     &augment.BoxTarget{Max: 3, Format: format},
				Keypoints: &augment.KeypointTarget{Count: 2, FlipPairs: [][2]int{{0, 1}}},
			},
			Steps: []augment.Op{augment.Flip{}, augment.PadToBoundingBox{Size: augment.HW(16, 8)}},
		}, augment.Sample{
			Mask:  flat(t, []uint16{0, 0, 0, 0, 0, 0, 300, 300}, 1),
			Boxes: [][4]float32{{1, 2, 4, 6}}, BoxLabels: []int32{7}, Keypoints: [][3]float32{{2, 4, 2}, {3, 3, 0}},
		})
		assert.Equal(t, []Object{{0.5, 0.125, 0.875, 0.375, 7, "7", []Keypoint{{0.75, 0.25, SecondOfPair}}, nil}}, cells[0].Marks.Objects)
		assert.EqualValues(t, 999, cells[0].Marks.Mask.Fill)

		sheet, err := Draw("", 1, cells)
		require.NoError(t, err)
		at := func(x, y float64) color.RGBA { // of the 8 by 16 result
			const zoom = CellSide / 16
			p := image.Pt(margin+4*zoom+int(x*zoom), margin+titleHeight+int(y*zoom))
			return sheet.RGBAAt(p.X, p.Y)
		}
		assert.Equal(t, colorOf(7), at(4, 4), "the box's left edge")
		assert.Equal(t, colorOf(7), at(5, 5.95), "its bottom edge")
		assert.Equal(t, sideColors[SecondOfPair], at(6, 4), "the keypoint")
		assert.Equal(t, colorOf(300-1), at(1.95, 4), "the mask's outline")
		assert.NotEqual(t, orange, at(1, 4), "the mask's inside")
		assert.Equal(t, orange, at(3, 4), "the background")
	}
}

func TestABoxsMaskIsDrawnInsideIt(t *testing.T) {
	cells := cellsOf(t, augment.Config{
		Targets: augment.Targets{Boxes: &augment.BoxTarget{Max: 1, MaskSize: 4}}, Steps: []augment.Op{augment.Flip{}},
	}, augment.Sample{Boxes: [][4]float32{{0, 2, 4, 6}}, BoxMasks: []augment.BoxMask{{Pixels: flat(t, []uint8{1, 1, 0, 0, 0, 0, 1, 1}, 1)}}})
	sheet, err := Draw("", 1, cells)
	require.NoError(t, err)
	at := func(x, y int) color.RGBA { return sheet.RGBAAt(margin+x*CellSide/8, margin+titleHeight+y*CellSide/8) }
	assert.NotEqual(t, orange, at(7, 4), "the object")
	assert.Equal(t, orange, at(5, 4), "the rest of its box")
	assert.Equal(t, orange, at(1, 4), "outside its box")
}

func TestEachBranchHasItsOwnMarks(t *testing.T) {
	cells := cellsOf(t, augment.Config{
		Targets: augment.Targets{Mask: &augment.MaskTarget{}, Boxes: &augment.BoxTarget{Max: 2}, Images: []augment.ImageTarget{{Name: "twin"}}},
		Branches: []augment.Branch{
			{Name: "whole"},
			{Name: "half", Count: augment.Const(2), Steps: []augment.Op{augment.Flip{}, augment.Resize{Size: augment.HW(2, 4)}}},
		},
	}, augment.Sample{
		Mask: flat(t, []uint8{0, 0, 0, 0, 0, 0, 3, 3}, 1), Boxes: [][4]float32{{0, 2, 4, 6}}, BoxLabels: []int32{7},
		Images: map[string]raster.Source{"twin": flat(t, []byte{4, 5, 6}, 3)},
	})
	var captions []string
	for _, cell := range cells {
		captions = append(captions, cell.Caption)
		assert.Equal(t, 8, cell.Span)
	}
	require.Equal(t, []string{"whole, 8×8", "whole_twin", "half[0], 4×2", "half_twin[0]", "half[1], 4×2", "half_twin[1]"}, captions)
	assert.Equal(t, []Object{{0, 0.25, 0.5, 0.75, 7, "7", nil, nil}}, cells[0].Marks.Objects)
	assert.Equal(t, []Object{{0.5, 0.25, 1, 0.75, 7, "7", nil, nil}}, cells[4].Marks.Objects)
	assert.Equal(t, []int32{3, 0, 0, 0, 3, 0, 0, 0}, cells[4].Marks.Mask.IDs)
	assert.Equal(t, color.RGBA{4, 5, 6, 255}, cells[5].Image.At(3, 1))
}

func TestCellsAreShownAsTheirImageWhereverTheStepIs(t *testing.T) {
	for _, cut := range []augment.Op{augment.Patchify{Size: augment.Const(4)}, augment.Tile{Size: augment.HW(4, 4), MaxTiles: augment.Const(4)}} {
		steps := []augment.Op{cut}
		for i, c := range []augment.Config{
			{Steps: steps}, {Steps: []augment.Op{augment.TrainingOnly{Steps: steps}}}, {Branches: []augment.Branch{{Name: "a", Steps: steps}}},
		} {
			picture := cellsOf(t, c, augment.Sample{})[0].Image
			assert.Equal(t, image.Pt(1, 1).Mul([]int{8, 8, 448}[i]), picture.Bounds().Size())
			assert.Equal(t, orange, picture.At(7, 7))
		}
	}
}
