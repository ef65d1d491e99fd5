package augment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func TestPaddingBeforeAWarpOrAMixCountsAsPicture(t *testing.T) {
	for _, op := range []Op{Rotate{Degrees: Const(20.0)}, Mosaic{Size: HW(8, 8)}} {
		pipe := must(New(Config{
			Steps:  []Op{Letterbox{Size: HW(8, 8)}, op, PadToBoundingBox{Size: HW(12, 10)}},
			Output: Output{Arrays: []OutputArray{{Name: "real", From: FromSize, DType: raster.Int32}}},
		}))
		batch, wide := must(pipe.NewBatch(1)), Sample{Image: noise(1, hw(4, 16), 3)}
		require.NoError(t, pipe.Apply(batch.Row(0), set{wide, wide}.sample(0), rng.Key{}))
		require.Equal(t, []int32{8, 8}, values[int32](batch, "real"))
	}
}
