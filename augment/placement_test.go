package augment_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func toSource[T Element](t *testing.T, p Placement, from Prediction) []T {
	t.Helper()
	var dst Array
	require.NoError(t, p.ToSource(&dst, from))
	return must(Elements[T](dst))
}

func scaledBy(x, y, left, top float64) Transform {
	return Transform{{x, 0, left}, {0, y, top}, {0, 0, 1}}
}

// The resizes are torch 2.10's interpolate, of the middle rows where the others are padding. The warps are
// OpenCV 5.0's warpPerspective with a replicated border, and -1 where a nearest one finds no pixel.
func TestToSourceAgreesWithTorchAndOpenCV(t *testing.T) {
	scores := []float32{0, 1, 4, 9, 16, 8, 2, 15, 13, 13, 15, 2, 8, 16, 9, 4, 1, 0, 1, 4}
	letterbox := Placement{scaledBy(7.0/20, 3.0/8, 0, -1.5), hw(16, 20), hw(3, 7)}
	for name, c := range map[string]struct {
		Placement
		want []float32
	}{
		"letterbox": {letterbox, []float32{
			8, 4.57143, 5.71429, 15, 13.5714, 13, 13, 11.5, 6.07143, 4.71429, 11.5, 13.6429, 13, 11, 15, 7.57143, 3.71429, 8, 13.7143, 13, 9,
		}},
		"antialias": {Placement{scaledBy(0.6, 0.5, 0, 0), hw(4, 5), hw(2, 3)}, []float32{3.85714, 8.11111, 12.8571, 5.97959, 5.47619, 8.16327}},
		"affine": {Placement{Transform{{0.9, 0.3, 0.23}, {-0.2, 0.8, 1.13}, {0, 0, 1}}, hw(4, 5), hw(5, 6)}, []float32{
			-1, -1, -1, 9.67308, 16, -1, 0, 1.51347, 7.05771, 12.1647, 12.9529, -1,
			-1, 8.40686, 4.5188, 10.9167, 11.5167, 6.83974, -1, 8.83718, 1.58611, 0.0576922, 0.967949, -1, -1, -1, -1, -1, -1, -1,
		}},
		"perspective": {Placement{Transform{{0.9, 0.3, 0.23}, {-0.2, 0.8, 1.13}, {0.02, 0.01, 1}}, hw(4, 5), hw(5, 6)}, []float32{
			-1, -1, -1, 11.5667, -1, -1, 0.0850623, 1.70407, 9.20784, 13.0129, 11.6174, -1,
			-1, 8.80468, 4.73623, 9.44276, 5.87046, -1, -1, 6.87333, 1.00807, -1, -1, -1, -1, -1, -1, -1, -1, -1,
		}},
	} {
		got := toSource[float32](t, c.Placement, Prediction{Array: ArrayOf(scores, 4, 5), Fill: -1})
		require.InDeltaSlice(t, c.want, got, 3e-4, name)
	}
	ids := []uint16{0, 1, 4, 9, 16, 8, 2, 15, 13, 13, 15, 2, 8, 16, 9, 4, 1, 0, 1, 4}
	nearestExact := []uint16{8, 2, 2, 15, 13, 13, 13, 15, 2, 2, 8, 16, 16, 9, 15, 2, 2, 8, 16, 16, 9}
	require.Equal(t, nearestExact, toSource[uint16](t, letterbox, Prediction{Array: ArrayOf(ids, 4, 5)}))
}

// A roundTrip is a mask whose ids are its pixels' numbers, after a random recipe.
type roundTrip struct {
	Placement
	mask  []int32
	steps []Op
}

// newRoundTrip's recipes pad only around the whole image, since a transform does not tell of other padding.
func newRoundTrip(t *testing.T, r *rand.Rand) roundTrip {
	source, input := hw(20+r.IntN(60), 20+r.IntN(60)), hw(4*(8+r.IntN(16)), 4*(8+r.IntN(16)))
	first := pick[Op](r, Flip{}, Flip{Mode: FlipVertical}, Rot90{K: Const(r.IntN(4))})
	steps := append([]Op{first}, pick(r,
		[]Op{Letterbox{Size: Const(input)}},
		[]Op{Letterbox{Size: Const(input)}, RandomFlip{}},
		[]Op{Resize{Shorter: Const(30 + r.IntN(70))}, CenterCrop{Size: Const(input)}},
		[]Op{RandomResizedCrop{Size: Const(input)}},
		[]Op{ScaleJitter{Size: Const(input), Scale: Const(Range{Lo: 0.5, Hi: 2})}},
		[]Op{CenterCrop{Size: HW(120, 120)}, Rotate{Degrees: Const(360 * r.Float64()), Fill: FillConstant}, CenterCrop{Size: Const(input)}},
		[]Op{Resize{Size: Const(input)}, Affine{Zoom: Const(0.7 + r.Float64()), Shear: Const(Point{X: 15 * r.Float64()}), Degrees: Const(5.0), Fill: FillConstant}},
		[]Op{Resize{Size: Const(input)}, RandomPerspective{Distortion: Const(0.3), Fill: FillConstant}},
	)...)
	ids := make([]int32, source.H*source.W)
	for i := range ids {
		ids[i] = int32(i)
	}
	c := Config{Steps: steps, Targets: Targets{Mask: &MaskTarget{DType: raster.Int32, Fill: Const(-1)}}}
	batch := run(t, c, Sample{Image: flat(source, 1, 2, 3), Mask: must(raster.Wrap(ids, source, 1))}, rng.Key{Seed: r.Int64()})
	trip := roundTrip{batch.Row(0).Placement(), values[int32](batch, "mask"), steps}
	require.Equal(t, [2]raster.Size{input, source}, [2]raster.Size{trip.InputSize, trip.SourceSize})
	return trip
}

// depthIn returns how far a point is inside an image, which is negative outside.
func depthIn(s raster.Size, p Point) float64 {
	return min(p.X, p.Y, float64(s.W)-p.X, float64(s.H)-p.Y)
}

func centreOf(i int, s raster.Size) Point {
	return Point{Y: float64(i/s.W) + 0.5, X: float64(i%s.W) + 0.5}
}

// cellAt returns how far in the source a cell of some stride reaches from a point of the input.
func (p *roundTrip) cellAt(at Point, stride float64) float64 {
	r := p.Transform.Rect(Rect{Top: at.Y, Left: at.X, Bottom: at.Y + stride, Right: at.X + stride})
	return max(r.Bottom-r.Top, r.Right-r.Left)
}

func TestAMaskComesBackWhereItWas(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		trip := newRoundTrip(t, r)
		forward, padding := trip.Transform.Inverse(), 0
		for i, id := range toSource[int32](t, trip.Placement, Prediction{Array: ArrayOf(trip.mask, trip.InputSize.H, trip.InputSize.W), Fill: -2}) {
			want := centreOf(i, trip.SourceSize)
			at, got := forward.Point(want), centreOf(int(id), trip.SourceSize)
			switch depth := depthIn(trip.InputSize, at); {
			case math.Abs(depth) < 1e-3:
			case (depth < 0) != (id == -2):
				t.Fatalf("%v lies at %v, and has the id %d: %#v", want, at, id, trip.steps)
			case id == -1:
				padding++
			case id >= 0 && max(math.Abs(got.X-want.X), math.Abs(got.Y-want.Y)) > 1+1.5*trip.cellAt(at, 1):
				t.Fatalf("%v came from %v: %#v", want, got, trip.steps)
			}
		}
		require.Zero(t, padding, "%#v", trip.steps)
	}
}

// Each cell holds where it lies in the source, which interpolation keeps, and padding holds NaN.
func TestScoresComeBackWhereTheyWereWithoutPadding(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		trip, stride, channels := newRoundTrip(t, r), pick(r, 1, 2, 4), pick(r, 2, 3, 4, 5, 17)
		size, sourcePixels := hw(trip.InputSize.H/stride, trip.InputSize.W/stride), trip.SourceSize.H*trip.SourceSize.W
		valueAt := func(p Point, channel int) float64 { return [2]float64{p.X, p.Y}[channel%2] + float64(channel) }
		planar, packed := make([]float32, size.H*size.W*channels), make([]float32, size.H*size.W*channels)
		for i := range packed {
			cell, channel := centreOf(i/channels, size), i%channels
			at := trip.Transform.Point(Point{Y: cell.Y * float64(stride), X: cell.X * float64(stride)})
			if packed[i] = float32(valueAt(at, channel)); depthIn(trip.SourceSize, at) < -1e-3 {
				packed[i] = float32(math.NaN())
			}
			planar[channel*size.H*size.W+i/channels] = packed[i]
		}
		first := toSource[float32](t, trip.Placement, Prediction{ArrayOf(planar, channels, size.H, size.W), NCHW, -9})
		last := toSource[float32](t, trip.Placement, Prediction{ArrayOf(packed, 1, size.H, size.W, channels), NHWC, -9})
		forward := trip.Transform.Inverse()
		for i, got := range last {
			pixel, channel := centreOf(i/channels, trip.SourceSize), i%channels
			at, want := forward.Point(pixel), valueAt(pixel, channel)
			depth, cell := depthIn(trip.InputSize, at), trip.cellAt(at, float64(stride))
			tolerance := 0.1 // an antialiased ramp ripples
			switch {
			case math.Abs(depth) < 1e-3:
				continue
			case depth < 0:
				want, tolerance = -9, 0
			case depth < 8 || depthIn(trip.SourceSize, pixel) < 1+2*cell:
				tolerance = 0.5 + 2*cell
			}
			if other := first[channel*sourcePixels+i/channels]; !(math.Abs(float64(got)-want) <= tolerance && math.Abs(float64(got-other)) < 1e-4) {
				t.Fatalf("channel %d at %v is %v last and %v first, not %v; stride %d, %#v", channel, pixel, got, other, want, stride, trip.steps)
			}
		}
	}
}

func TestToSourceOfCropsThatLeaveTheImageAndOfSpecks(t *testing.T) {
	ids := Prediction{Array: ArrayOf([]int64{1, 2, 3, 4, 5, 1 << 40}, 2, 3), Fill: 9}
	for name, c := range map[string]struct {
		Transform
		source raster.Size
		want   []int64
	}{
		"over a corner":       {scaledBy(1, 1, -1, -1), hw(2, 3), []int64{5, 1 << 40, 9, 9, 9, 9}},
		"mirrored":            {scaledBy(-1, 1, 2, 0), hw(1, 3), []int64{2, 1, 9}},
		"turned":              {Transform{{0, -1, 2}, {1, 0, 1}, {0, 0, 1}}, hw(3, 2), []int64{9, 9, 4, 1, 5, 2}},
		"beside the image":    {scaledBy(1, 1, 50, 0), hw(1, 2), []int64{9, 9}},
		"sheared beside it":   {Transform{{1, 1, 50}, {0, 1, 0}, {0, 0, 1}}, hw(1, 2), []int64{9, 9}},
		"between two centres": {scaledBy(10, 10, -17, -11), hw(1, 2), []int64{5, 5}},
		"inside a pixel":      {scaledBy(0.01, 0.01, 0, 0), hw(1, 1), []int64{9}},
	} {
		require.Equal(t, c.want, toSource[int64](t, Placement{c.Transform, hw(2, 3), c.source}, ids), name)
	}
}

func TestToSourceTakesAnyTransformWithoutPanic(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		p := Placement{InputSize: hw(1+r.IntN(40), 1+r.IntN(40)), SourceSize: hw(1+r.IntN(9), 1+r.IntN(40))}
		for i := range 9 {
			if i%4 == 0 || i == 2 || i == 5 || r.IntN(4) == 0 {
				p.Transform[i/3][i%3] = r.NormFloat64() * pick(r, 1, 1, 1, 1, 10, 1e-4, 1e5, 1e-30, 1e30)
			}
		}
		size := hw(1+r.IntN(9), 1+r.IntN(9))
		var dst Array
		if p.ToSource(&dst, Prediction{Array: ArrayOf(slices.Repeat([]float32{1}, size.H*size.W), size.H, size.W), Fill: 1}) == nil {
			values := must(Elements[float32](dst))
			require.InDeltaSlice(t, []float32{1, 1}, []float32{slices.Min(values), slices.Max(values)}, 1e-5, "%v", p)
		}
	}
}

func TestToSourceKeepsTheAxes(t *testing.T) {
	p := Placement{scaledBy(2, 2, 0, 0), hw(4, 6), hw(8, 12)}
	for _, c := range []struct {
		layout      Layout
		shape, want []int
	}{
		{"", []int{2, 3}, []int{8, 12}}, {"", []int{1, 2, 3}, []int{1, 8, 12}}, {"", []int{2, 3, 1}, []int{8, 12, 1}},
		{"", []int{1, 1, 2, 3}, []int{1, 1, 8, 12}}, {NCHW, []int{3, 2, 1}, []int{3, 8, 12}}, {NHWC, []int{1, 2, 3}, []int{8, 12, 3}},
	} {
		var dst Array
		require.NoError(t, p.ToSource(&dst, Prediction{Array: ArrayOf(make([]bool, 6), c.shape...), Layout: c.layout}))
		require.Equal(t, Spec{DType: raster.Bool, Shape: c.want}, dst.Spec)
	}
}

func TestToSourceRefusesBadInput(t *testing.T) {
	for want, spoil := range map[string]func(p *Placement, from *Prediction, dst *Array){
		"the transform is zero":                  func(p *Placement, _ *Prediction, _ *Array) { *p = Row{}.Placement() },
		"[0 1 NaN] [0 0 1]] is not finite":       func(p *Placement, _ *Prediction, _ *Array) { p.Transform[1][2] = math.NaN() },
		"has no inverse":                         func(p *Placement, _ *Prediction, _ *Array) { p.Transform[1][1] = 0 },
		"the size of the model's input":          func(p *Placement, _ *Prediction, _ *Array) { p.InputSize.H = 0 },
		"the source's size":                      func(p *Placement, _ *Prediction, _ *Array) { p.SourceSize.W = -1 },
		"over the limit":                         func(p *Placement, _ *Prediction, _ *Array) { p.SourceSize = hw(1<<20, 1<<20) },
		"first or last: set Layout":              func(_ *Placement, from *Prediction, _ *Array) { from.Shape = []int{2, 2, 4} },
		"[1 16 1] could have":                    func(_ *Placement, from *Prediction, _ *Array) { from.Shape = []int{1, 16, 1} },
		"but one image's":                        func(_ *Placement, from *Prediction, _ *Array) { from.Shape = []int{2, 2, 2, 2} },
		"takes 20 bytes, not 16":                 func(_ *Placement, from *Prediction, _ *Array) { from.Shape = []int{4, 5} },
		"float32 scores, or ids, not float16":    func(_ *Placement, from *Prediction, _ *Array) { from.DType = raster.Float16 },
		"Fill: -1 does not fit uint8":            func(_ *Placement, from *Prediction, _ *Array) { from.Fill = -1 },
		"shares memory with the prediction":      func(_ *Placement, from *Prediction, dst *Array) { *dst = from.Array },
		"Layout must be nchw or nhwc, not \"x\"": func(_ *Placement, from *Prediction, _ *Array) { from.Layout = "x" },
	} {
		p, from, dst := Placement{scaledBy(1, 1, 0, 0), hw(4, 4), hw(4, 4)}, Prediction{Array: ArrayOf(make([]uint8, 16), 4, 4)}, Array{}
		spoil(&p, &from, &dst)
		require.ErrorContains(t, p.ToSource(&dst, from), want)
	}
}

func TestAWarmToSourceAllocatesNothing(t *testing.T) {
	skipUnderRace(t)
	scores := make([]float32, 6*6*6)
	for _, transform := range []Transform{scaledBy(2, 2, -9, 3), {{0, 2, 0}, {2, 0, 0}, {0, 0, 1}}, {{2, 1, -9}, {0, 2, 0}, {0.01, 0, 1}}} {
		for _, from := range []Prediction{{ArrayOf(scores, 6, 6, 6), NCHW, 1}, {ArrayOf(scores, 6, 6, 6), NHWC, 1}, {Array: ArrayOf(make([]int32, 36), 6, 6)}} {
			p, dst := Placement{transform, hw(24, 24), hw(40, 50)}, new(Array)
			require.NoError(t, p.ToSource(dst, from))
			require.Zero(t, testing.AllocsPerRun(5, func() { _ = p.ToSource(dst, from) }))
		}
	}
}

func TestEachCropHasItsPlacement(t *testing.T) {
	batch := run(t, steps(SlidingWindow{Size: HW(1, 2), Max: Const(3)}), Sample{Image: flat(hw(1, 4), 1, 2, 3)}, rng.Key{})
	ids := Prediction{Array: ArrayOf([]uint8{5, 6}, 1, 2)}
	require.Equal(t, []uint8{5, 6, 0, 0}, toSource[uint8](t, batch.Row(0).CropPlacement(0), ids))
	require.Equal(t, []uint8{0, 0, 5, 6}, toSource[uint8](t, batch.Row(0).CropPlacement(1), ids))
	require.ErrorContains(t, batch.Row(0).CropPlacement(2).ToSource(new(Array), ids), "the transform is zero")
}
