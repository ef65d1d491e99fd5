package kernels

import (
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

var sweeps = flag.String("sweeps", "testdata", "the folder with what testdata/library_resizes.py printed for each library")

// eachLibraryResize does the resize on each line of a sweep. check is given the result, and the rest of the line.
func eachLibraryResize(t *testing.T, name string, arithmetic Arithmetic, dtype raster.DType, check func(got []byte, answer *strings.Reader, line string)) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(*sweeps, name+".txt"))
	require.NoError(t, err)
	require.NotEmpty(t, text)
	var w Workspace
	for number, line := range slices.Collect(strings.Lines(string(text))) {
		r, fields := Resize{Arithmetic: arithmetic, Antialias: arithmetic != OpenCV}, strings.NewReader(line)
		var filter string
		var channels int
		_, err := fmt.Fscan(fields, &filter, &channels, &r.Y.Src, &r.X.Src, &r.Y.Dst, &r.X.Dst, &r.X.From, &r.Y.From, &r.X.To, &r.Y.To)
		require.NoError(t, err, line)
		r.Filter, r.X.Count, r.Y.Count = Filter(slices.Index(filterNames[:], filter)), r.X.Dst, r.Y.Dst

		src := newImage(t, raster.Size{H: r.Y.Src, W: r.X.Src}, &raster.Image{Channels: channels, DType: dtype})
		fillAsSweep(src, number)
		dst, part := newImage(t, r.outSize(), src), src.Crop(r.Reads())
		require.NoError(t, w.Resize(Into(dst), &part, r), line)
		check(dst.Pix, fields, line)
	}
}

// fillAsSweep gives a packed image the pixels that the script gives it.
func fillAsSweep(m *raster.Image, number int) {
	for i := range m.H * m.W * m.Channels {
		state := uint32(i+number) * 0x9e3779b1
		v := byte((state ^ state>>15) * 0x85ebca6b >> 24)
		if number%3 == 0 {
			v = v >> 7 * 255
		}
		if m.DType == raster.Uint8 {
			m.Pix[i] = v
		} else {
			slice.Cast[float32](m.Pix)[i] = float32(v)
		}
	}
}

func TestEachArithmeticGivesItsLibrarysBytes(t *testing.T) {
	for _, arithmetic := range []Arithmetic{Pillow, Torch, OpenCV} {
		t.Run(arithmetic.String(), func(t *testing.T) {
			kerneltest.EachTier(t, func(t *testing.T) {
				eachLibraryResize(t, strings.ToLower(arithmetic.String()), arithmetic, raster.Uint8, func(got []byte, answer *strings.Reader, line string) {
					var want uint32
					if _, err := fmt.Fscan(answer, &want); err != nil || want != crc32.ChecksumIEEE(got) {
						t.Errorf("other bytes than the library's: %s", line)
					}
				})
			})
		})
	}
}

func TestFloatsAreNearTorchs(t *testing.T) {
	const tolerance = 1e-5 * 255 * 0.224 // 1e-5, once normalised for ImageNet
	eachLibraryResize(t, "torch-float32", Torch, raster.Float32, func(got []byte, answer *strings.Reader, line string) {
		values := slice.Cast[float32](got)
		for i := range int64(8) {
			var want float32
			_, err := fmt.Fscan(answer, &want)
			require.NoError(t, err, line)
			require.InDelta(t, want, values[int64(len(values)-1)*i/7], tolerance, line)
		}
	})
}
