package kernels

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
)

// A trial is one randomly drawn pass.
type trial struct {
	src    *raster.Image
	out    raster.Size
	format *Format // nil keeps the source's type
	run    func(w *Workspace, dst Target, src *raster.Image) error
	about  any
}

// holdTiers draws n trials and requires the reference's bytes of every tier, with
// the source and the target against guard pages at either end. One workspace
// serves all, so that stale tables and scratch would show.
func holdTiers(t *testing.T, n int, draw func(r *rand.Rand) trial) {
	t.Helper()
	n = property.Trials(n)
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(7, uint64(n)))
		in, out := kerneltest.NewArena(t, 1<<24), kerneltest.NewArena(t, 1<<24)
		var reference, tested Workspace
		for range n {
			c := draw(r)
			gap := r.IntN(2) * r.IntN(9)
			restore := cpu.Use(cpu.Generic)
			want := bytes.Clone(c.runIn(t, &reference, in, out, kerneltest.Start, gap))
			restore()
			for _, edge := range []kerneltest.Edge{kerneltest.Start, kerneltest.End} {
				if got := c.runIn(t, &tested, in, out, edge, gap); !bytes.Equal(want, got) {
					at := 0
					for want[at] == got[at] {
						at++
					}
					require.Equalf(t, want[at], got[at], "byte %d of %v from %v with %d channels, format %+v: %+v", at, c.out, c.src.Size, c.src.Channels, c.format, c.about)
				}
			}
		}
	})
}

// runIn returns the whole target, whose rows are gap pixels wider than the output.
func (c *trial) runIn(t *testing.T, w *Workspace, in, out *kerneltest.Arena, edge kerneltest.Edge, gap int) []byte {
	t.Helper()
	src := *c.src
	src.Pix = in.Place(src.Pix, edge)
	format := Format{DType: src.DType}
	if c.format != nil {
		format = *c.format
	}
	store, err := NewStore(src.Channels, src.DType, format)
	require.NoError(t, err)
	canvas := raster.Size{H: c.out.H, W: c.out.W + gap}
	pix := out.Slice(canvas.H*canvas.W*src.Channels*format.DType.Size(), edge)
	repeat(pix, []byte{0xa5})
	require.NoError(t, c.run(w, store.Into(pix, canvas).Crop(c.out.Bounds()), &src))
	return pix
}

// randomSide favours 1, and the lengths around a few vectors.
func randomSide(r *rand.Rand, most int) int {
	switch r.IntN(8) {
	case 0:
		return 1
	case 1:
		return 1 + r.IntN(8)
	case 2:
		return min(8<<r.IntN(5)+r.IntN(3)-1, most)
	}
	return 1 + r.IntN(most)
}

func randomSize(r *rand.Rand, h, w int) raster.Size {
	return raster.Size{H: randomSide(r, h), W: randomSide(r, w)}
}

// randomImage is mostly uint8, sometimes of extreme values only, at an odd stride.
func randomImage(r *rand.Rand, size raster.Size) *raster.Image {
	m := &raster.Image{Size: size, Channels: []int{1, 1, 2, 3, 3, 3, 4, 4, 5, 6}[r.IntN(10)], DType: raster.Uint8}
	if r.IntN(10) == 0 {
		m.DType = raster.Float32
	}
	m.Stride = m.RowBytes() + r.IntN(2)*r.IntN(20)*m.DType.Size()
	m.Pix = make([]byte, (m.H-1)*m.Stride+m.RowBytes())
	if m.DType == raster.Float32 {
		for i, floats := 0, slice.Cast[float32](m.Pix); i < len(floats); i++ {
			floats[i] = 255 * r.Float32()
		}
		return m
	}
	style := r.IntN(8)
	for i := range m.Pix {
		m.Pix[i] = byte(r.Uint32())
		switch style {
		case 0:
			m.Pix[i] = 255
		case 1, 2:
			m.Pix[i] = m.Pix[i] & 1 * 255
		}
	}
	return m
}

func randomOrientation(r *rand.Rand) raster.Orientation {
	return raster.Orientation{Transpose: r.IntN(2) == 0, FlipX: r.IntN(2) == 0, FlipY: r.IntN(2) == 0}
}

// randomFormat is nil half of the time.
func randomFormat(r *rand.Rand, channels int) *Format {
	if r.IntN(2) == 0 {
		return nil
	}
	f := &Format{
		DType:  raster.Uint8 + raster.DType(r.IntN(5)),
		Planar: r.IntN(2) == 0,
		BGR:    r.IntN(2) == 0 && (channels == 3 || channels == 4),
	}
	// Powers of two make ties; the extremes overflow and underflow the half types.
	scales := []float32{1, 0.5, -0.25, 1 / 127.5, 1 / 58.395, 1e-7, 300, 3e36, r.Float32()}
	for range channels * min(r.IntN(4), 1) {
		f.Scale = append(f.Scale, scales[r.IntN(len(scales))])
		f.Offset = append(f.Offset, []float32{0, -1, -64, r.Float32()}[r.IntN(4)])
	}
	if f.DType.Size() == 1 {
		f.Quantum = []float32{0, 1.0 / 128, 1 / 127.5, 2, r.Float32()}[r.IntN(5)]
		f.ZeroPoint = lowestOf(f.DType) + r.IntN(256)
	}
	return f
}

func newImage(t *testing.T, size raster.Size, like *raster.Image) *raster.Image {
	t.Helper()
	m, err := raster.New(size, like.Channels, like.DType)
	require.NoError(t, err)
	return m
}

func valueAt(m *raster.Image, x, y, c int) float64 {
	if m.DType == raster.Float32 {
		return float64(slice.Cast[float32](m.Row(y))[x*m.Channels+c])
	}
	return float64(m.Row(y)[x*m.Channels+c])
}

// requireNear holds m to a real-valued answer: uint8 within tolerance once that is
// clipped, and float32 within floatTolerance.
func requireNear(t *testing.T, m *raster.Image, tolerance, floatTolerance float64, about any, answer func(x, y, c int) float64) {
	t.Helper()
	for y := range m.H {
		for i := range m.W * m.Channels {
			x, c := i/m.Channels, i%m.Channels
			want, limit := answer(x, y, c), floatTolerance
			if m.DType == raster.Uint8 {
				want, limit = min(max(want, 0), 255), tolerance
			}
			if got := valueAt(m, x, y, c); !(math.Abs(got-want) <= limit) {
				require.Failf(t, "wrong value", "(%d, %d) channel %d of %v is %v, want %v: %+v", x, y, c, m.DType, got, want, about)
			}
		}
	}
}
