package boxformat

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/sample"
)

func TestNoFormatIsEverTakenForAnother(t *testing.T) {
	for seed := range uint64(400) {
		for _, format := range sample.BoxFormats {
			random := rand.New(rand.NewPCG(seed, 0))
			n := []int{1, 2, 5, 11, 100}[seed%5]
			var tally Tally
			for range n {
				w, h := 5+random.IntN(400), 5+random.IntN(300)
				x, y := random.IntN(640-w), random.IntN(480-h)
				box := sample.BoxOf(sample.Rect{Top: float64(y), Left: float64(x), Bottom: float64(y + h), Right: float64(x + w)}, format)
				tally.Add([][4]float32{box, {-1, -1, -1, -1}}, []float32{float32(w * h), 0}[:2*(seed%2)])
			}
			tally.Add([][4]float32{{90, 1, 30, 40}}, nil) // a mistake, in all formats but one
			found, err := tally.Format("bbox")
			if format != sample.XYWH {
				require.ErrorContains(t, err, "targets.boxes.input_format", "%d of %s, seed %d", n, format, seed)
			} else if n == 100 {
				require.Equal(t, sample.XYWH, found, "seed %d", seed)
			}
		}
	}
}

func TestAreasRuleOutCorners(t *testing.T) {
	boxes := [][4]float32{{10, 10, 50, 50}, {20, 5, 80, 60}}
	var without, with Tally
	without.Add(boxes, nil)
	_, err := without.Format("bbox")
	require.ErrorContains(t, err, "as xyxy, yxyx, xywh or cxcywh")
	with.Add(boxes, []float32{2500, 4800})
	format, err := with.Format("bbox")
	require.NoError(t, err)
	assert.Equal(t, sample.XYWH, format)
}

func TestLaterBoxesMustHaveTheSameUnits(t *testing.T) {
	pixels, fractions := [][4]float32{{1, 1, 30, 30}}, [][4]float32{{0.1, 0.1, 0.5, 0.5}}
	require.NoError(t, CheckUnits(pixels, false))
	require.NoError(t, CheckUnits(fractions, true))
	require.ErrorContains(t, CheckUnits(pixels, true), "but not [1 1 30 30]")
	require.ErrorContains(t, CheckUnits(fractions, false), "runs from 0 to 1")
}
