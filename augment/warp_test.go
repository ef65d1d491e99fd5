package augment_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// drawn returns a gray image whose levels a function gives.
func drawn(size raster.Size, level func(y, x int) int) *raster.Image {
	m := must(raster.New(size, 1, raster.Uint8))
	for i := range m.Pix {
		m.Pix[i] = byte(level(i/size.W, i%size.W))
	}
	return m
}

func bowl() *raster.Image {
	return drawn(hw(12, 16), func(y, x int) int { return 3*x*x + 2*y*y + x*y })
}

func xy(coordinates ...float64) (points []Point) {
	for pair := range slices.Chunk(coordinates, 2) {
		points = append(points, Point{X: pair[0], Y: pair[1]})
	}
	return points
}

// The answers are OpenCV 5.0's, on float32: warpAffine and warpPerspective, with the matrices of
// getPerspectiveTransform, estimateAffinePartial2D and estimateAffine2D.
func TestWarpsAsOpenCV(t *testing.T) {
	landmarks, template := Const(xy(5, 3, 9, 4, 6.5, 6, 4, 7.5)), xy(0, 0, 3, 0, 1.5, 1.5, 0, 2.5)
	rectified := []float64{56.52, 85.04, 123.59, 174.49, 65.09, 94.64, 134.53, 187.11, 76.31, 107.21, 148.75, 203.38}
	aligned := []float64{101.79, 162.48, 88.53, 75.08, 126.11, 187.93, 95.55, 104.18, 159.73, 224.06, 47.37, 142.86}
	matrix := [3][3]float64{{1.19968213, 0.23564120, -4.66092182}, {-0.18098738, 1.40270190, -2.85303467}, {0.04823681, 0.01823781, 1}}
	negated := matrix
	for i := range 9 {
		negated[i/3][i%3] *= -3
	}
	for name, c := range map[string]struct {
		op   Warp
		want []float64
	}{
		"affine": {
			Warp{Affine: Const([2][3]float64{{0.9, 0.3, -2.5}, {-0.2, 1.1, -1.25}})},
			[]float64{24.71, 45.68, 73.62, 109, 28.59, 49.3, 77.13, 111.93, 36.4, 56.86, 84.29, 118.69},
		},
		"quad":               {Warp{Quad: Const([4]Point(xy(3, 2, 7.5, 2.5, 7, 5.5, 2.5, 4.5)))}, rectified},
		"matrix":             {Warp{Matrix: Const(matrix)}, rectified},
		"quad as x, y":       {Warp{Quad: Const([4]Point(xy(2, 3, 2.5, 7.5, 5.5, 7, 4.5, 2.5))), XY: true}, rectified},
		"similarity as x, y": {Warp{Landmarks: Const(xy(3, 5, 4, 9, 6, 6.5, 7.5, 4)), Template: xy(0, 0, 0, 3, 1.5, 1.5, 2.5, 0), XY: true}, aligned},
		"its multiple":       {Warp{Matrix: Const(negated)}, rectified},
		"similarity":         {Warp{Landmarks: landmarks, Template: template}, aligned},
		"affine fit": {
			Warp{Landmarks: landmarks, Template: template, Fit: FitAffine},
			[]float64{108.03, 164.79, 122.41, 55.48, 132.53, 188.77, 110.68, 83.87, 168, 226.33, 57.88, 123.39},
		},
	} {
		c.op.Size, c.op.PixelCenters, c.op.Antialias = HW(3, 4), true, Const(false)
		require.InDeltaSlice(t, c.want, apply(t, bowl(), c.op).Pix, 0.57, name)
	}
}

func TestAQuadOfWholePixelsIsACrop(t *testing.T) {
	src := noise(1, hw(30, 40), 3)
	want := apply(t, src, CropToBoundingBox{Top: Const(5), Left: Const(7), Size: HW(10, 20)})
	require.Equal(t, want, apply(t, src, Warp{Quad: Const([4]Point(xy(7, 5, 27, 5, 27, 15, 7, 15))), Size: HW(10, 20)}))
	require.Equal(t, apply(t, want, Rot90{}), apply(t, src, Warp{Quad: Const([4]Point(xy(27, 5, 27, 15, 7, 15, 7, 5))), Size: HW(20, 10)}))
}

// tilted returns a rectangle's corners, turned about its centre.
func tilted(y, x, h, w, degrees float64) (q [4]Point) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for i, corner := range xy(-w/2, -h/2, w/2, -h/2, w/2, h/2, -w/2, h/2) {
		q[i] = Point{Y: y + sin*corner.X + cos*corner.Y, X: x + cos*corner.X - sin*corner.Y}
	}
	return q
}

func TestAShrinkingWarpDoesNotAlias(t *testing.T) {
	stripes := drawn(hw(700, 700), func(_, x int) int { return 255 * (x % 2) })
	spread := func(op Warp) int {
		pix := apply(t, stripes, op).Pix
		return int(slices.Max(pix)) - int(slices.Min(pix))
	}
	for _, shrink := range []float64{2.6, 3.3, 7.9, 15} {
		for _, degrees := range []float64{0, 13, 80} {
			op := Warp{Quad: Const(tilted(350, 350, 24*shrink, 32*shrink, degrees)), Size: HW(24, 32)}
			require.LessOrEqual(t, spread(op), 32, "by %v at %v degrees", shrink, degrees)
			op.Antialias = Const(false)
			require.Greater(t, spread(op), 190, "by %v at %v degrees", shrink, degrees)
		}
	}
	tall := Warp{Quad: Const([4]Point(xy(100, 0, 132, 0, 132, 700, 100, 700))), Size: HW(24, 32)}
	require.Equal(t, 255, spread(tall), "only the axis that shrinks is filtered")
}

func TestAShrinkingWarpIsNearAnAntialiasedResize(t *testing.T) {
	src := apply(t, noise(1, hw(300, 300), 3), GaussianBlur{Sigma: Const(3.0)}, Autocontrast{})
	for _, side := range []float64{36, 50, 77, 201} {
		want := apply(t, src, CropAndResize{Box: Const(Rect{Top: 20.3, Left: 40, Bottom: 20.3 + side, Right: 40 + side}), Size: HW(32, 32)})
		got := apply(t, src, Warp{Quad: Const(tilted(20.3+side/2, 40+side/2, side, side, 0)), Size: HW(32, 32)})
		inner := CenterCrop{Size: HW(30, 30)} // a warp's filter ends at the output's edge
		require.InDeltaSlice(t, apply(t, want, inner).Pix, apply(t, got, inner).Pix, 3, side)
	}
}

func TestAWarpReadsOnlyWhatItShowsInOnePass(t *testing.T) {
	src := &stored{pixels: noise(1, hw(400, 600), 3)}
	op := Warp{Quad: Const([4]Point(xy(100, 50, 300, 60, 290, 110, 95, 100))), Size: HW(16, 64)}
	apply(t, src, op)
	require.True(t, src.read.In(image.Rect(95, 50, 300, 110).Inset(-3)), src.read)
	pipe := must(New(Config{Steps: []Op{op, Flip{}, Rescale{Scale: Const(2.0)}}}))
	require.Len(t, must(pipe.Explain(Sample{Image: src}, rng.Key{})).Passes, 1)
}

// Reading only a part changes no value, wherever the warp leaves the image.
func TestAWarpOfAPartIsThatOfTheWhole(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		for i := range 60 {
			src, fill := noise(uint64(i), hw(1+r.IntN(50), 1+r.IntN(50)), 3), pick(r, FillReflect, FillNearest, FillWrap, FillConstant)
			y, x := float64(r.IntN(320)-160)/4, float64(r.IntN(320)-160)/4
			size := hw(1+r.IntN(src.H), 1+r.IntN(src.W))
			want := apply(t, src, Affine{Shift: Const(Point{Y: y, X: x}), Fill: fill}, CropToBoundingBox{Size: Const(size)})
			require.Equal(t, want, apply(t, src, Warp{Affine: Const([2][3]float64{{1, 0, x}, {0, 1, y}}), Size: Const(size), Fill: fill}), "%v by %v, %v", fill, y, x)
		}
	})
}

func TestEveryTextBoxOfALargePageIsTaken(t *testing.T) {
	r, page := rand.New(rand.NewPCG(1, 1)), turned{size: hw(7016, 4961)}
	pipe := must(New(Config{Steps: []Op{Warp{Quad: Var[[4]Point]("quad"), Size: HW(48, 320)}}}))
	for range 300 {
		q := tilted(7016*r.Float64(), 4961*r.Float64(), 8+60*r.Float64(), 8+900*r.Float64(), 40*r.Float64()-20)
		for i := range q {
			q[i].Y, q[i].X = q[i].Y+2*r.Float64(), q[i].X+2*r.Float64()
		}
		back := must(pipe.Explain(Sample{Image: page, Args: Args{}.WithPoint("quad", q[:]...)}, rng.Key{})).Transform
		for i, corner := range xy(0, 0, 320, 0, 320, 48, 0, 48) {
			require.InDeltaSlice(t, []float64{q[i].Y, q[i].X}, []float64{back.Point(corner).Y, back.Point(corner).X}, 1e-6)
		}
	}
	small := Perspective{TopRight: Const(Point{X: -4900}), BottomRight: Const(Point{Y: -7000, X: -4900}), BottomLeft: Const(Point{Y: -7000})}
	_, err := must(New(Config{Input: Input{Size: Const(page.size)}, Steps: []Op{small}})).Explain(Sample{Image: page}, rng.Key{})
	require.NoError(t, err, "a small shape is convex too")
}

func TestDegenerateWarpsAreNamed(t *testing.T) {
	quad, matrix, affine := Warp{Quad: Var[[4]Point]("found")}, Warp{Matrix: Var[[3][3]float64]("found")}, Warp{Affine: Var[[2][3]float64]("found")}
	face := Warp{Landmarks: Var[[]Point]("found"), Template: xy(38, 52, 74, 52, 56, 72, 42, 92, 71, 92)}
	sheared := face
	sheared.Fit = FitAffine
	for _, c := range []struct {
		op      Warp
		numbers []float64
		want    string
	}{
		{quad, []float64{0, 0, 1, 1, 2, 2, 3, 3}, `quad: the run-time argument "found": the corners [{0 0} {1 1} {2 2} {3 3}] are not those of a convex quadrilateral`},
		{quad, []float64{0, 0, 0, 9, 9, 0, 9, 9}, "not those of a convex quadrilateral"},
		{quad, []float64{5, 5, 5, 5, 5, 5, 5, 5}, "not those of a convex quadrilateral"},
		{quad, []float64{0, 0, 9, 0, 9, 4, 0, 4}, "go counter-clockwise, which would mirror the image: give them clockwise, each as [y, x]"},
		{Warp{Quad: quad.Quad, XY: true}, []float64{0, 0, 0, 9, 4, 9, 4, 0}, "[{0 0} {0 9} {4 9} {4 0}] go counter-clockwise, which would mirror the image: give them clockwise, each as [x, y]"},
		{quad, []float64{0, 0, 0, 9, 9, 9}, `"found" has 6 numbers, not 8`},
		{quad, []float64{0, 0, 0, 9, 9, math.Inf(1), 9, 0}, "must be a finite number"},
		{matrix, []float64{1, 0, 0, 0, math.NaN(), 0, 0, 0, 1}, `matrix: the run-time argument "found" cannot be NaN`},
		{matrix, []float64{1, 2, 0, 2, 4, 0, 0, 0, 1}, "has no inverse"},
		{matrix, []float64{1, 0, 0, 0, 1, 0}, "has 6 numbers, not 9"},
		{affine, []float64{0, 0, 0, 0, 0, 0}, `affine: the run-time argument "found": the matrix`},
		{affine, []float64{1e-9, 0, 0, 0, 1, 0}, "shrinks by over 100,000"},
		{face, slices.Repeat([]float64{3, 4}, 5), "the points coincide or lie on a line"},
		{face, []float64{38, 52, 74, 52, 56, 72, 42, 92, 71, 92}, "a mirror image of the template's: give both as [y, x], or both as [x, y] with xy"},
		{face, []float64{1, 2, 3, 4}, "has 2 points, and the template 5"},
		{face, []float64{1, 2, 3}, "has 3 numbers"},
		{sheared, []float64{1, 1, 2, 2, 3, 3, 4, 4, 5, 5}, "no affine fit"},
		{Warp{Matrix: Const([3][3]float64{{math.NaN()}})}, nil, "matrix: each element must be a finite number"},
		{Warp{Landmarks: face.Landmarks, Template: xy(1, 1)}, nil, "template: must have 2 to 1024 points, not 1"},
		{Warp{Quad: quad.Quad, Fit: FitAffine}, nil, "template and fit go with landmarks"},
		{Warp{}, nil, "needs exactly one of quad, landmarks, affine or matrix"},
	} {
		c.op.Size = HW(8, 8)
		err := tryRun(Config{Steps: []Op{c.op}}, Sample{Image: flat(hw(20, 20), 1, 2, 3), Args: Args{"found": c.numbers}})
		require.ErrorContains(t, err, "steps[0].warp")
		require.ErrorContains(t, err, c.want)
	}
}

// The answers are OpenCV's copyMakeBorder, and then its resize by area.
func TestABoxThatLeavesTheImageIsFilled(t *testing.T) {
	for fill, want := range map[Fill][]float64{
		"":          {7, 7, 7, 7, 81.75, 156.75, 127.75, 7, 114.75, 129.75, 168.75, 7},
		FillReflect: {81.75, 156.75, 127.75, 127.75, 81.75, 156.75, 127.75, 127.75, 114.75, 129.75, 168.75, 168.75},
		FillNearest: {75.5, 213.5, 119.5, 163, 81.75, 156.75, 127.75, 171.5, 114.75, 129.75, 168.75, 213.5},
		FillWrap:    {150.75, 117.75, 108.75, 163.75, 81.75, 156.75, 127.75, 2.75, 114.75, 129.75, 168.75, 15.75},
	} {
		op := CropAndResize{Box: Const(Rect{Top: -2, Left: 10, Bottom: 4, Right: 18}), Size: HW(3, 4), Method: MethodArea, Fill: fill, Value: []float64{7}}
		require.InDeltaSlice(t, want, apply(t, bowl(), op).Pix, 0.5, fill)
	}
}

func TestAFilledCropIsThatOfAPaddedImage(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for i := range 60 {
		src, top, left := noise(uint64(i), hw(200, 220), 3), 1+r.IntN(30), 1+r.IntN(30)
		box := Rect{Top: -float64(top), Left: -float64(left), Bottom: float64(1+r.IntN(400)) / 4, Right: float64(1+r.IntN(400)) / 4}
		op := CropAndResize{Box: Const(box), Size: HW(8+r.IntN(60), 8+r.IntN(60)), Method: pick(r, MethodBilinear, MethodLanczos3, MethodArea), Value: []float64{114}}
		got := apply(t, src, op)
		op.Box = Const(Rect{Bottom: box.Bottom - box.Top, Right: box.Right - box.Left})
		require.Equal(t, apply(t, src, PadToBoundingBox{Top: Const(top), Left: Const(left), Size: HW(200+top, 220+left), Value: op.Value}, op), got)
	}
}

func TestMarginAndKeptAspect(t *testing.T) {
	for _, c := range []struct {
		op   CropAndResize
		want Rect
	}{
		{CropAndResize{Margin: Const(0.25)}, Rect{Top: -10, Left: 35, Bottom: 110, Right: 65}},
		{CropAndResize{KeepAspect: true}, Rect{Top: 10, Left: 20, Bottom: 90, Right: 80}},
		{CropAndResize{Margin: Const(0.125), KeepAspect: true}, Rect{Top: 0, Left: 12.5, Bottom: 100, Right: 87.5}},
	} {
		c.op.Box, c.op.Size = Const(Rect{Top: 10, Left: 40, Bottom: 90, Right: 60}), HW(64, 48)
		got := run(t, Config{Steps: []Op{c.op}}, Sample{Image: flat(hw(95, 70), 1, 2, 3)}, rng.Key{}).Row(0).Transform().Rect(Rect{Bottom: 64, Right: 48})
		require.InDeltaSlice(t, []float64{c.want.Top, c.want.Left, c.want.Bottom, c.want.Right}, []float64{got.Top, got.Left, got.Bottom, got.Right}, 1e-4)
	}
	huge := CropAndResize{Box: Const(Rect{Bottom: 1e9, Right: 5}), Size: HW(8, 8)}
	require.ErrorContains(t, tryRun(Config{Steps: []Op{huge}}, Sample{Image: flat(hw(9, 9), 1, 2, 3)}), "is over 4096 pixels long")
}

func TestABoxInADetectorsFormat(t *testing.T) {
	src := noise(1, hw(20, 40), 3)
	want := apply(t, src, CropToBoundingBox{Top: Const(5), Left: Const(10), Size: HW(10, 20)})
	for format, numbers := range map[BoxFormat][]float64{XYXY: {10, 5, 30, 15}, XYWH: {10, 5, 20, 10}, CXCYWH: {0.5, 0.5, 0.5, 0.5}} {
		op := CropAndResize{Box: Var[Rect]("box"), Size: HW(10, 20), Format: format, Normalized: format == CXCYWH}
		require.Equal(t, want.Pix, run(t, Config{Steps: []Op{op}}, Sample{Image: src, Args: Args{"box": numbers}}, rng.Key{}).Images().Data, format)
	}
}

// The answers are Pillow's, whose rotate with expand torchvision follows.
func TestRotatingOntoAnEnlargedCanvas(t *testing.T) {
	for _, c := range []struct {
		from    raster.Size
		degrees float64
		want    raster.Size
	}{{hw(480, 640), 30, hw(736, 796)}, {hw(33, 20), 45, hw(39, 38)}, {hw(7, 100), -100.5, hw(101, 26)}, {hw(5, 8), 270, hw(8, 5)}} {
		pipe := must(New(Config{Input: Input{Size: Const(c.from)}, Steps: []Op{Rotate{Degrees: Const(c.degrees), Expand: true}}}))
		require.Equal(t, []int{1, c.want.H, c.want.W, 3}, pipe.Specs(1)[0].Shape)
	}
	turned := apply(t, bowl(), Rotate{Degrees: Const(30.0), Expand: true})
	require.InDeltaSlice(t, []float64{105.5, 145.06, 191.14, 162.07, 45.82, 110.41, 182.03, 96.58}, turned.Row(9)[6:14], 0.57)
	require.Zero(t, turned.Pix[0], "the fill is constant")
	require.Equal(t, turned, apply(t, bowl(), RandomRotation{Degrees: Between(30, 30), Expand: true}))

	_, err := New(Config{Input: Input{Size: HW(9, 9)}, Steps: []Op{RandomRotation{Factor: Const(0.1), Expand: true}}})
	require.ErrorContains(t, err, "steps[0].random_rotation: the size after this step depends on the sample")
}
