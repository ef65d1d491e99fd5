package augment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

var caffe = Normalize{Mean: []float64{103, 116, 123}, Std: []float64{1, 2, 4}, MaxValue: Const(1.0)}

func TestToBGRListsBlueFirst(t *testing.T) {
	src := flat(hw(1, 1), 200, 100, 50)
	require.Equal(t, []byte{50, 100, 200}, apply(t, src, ToBGR{}).Pix)
	require.Equal(t, []byte{3, 2, 1, 4}, apply(t, flat(hw(1, 1), 1, 2, 3, 4), ToBGR{}).Pix)
	require.Equal(t, []float32{-53, -8, 19.25}, values[float32](run(t, sized(src, ToBGR{}, caffe), Sample{Image: src}, rng.Key{}), "image"))
	require.ErrorContains(t, tryRun(sized(line[uint8](1), ToBGR{}), Sample{}), "steps[0].to_bgr: needs 3 or 4 channels")
}

func TestASwapThatAScalingTakesOverGivesTheSameBytes(t *testing.T) {
	exact := caffe
	exact.Arithmetic = ArithmeticTorchvision
	src, pad := noise(1, hw(9, 40), 3), CenterCrop{Size: HW(12, 44), Value: []float64{1, 2, 3}}
	sample := Sample{Image: src, Images: map[string]raster.Source{"scaled": noise(2, src.Size, 3), "plain": src}}
	for _, after := range [][]Op{{caffe}, {exact}, {Rescale{Scale: Const(2.0)}, caffe}, {caffe, GaussianBlur{Sigma: Const(1.0)}}} {
		for _, output := range []Output{{}, {BGR: true, Layout: NCHW}} {
			arrays := func(swap Op) []Array {
				c := sized(src, append([]Op{pad, swap}, after...)...)
				c.Output, c.Targets.Images = output, []ImageTarget{{Name: "scaled", Scale: true}, {Name: "plain"}}
				return run(t, c, sample, rng.Key{}).Arrays()
			}
			require.Equal(t, arrays(WithProbability(Const(1.0), ToBGR{})), arrays(ToBGR{}))
		}
	}
	explained := must(must(New(sized(src, pad, ToBGR{}, caffe))).Explain(sample, rng.Key{}))
	require.Len(t, explained.Passes, 1)
}
