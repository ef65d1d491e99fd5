package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
)

func TestTheBrightestLampsAreFoundInTheFrame(t *testing.T) {
	d, err := newDetector()
	require.NoError(t, err)
	for name, brightestFirst := range map[string][]lamp{
		"more than k":          {{300, 410, 250}, {100.5, 120.25, 210}, {440, 250, 170}, {60, 500, 120}},
		"where crops leave it": {{465, 625, 250}, {15, 15, 200}, {20, 620, 150}},
		"fewer than k":         {{240, 320, 90}},
		"none":                 {},
	} {
		file, err := photograph(brightestFirst...)
		require.NoError(t, err)
		found, err := d.detect(fixpix.Bytes(file))
		require.NoError(t, err)
		require.Len(t, found, min(k, len(brightestFirst)), name)
		for i, at := range found {
			assert.InDeltaSlice(t, []float64{brightestFirst[i].y, brightestFirst[i].x}, []float64{at.Y, at.X}, 0.25, name)
		}
	}
}
