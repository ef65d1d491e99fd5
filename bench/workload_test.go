package bench

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/bench/internal/workload"
	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/raster"
)

// A setup prepares its inputs, and returns their mean size in bytes and the function
// that does image i.
type setup func(tb testing.TB) (bytes int, do func(i int) error)

type namedWorkload struct {
	name string
	setup
}

var workloads = []namedWorkload{
	{"keras", fromPixels("keras")},
	{"train", fromPixels("imagenet-train")},
	{"train_with_mask", withMask("imagenet-train", raster.Uint8)},
	{"train_with_int32_mask", withMask("imagenet-train", raster.Int32)},
	{"keras_with_mask", withMask("keras", raster.Uint8)},
	{"deit", fromPixels("deit")},
	{"decode", decodeWhole(files)},
	{"decode_png", decodeWhole(pngs)},
	{"decode_webp_lossless", decodeFolder("webp_lossless", ".webp")},
	{"decode_tiff_lzw", decodeFolder("tiff_lzw", ".tif")},
	{"decode_bmp", decodeFolder("bmp", ".bmp")},
	{"train_jpeg", fromJPEG("imagenet-train")},
	{"train_jpeg_indexed", fromIndexedJPEG("imagenet-train")},
	{"eval_jpeg", fromJPEG("imagenet-eval")},
	{"yolo_jpeg", fromJPEG("yolo-train")},
}

func singleOps() (all []namedWorkload) {
	for _, op := range workload.Ops {
		all = append(all, namedWorkload{op.Name, single(op)})
	}
	return all
}

func BenchmarkWorkload(b *testing.B) {
	for _, w := range slices.Concat(singleOps(), workloads) {
		b.Run(w.name, func(b *testing.B) {
			bytes, do := w.setup(b)
			for _, tier := range cpu.Available() {
				b.Run(tier.String(), func(b *testing.B) {
					defer cpu.Use(tier)()
					b.SetBytes(int64(bytes))
					b.ReportAllocs()
					for i := range workload.BatchSize { // scratch and the batch's pages
						require.NoError(b, do(i))
					}
					for i := 0; b.Loop(); i++ {
						if err := do(i); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		})
	}
}
