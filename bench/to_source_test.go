package bench

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

// BenchmarkToSource has the cases that python/benchmarks/to_source.py times beside OpenCV and torch.
func BenchmarkToSource(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	ids, scores := make([]uint8, 640*640), make([]float32, 21*160*160)
	for i := range scores {
		ids[i%len(ids)], scores[i] = uint8(random.Uint32()), random.Float32()
	}
	for _, way := range []struct {
		name      string
		transform augment.Transform
	}{
		{"letterbox", augment.Transform{{2, 0, 0}, {0, 2, -280}, {0, 0, 1}}},
		{"rotated", augment.Transform{{2.4, -0.7, 96}, {0.7, 2.4, -632}, {0, 0, 1}}},
	} {
		for _, what := range []struct {
			name string
			augment.Prediction
		}{
			{"ids", augment.Prediction{Array: augment.ArrayOf(ids, 640, 640)}},
			{"heat", augment.Prediction{Array: augment.ArrayOf(scores[:160*160], 160, 160)}},
			{"nchw", augment.Prediction{Array: augment.ArrayOf(scores, 21, 160, 160), Layout: augment.NCHW}},
			{"nhwc", augment.Prediction{Array: augment.ArrayOf(scores, 160, 160, 21), Layout: augment.NHWC}},
		} {
			b.Run(way.name+"_"+what.name, func(b *testing.B) {
				p := augment.Placement{Transform: way.transform, InputSize: raster.Size{H: 640, W: 640}, SourceSize: raster.Size{H: 720, W: 1280}}
				var dst augment.Array
				err := p.ToSource(&dst, what.Prediction)
				for b.ReportAllocs(); err == nil && b.Loop(); {
					err = p.ToSource(&dst, what.Prediction)
				}
				require.NoError(b, err)
			})
		}
	}
}
