package dataset

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/sample"
)

func TestOnlyXYWHRulesOutTheOtherFormats(t *testing.T) {
	for seed := range uint64(20) {
		for _, format := range sample.BoxFormats {
			random := rand.New(rand.NewPCG(seed, 0))
			var tally boxTally
			for range 100 {
				w, h := 5+random.IntN(400), 5+random.IntN(300)
				x, y := random.IntN(640-w), random.IntN(480-h)
				box := sample.BoxOf(sample.Rect{Top: float64(y), Left: float64(x), Bottom: float64(y + h), Right: float64(x + w)}, format)
				tally.add([][4]float32{box, {-1, -1, -1, -1}}, []float32{float32(w * h), 0})
			}
			assert.Equal(t, format != augment.XYWH, tally.mayBeCentres() || tally.mayBeCorners(), "%s, seed %d", format, seed)
		}
	}
}

func TestAStrayBoxDoesNotTurnFractionsIntoPixels(t *testing.T) {
	files := layout("a.png", "list.csv", "image,xmin,ymin,xmax,ymax\na.png,.25,.25,.5,.5\na.png,.5,.5,.75,.75\na.png,.25,.25,75,.75\n")
	opts := Options{FS: files, Targets: &augment.Targets{Boxes: &augment.BoxTarget{}}}
	_, _, err := readAll(t, opts, "list.csv")
	require.ErrorContains(t, err, "2 boxes run from 0 to 1, but not [0.25 0.25 75 0.75]")

	opts.Targets.Boxes.InputNormalized = true
	records, _, err := readAll(t, opts, "list.csv")
	if assert.NoError(t, err) {
		assert.True(t, records[0].BoxesNormalized)
	}
}

func TestABBoxOfCornersIsNotTakenForSizes(t *testing.T) {
	for _, format := range []augment.BoxFormat{augment.XYWH, augment.XYXY, augment.YXYX} {
		random, list := rand.New(rand.NewPCG(1, 0)), "image,bbox\n"
		for range 12 {
			x, y := 50*random.Float64(), 50*random.Float64()
			list += fmt.Sprintf("a.png,%v\n", sample.BoxOf(sample.Rect{Top: y, Left: x, Bottom: y + 20, Right: x + 20}, format))
		}
		opts := Options{FS: layout("a.png", "list.csv", list), Targets: &augment.Targets{Boxes: &augment.BoxTarget{}}}
		records, _, err := readAll(t, opts, "list.csv")
		if format != augment.XYWH {
			require.ErrorContains(t, err, "look like corners")
			opts.Targets.Boxes.InputFormat = format
			records, _, err = readAll(t, opts, "list.csv")
		}
		require.NoError(t, err)
		assert.Equal(t, format, records[0].BoxFormat)
	}
}
