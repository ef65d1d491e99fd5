package jpeg

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// A survey that is not trusted gives the right pixels too, but gains nothing.
func TestSurveyFindsTheLastPart(t *testing.T) {
	file := patchwork(t, 512, 2048, 90)
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		want := decodeWhole(t, &d, file, 3, 1)
		for cores := 2; cores <= maxParts; cores++ {
			got, err := raster.New(d.Size, 3, raster.Uint8)
			require.NoError(t, err)
			require.NoError(t, d.Decode(got, image.Point{}, 1, cores))
			require.True(t, bytes.Equal(want.Pix, got.Pix))
			last := d.crew.survey.lastBefore(d.frame.mcus.X*d.frame.mcus.Y, d.first.at)
			assert.Equal(t, d.crew.survey.pieces[cores-1].to, last.before, "%d cores", cores)
		}
	})
}

func TestDamageIsFoundAlikeOnAnyNumberOfCores(t *testing.T) {
	var x trial
	rng := rand.New(rand.NewPCG(1, 2))
	sound := patchwork(t, 256, 1024, 85)
	for range 12 {
		file := bytes.Clone(sound)
		at := 700 + rng.IntN(len(file)-710)
		copy(file[at:], []string{"\xff\xd9", "\xff\xd0", "\xff\xff\x00", "\xff\x00\xff\x00\xff\x00", "\x00\x00\x00\x00"}[rng.IntN(5)])
		x.check(t, file, rng.Uint64())
	}
}

type panicking struct{ part int }

func (p panicking) Part(i, from, to int) (_ raster.BandWriter, top, bottom int) {
	return panicking{p.part - i}, from, to
}

func (p panicking) WriteBand(*raster.Image) {
	if p.part == 0 {
		panic("in the sink")
	}
}

func TestPanicOnAnyCoreReachesTheCaller(t *testing.T) {
	var d Decoder
	require.NoError(t, d.Reset(patchwork(t, 256, 1024, 85), usual))
	for part := range 3 {
		assert.PanicsWithValue(t, "in the sink", func() { _ = d.DecodeBands(panicking{part}, d.Bounds(), 3, 1, 3) })
	}
}
