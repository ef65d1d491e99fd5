package plan

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// rippled returns a distortion of a square of 100 pixels, whose nodes stray by so many cells. From a half on, it folds.
func rippled(t *testing.T, r *rand.Rand, smooth bool, cells float64) *Stage {
	t.Helper()
	p, axis := Plan{Shape: Shape{Size: raster.Size{H: 100, W: 100}}}, kernels.MeshAxis{Step: 5, Cells: 20}
	m, err := p.Distort(kernels.Mesh{Across: axis, Down: axis, Smooth: smooth}, Sampling{})
	require.NoError(t, err)
	for i := range m.Nodes {
		m.Nodes[i] = float32((2*r.Float64() - 1) * cells * axis.Step)
	}
	return &p.Stages[0]
}

func TestPointsLandWhereTheyAreShown(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, smooth := range []bool{true, false} {
		for _, cells := range []float64{0.01, 0.3, 1, 2, 5, 20} {
			s, lost := rippled(t, r, smooth, cells), 0
			forward := s.Forward()
			for range 5000 {
				p := sample.Point{Y: 100 * r.Float64(), X: 100 * r.Float64()}
				q, found := forward.Point(p)
				if !found {
					lost++
					continue
				}
				shown, _ := s.Source(q)
				require.Less(t, math.Hypot(shown.X-p.X, shown.Y-p.Y), 0.01, "%v cells, smooth %v", cells, smooth)
			}
			if cells <= 1 {
				require.Zero(t, lost, "%v cells, smooth %v", cells, smooth)
			}
			require.Less(t, lost, 50, "even a scrambled image keeps 99 points in 100")
		}
	}
}

func TestBoundsFollowTheOutline(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		s, top, left := rippled(t, r, true, 0.4), 10+30*r.Float64(), 10+30*r.Float64()
		box, forward := sample.Rect{Top: top, Left: left, Bottom: top + 5 + 40*r.Float64(), Right: left + 5 + 40*r.Float64()}, s.Forward()
		shown := sample.Rect{Top: 100, Left: 100}
		for y := box.Top - 3; y < box.Bottom+3; y += 0.13 {
			for x := box.Left - 3; x < box.Right+3; x += 0.13 {
				if p, _ := s.Source(sample.Point{Y: y, X: x}); p.X > box.Left && p.X < box.Right && p.Y > box.Top && p.Y < box.Bottom {
					shown = sample.Rect{Top: min(shown.Top, y), Left: min(shown.Left, x), Bottom: max(shown.Bottom, y), Right: max(shown.Right, x)}
				}
			}
		}
		got := forward.Bounds(box)
		require.InDeltaSlice(t, []float64{shown.Top, shown.Left, shown.Bottom, shown.Right}, []float64{got.Top, got.Left, got.Bottom, got.Right}, 0.2)
	}
}

func TestALargeMeshIsBorrowed(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	axis := kernels.MeshAxis{Step: 1, Cells: 1000}
	var one, other Plan
	m, err := one.Distort(kernels.Mesh{Across: axis, Down: axis}, Sampling{})
	require.NoError(t, err)
	lent := &m.Nodes[0]
	one.Clear()
	require.Nil(t, m.Nodes)
	m, err = other.Distort(kernels.Mesh{Across: axis, Down: axis}, Sampling{})
	require.NoError(t, err)
	require.Same(t, lent, &m.Nodes[0])

	axis.Cells = 50000
	_, err = one.Distort(kernels.Mesh{Across: axis, Down: axis}, Sampling{})
	require.ErrorContains(t, err, "over the limit")
}
