package augment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// The answers are OpenCV 5.0's, through its float32 HSV.
func TestHSVAgreesWithOpenCV(t *testing.T) {
	src := must(raster.Wrap([]byte{200, 30, 60, 10, 220, 90, 40, 90, 250, 128, 128, 128, 250, 240, 100, 0, 0, 0, 90, 60, 70, 255, 255, 255}, hw(1, 8), 3))
	for op, want := range map[HSV][]float64{
		{Hue: Const(0.015), Saturation: Const(1.5), Value: Const(0.7)}: {
			140, 0, 12.1, 0, 154, 72.5, 0, 25.9, 175, 89.6, 89.6, 89.6, 171.3, 175, 17.5, 0, 0, 0, 63, 31.5, 39.2, 178.5, 178.5, 178.5,
		},
		{Hue: Const(-0.015), Saturation: Const(0.4), Value: Const(1.35)}: {
			255, 168.3, 191.4, 157.6, 255, 186, 169.3, 197.4, 255, 172.8, 172.8, 172.8, 255, 245.4, 193.8, 0, 0, 0, 121.5, 105.3, 112.2, 255, 255, 255,
		},
		{Hue: Const(10.0 / 180), SaturationDelta: Const(20.0), ValueDelta: Const(-10.0)}: {
			190, 41.3, 13.6, 0, 210, 150, 40.6, 19.6, 240, 118, 118, 118, 196.6, 240, 77.2, 0, 0, 0, 80, 47.1, 47.1, 245, 245, 245,
		},
	} {
		require.InDeltaSlice(t, want, apply(t, src, op).Pix, 0.55)
		floats := Config{Input: Input{Size: Const(src.Size), DType: raster.Float32}, Steps: []Op{op}}
		require.InDeltaSlice(t, want, values[float32](run(t, floats, Sample{Image: src}, rng.Key{}), "image"), 0.051)
	}
}

func TestHSVThatChangesNothingKeepsEveryByte(t *testing.T) {
	src := noise(1, hw(200, 203), 3)
	require.Equal(t, src, apply(t, src, HSV{Hue: Const(1.0)}))
	require.Equal(t, src, apply(t, src, RandomHSV{Value: Const(0.0)}))
}

func TestAGrayImageHasOnlyAValue(t *testing.T) {
	got := apply(t, line[uint8](0, 100, 200), HSV{Hue: Const(0.3), SaturationDelta: Const(50.0), Value: Const(1.5), ValueDelta: Const(2.0)})
	require.Equal(t, []byte{2, 152, 255}, got.Pix)
}

func TestRandomHSVIsHSVByItsDraws(t *testing.T) {
	src := noise(1, hw(5, 9), 3)
	op := RandomHSV{Hue: Between(0.1, 0.1), Saturation: Between(0.5, 0.5), Value: Between(1.2, 1.2), SaturationDelta: Between(9, 9), ValueDelta: Between(-7, -7)}
	same := HSV{Hue: Const(0.1), Saturation: Const(0.5), Value: Const(1.2), SaturationDelta: Const(9.0), ValueDelta: Const(-7.0)}
	require.Equal(t, apply(t, src, same), apply(t, src, op))
	require.ErrorContains(t, tryRun(sized(src, RandomHSV{}), Sample{}), "needs at least one of hue")
}

func TestAHueInDegreesIsRefused(t *testing.T) {
	for _, op := range []Op{HSV{Hue: Const(-20.0)}, RandomHSV{Hue: Const(20.0)}, RandomHSV{Hue: Between(0, 20)}} {
		require.ErrorContains(t, tryRun(sized(noise(1, hw(2, 2), 3), op), Sample{}), "must be in turns")
	}
}
