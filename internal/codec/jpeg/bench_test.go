package jpeg

import (
	"bytes"
	"cmp"
	"flag"
	"image"
	stdjpeg "image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/raster"
)

var benchFiles = flag.String("photos", "$FIXPIX_CORPUS/photos/*", "the files that benchmarks decode")

func photos(b *testing.B) (files [][]byte) {
	b.Helper()
	paths, err := filepath.Glob(os.ExpandEnv(*benchFiles))
	require.NoError(b, err)
	if len(paths) == 0 {
		b.Skip("FIXPIX_CORPUS is not set")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(b, err)
		files = append(files, data)
	}
	return files
}

// trainingCrop draws as torchvision's RandomResizedCrop does.
func trainingCrop(rng *rand.Rand, whole image.Rectangle) image.Rectangle {
	for range 10 {
		area, ratio := float64(whole.Dx()*whole.Dy())*(0.08+0.92*rng.Float64()), math.Pow(4.0/3, 2*rng.Float64()-1)
		w, h := int(math.Round(math.Sqrt(area*ratio))), int(math.Round(math.Sqrt(area/ratio)))
		if 0 < w && w <= whole.Dx() && 0 < h && h <= whole.Dy() {
			return image.Rect(0, 0, w, h).Add(image.Pt(rng.IntN(whole.Dx()-w+1), rng.IntN(whole.Dy()-h+1)))
		}
	}
	return centralSquare(whole, 1)
}

func centralSquare(whole image.Rectangle, share float64) image.Rectangle {
	side := int(share * float64(min(whole.Dx(), whole.Dy())))
	return image.Rect(0, 0, side, side).Add(whole.Max.Sub(image.Pt(side, side)).Div(2))
}

// BenchmarkDecode goes through all the photos in one operation, and reports the time for each.
func BenchmarkDecode(b *testing.B) {
	files := photos(b)
	var d Decoder
	indexes := make([]*Index, len(files))
	for i, data := range files {
		indexes[i] = indexOf(b, &d, data)
	}
	all := func(_ *rand.Rand, r image.Rectangle) image.Rectangle { return r }
	centre := func(_ *rand.Rand, r image.Rectangle) image.Rectangle { return centralSquare(r, 0.875) }
	for _, tier := range cpu.Available() {
		for _, c := range []struct {
			name           string
			region         func(*rand.Rand, image.Rectangle) image.Rectangle
			factor         int
			build, indexed bool
		}{
			{"whole", all, 1, false, false},
			{"crop", trainingCrop, 1, false, false},
			{"crop-building-index", trainingCrop, 1, true, false},
			{"crop-with-index", trainingCrop, 1, false, true},
			{"centre", centre, 1, false, false},
			{"half", all, 2, false, false},
			{"eighth", all, 8, false, false},
		} {
			b.Run(tier.String()+"/"+c.name, func(b *testing.B) {
				defer cpu.Use(tier)()
				var dst raster.Image
				rng := rand.New(rand.NewPCG(1, 2))
				perImage(b, files, func(i int) error {
					if err := d.Reset(files[i], usual); err != nil {
						return err
					}
					if c.build {
						d.BuildIndex()
					}
					if c.indexed {
						d.UseIndex(indexes[i])
					}
					r := c.region(rng, d.bounds(c.factor))
					return cmp.Or(dst.Reshape(raster.Size{H: r.Dy(), W: r.Dx()}, 3, raster.Uint8), d.Decode(&dst, r.Min, c.factor, 1))
				})
			})
		}
	}
}

// BenchmarkStandardLibrary stops at YCbCr planes, which is less work.
func BenchmarkStandardLibrary(b *testing.B) {
	files := photos(b)
	perImage(b, files, func(i int) error {
		_, err := stdjpeg.Decode(bytes.NewReader(files[i]))
		return err
	})
}

func perImage(b *testing.B, files [][]byte, decode func(i int) error) {
	b.Helper()
	for b.Loop() {
		for i := range files {
			if err := decode(i); err != nil { // require would cost a tenth of a tiny file's time
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(files)), "µs/image")
	b.ReportMetric(0, "ns/op")
}
