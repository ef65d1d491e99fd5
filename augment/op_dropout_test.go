package augment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// holesOf returns the top, left, height and width of each hole that a key draws.
func holesOf(c Config, s Sample, key rng.Key) (holes [][4]int) {
	for _, d := range must(must(New(c)).Explain(s, key)).Draws {
		if v := d.Values; len(v) == 4 {
			holes = append(holes, [4]int{int(v[0]), int(v[1]), int(v[2]), int(v[3])})
		}
	}
	return holes
}

func TestCoarseDropoutErasesItsHolesInOnePass(t *testing.T) {
	for i := range 40 {
		src, key := noise(1, hw(1+i, 50-i), 1+i%4), rng.Key{Index: i}
		op := CoarseDropout{Holes: Between(0, 6), Height: Between(1, 9), Width: Between(0.1, 0.9), Overhang: i%2 == 0, Value: []float64{7}}
		var erasures []Op
		for _, h := range holesOf(sized(src, op), Sample{Image: src}, key) {
			if h[2]*h[3] > 0 {
				erasures = append(erasures, Erase{Top: Const(h[0]), Left: Const(h[1]), Size: HW(h[2], h[3]), Value: op.Value})
			}
		}
		require.Equal(t, apply(t, src, append(erasures, Invert{})...), must(Apply(src, key, op, Invert{})))
		require.Len(t, must(must(New(sized(src, op, Invert{}))).Explain(Sample{Image: src}, key)).Passes, 1)
	}
}

// Albumentations 2.0.8 draws counts and pixels with both ends, truncates shares, and keeps holes inside.
func TestCoarseDropoutDrawsAsAlbumentations(t *testing.T) {
	src, seen := noise(1, hw(4, 30), 1), [5]map[int]bool{{}, {}, {}, {}, {}}
	for i := range 300 {
		holes := holesOf(sized(src, CoarseDropout{Height: Between(3, 9)}), Sample{Image: src}, rng.Key{Index: i})
		seen[0][len(holes)] = true
		for _, h := range holes {
			seen[1][h[2]], seen[2][h[3]], seen[3][h[0]], seen[4][h[1]+h[3]] = true, true, true, true
		}
	}
	require.Equal(t, []map[int]bool{{1: true, 2: true}, {3: true, 4: true}, {3: true, 4: true, 5: true}, {0: true, 1: true}}, seen[:4])
	require.Len(t, seen[4], 30-2, "the right edges")
}

func TestCoarseDropoutFillsAMaskOnlyIfAsked(t *testing.T) {
	src := flat(hw(20, 30), 9)
	for _, target := range []MaskTarget{{}, {DType: raster.Int32}, {DType: raster.Int32, Fill: Const(-1), Remap: map[int]int{255: 3}}} {
		for _, fills := range []bool{false, true} {
			c := sized(src, CoarseDropout{FillMask: fills}, Flip{})
			c.Targets.Mask = &target
			batch := run(t, c, Sample{Image: src, Mask: flat(src.Size, 5)}, rng.Key{})
			fill, _ := target.Fill.Or(255).Constant()
			require.Contains(t, values[uint8](batch, "image"), byte(0))
			for i, level := range values[uint8](batch, "image") {
				want := map[bool]int{false: 5, true: fill}[fills && level == 0]
				if target.DType == 0 {
					require.EqualValues(t, want, values[uint8](batch, "mask")[i])
				} else {
					require.EqualValues(t, want, values[int32](batch, "mask")[i])
				}
			}
		}
	}
	require.ErrorContains(t, tryRun(sized(src, CoarseDropout{FillMask: true}), Sample{}), "fill_mask: there is no mask")
	require.ErrorContains(t, tryRun(sized(src, CoarseDropout{Width: Between(0.5, 1)}), Sample{}), "width: must be shares of the image that are below 1, or whole pixels")
}
