package kernels

import (
	"fmt"
	"hash/crc32"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// testdata/opencv_filters.py prints the sweep.
func TestFiltersGiveOpenCVsBytes(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(*sweeps, "opencv-filters.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, text)
	kerneltest.EachTier(t, func(t *testing.T) {
		var w Workspace
		for number, line := range slices.Collect(strings.Lines(string(text))) {
			var (
				shape = raster.Image{DType: raster.Uint8}
				want  uint32
				name  string
			)
			fields := strings.NewReader(line)
			_, err := fmt.Fscan(fields, &shape.Channels, &shape.H, &shape.W, &want, &name)
			require.NoError(t, err, line)
			src, dst := newImage(t, shape.Size, &shape), newImage(t, shape.Size, &shape)
			for i := range src.Pix {
				state := uint32(i+number) * 0x9e3779b1
				src.Pix[i] = byte((state^state>>15)*0x85ebca6b>>(24+number%8)) + byte(i/64)
			}
			require.NoError(t, filterAsSweep(&w, Into(dst), src, name, fields), line)
			require.Equal(t, want, crc32.ChecksumIEEE(dst.Pix), line)
		}
	})
}

func filterAsSweep(w *Workspace, dst Target, src *raster.Image, name string, fields *strings.Reader) error {
	var args []float64
	for v := 0.0; ; args = append(args, v) {
		if _, err := fmt.Fscan(fields, &v); err != nil {
			break
		}
	}
	switch name {
	case "clahe":
		return w.CLAHE(dst, src, args[0], raster.Size{H: int(args[1]), W: int(args[2])})
	case "median":
		return w.Median(dst, src, int(args[0]))
	}
	var offsets []image.Point
	for yx := range slices.Chunk(args, 2) {
		offsets = append(offsets, image.Pt(int(yx[1]), int(yx[0])))
	}
	return w.Average(dst, src, offsets)
}

// The sums are of OpenCV 5.0's COLOR_RGB2LAB and COLOR_LAB2RGB, on all 16,777,216 pixels with the
// first byte changing fastest, and a fourth byte of 0.
func TestLabGivesOpenCVsBytesForEveryColour(t *testing.T) {
	if testing.Short() {
		t.Skip("it converts every colour")
	}
	kerneltest.EachTier(t, func(t *testing.T) {
		const n = 1 << 12
		src, dst := make([]byte, 4*n), make([]byte, 4*n)
		forward, back := crc32.NewIEEE(), crc32.NewIEEE()
		for first := 0; first < 1<<24; first += n {
			for i := range n {
				putFour(src[4*i:], byte(i), byte((first+i)>>8), byte(first>>16), 0)
			}
			labCurves().toLab(dst, src, n)
			forward.Write(dst)
			labCurves().fromLab(dst, src, n)
			back.Write(dst)
		}
		require.Equal(t, []uint32{1887754803, 4050188513}, []uint32{forward.Sum32(), back.Sum32()})
	})
}
