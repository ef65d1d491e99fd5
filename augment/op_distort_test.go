package augment_test

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// positions returns an image whose pixels hold their own centre's x and y, and 1.
func positions(size raster.Size) *raster.Image {
	var pix []float32
	for i := range size.H * size.W {
		pix = append(pix, float32(i%size.W)+0.5, float32(i/size.W)+0.5, 1)
	}
	return must(raster.Wrap(pix, size, 3))
}

// shownAt returns the point that a pixel of distorted positions shows, unless it has some fill in it.
func shownAt(m *raster.Image, x, y int) (Point, bool) {
	pixel := slice.Cast[float32](m.Row(y))[3*x:]
	return Point{Y: float64(pixel[1]), X: float64(pixel[0])}, pixel[2] == 1
}

// randomDistortion returns one that does not fold an image of some 60 pixels.
func randomDistortion(r *rand.Rand, method Method, fill Fill) Op {
	sigma := 3 + 9*r.Float64()
	return pick[Op](r,
		RandomElastic{Alpha: Const(sigma * sigma * r.Float64()), Sigma: Const(sigma), Method: method, Fill: fill},
		RandomGridDistortion{Cells: Const(1 + r.IntN(8)), KeepEdges: Const(r.IntN(2) == 0), Method: method, Fill: fill},
		RandomOpticalDistortion{Distortion: Between(-0.2, 0.5), Lens: pick(r, LensCamera, LensFisheye), Method: method, Fill: fill},
	)
}

// requireMap holds what some pixels show to a library's map_x and map_y, whose pixel i is centred on i.
func requireMap(t *testing.T, op Op, shift, tolerance float64, want ...float64) {
	t.Helper()
	out, got := apply(t, positions(hw(120, 200)), op), []float64(nil)
	for _, p := range []image.Point{{40, 30}, {170, 22}, {100, 60}, {55, 95}, {160, 100}} {
		shown, _ := shownAt(out, p.X, p.Y)
		got = append(got, shown.X-0.5+shift, shown.Y-0.5+shift)
	}
	require.InDeltaSlice(t, want, got, tolerance, "%+v", op)
}

// The answers are Albumentations 2.0.8's. Its camera moves the image by half a pixel even for a k of 0, and its
// fisheye is centred half a pixel off.
func TestLensesAreAlbumentations(t *testing.T) {
	lens := func(lens Lens, k float64) Op { return RandomOpticalDistortion{Distortion: Between(k, k), Lens: lens} }
	requireMap(t, lens(LensCamera, 0.3), 0.5, 0.01, 37.45, 28.99, 176.23, 19.45, 100.5, 60.5, 53.42, 97.16, 164.99, 103.51)
	requireMap(t, lens(LensCamera, -0.5), 0.5, 0.01, 45.59, 33.02, 160.94, 27.58, 100.5, 60.5, 58.97, 92.73, 153.01, 95.49)
	requireMap(t, lens(LensFisheye, 0.3), 0, 0.3, 34.04, 27.02, 179.8, 16.68, 100, 60, 51.77, 97.51, 166.88, 104.59)
	requireMap(t, lens(LensFisheye, -0.5), 0, 0.5, 49.93, 34.96, 153.67, 30.86, 100, 60, 60.38, 90.82, 148.53, 92.35)
}

func TestALensFollowsItsFormula(t *testing.T) {
	for _, size := range []raster.Size{hw(300, 400), hw(9, 700), hw(500, 3)} {
		w, h, src := float64(size.W), float64(size.H), positions(size)
		for lens, gain := range map[Lens]func(x, y float64) float64{
			LensCamera:  func(x, y float64) float64 { r2 := x*x/(w*w) + y*y/(h*h); return r2 + r2*r2 },
			LensFisheye: func(x, y float64) float64 { return 4 * (x*x + y*y) / (w*w + h*h) },
		} {
			out, worst := apply(t, src, RandomOpticalDistortion{Distortion: Between(-1, -1), Lens: lens}), 0.0
			for i := range size.H * size.W {
				x, y := float64(i%size.W)+0.5-w/2, float64(i/size.W)+0.5-h/2
				shown, _ := shownAt(out, i%size.W, i/size.W)
				worst = max(worst, math.Abs(shown.X-w/2-x*(1-gain(x, y)))/w, math.Abs(shown.Y-h/2-y*(1-gain(x, y)))/h)
			}
			require.Less(t, worst, 1e-4, "%s on %v", lens, size)
		}
	}
}

// The answers are Albumentations 2.0.8's for the same stretches. It puts a cell's ends on its first and last
// pixels' centres, not on their edges. So it is half a pixel further on, give or take half the stretch, here up to 1.33.
func TestGridsAreAlbumentations(t *testing.T) {
	draws := must(must(New(steps(RandomGridDistortion{}, fixed))).Explain(Sample{Image: flat(hw(9, 9), 1, 2, 3)}, rng.Key{})).Draws
	require.InDeltaSlice(t, []float64{0.8424, 0.8195, 1.0415, 0.8799, 1.2946}, draws[0].Values, 1e-4)
	require.InDeltaSlice(t, []float64{0.9971, 1.2967, 0.7051, 0.9141, 1.1851}, draws[1].Values, 1e-4)
	requireMap(t, RandomGridDistortion{}, 0.5, 0.67, 34.54, 31.43, 160.53, 22.45, 90.04, 62.65, 47.46, 92.1, 146.92, 96.96)
	requireMap(t, RandomGridDistortion{KeepEdges: Const(false)}, 0.5, 0.67, 33.7, 32.05, 156.61, 22.89, 87.84, 63.88, 46.31, 93.91, 143.34, 98.86)
}

// The deviation and the correlation two sigmas away are those of Albumentations 2.0.8's fields of uniform noise
// for an alpha of 10. torchvision's are the same for 20, and only it has a sigma of 0.
func TestElasticFieldsHaveTheLibrariesStatistics(t *testing.T) {
	const side, margin = 256, 12
	src := positions(hw(side, side))
	for _, c := range []struct{ sigma, deviation, correlation float64 }{
		{0, 5.774, 0}, {0.5, 3.704, 0.261}, {1, 1.628, 0.366}, {2.5, 0.649, 0.369}, {5, 0.3245, 0.366}, {20, 0.082, 0.373},
	} {
		lag, scale := max(int(2*c.sigma), 1), 1/c.deviation // the field is in proportion to alpha
		op := RandomElastic{Alpha: Const(10 * scale), Sigma: Const(c.sigma)}
		var n, mean, squareX, squareY, across, down, crossed float64
		for epoch := range 1 + int(c.sigma*c.sigma/3) {
			out := must(Apply(src, rng.Key{Epoch: epoch}, op))
			moved := func(x, y int) Point {
				shown, _ := shownAt(out, x, y)
				return Point{Y: shown.Y - float64(y) - 0.5, X: shown.X - float64(x) - 0.5}
			}
			for y, step := margin, 1+lag/4; y < side-margin-lag; y += step {
				for x := margin; x < side-margin-lag; x += step {
					d := moved(x, y)
					n, mean, squareX, squareY, crossed = n+1, mean+d.X+d.Y, squareX+d.X*d.X, squareY+d.Y*d.Y, crossed+d.X*d.Y
					across, down = across+d.X*moved(x+lag, y).X, down+d.Y*moved(x, y+lag).Y
				}
			}
		}
		require.InDeltaSlice(t, []float64{0, 1, 1, c.correlation, c.correlation, 0},
			[]float64{mean / n / 2, math.Sqrt(squareX / n), math.Sqrt(squareY / n), across / squareX, down / squareY, crossed / n}, 0.05, "sigma %v", c.sigma)
	}
}

func TestAnElasticFieldIsAsStrongAtTheEdges(t *testing.T) {
	src, corners := flat(hw(21, 23), 0), [][3]float32{{3, 3, 2}, {20, 3, 2}, {3, 18, 2}, {20, 18, 2}}
	c := sized(src, RandomElastic{Alpha: Const(0.5 * 8 * 2 * math.Sqrt(3*math.Pi)), Sigma: Const(8.0)})
	c.Targets = Targets{Boxes: &BoxTarget{Max: 1}, Keypoints: &KeypointTarget{Count: 4}}
	pipe, squares := must(New(c)), make([]float64, 8)
	batch := must(pipe.NewBatch(1))
	for epoch := range 2000 {
		require.NoError(t, pipe.Apply(batch.Row(0), Sample{Image: src, Boxes: [][4]float32{{0, 0, 23, 21}}, Keypoints: corners}, rng.Key{Epoch: epoch}))
		for i, points := 0, values[float32](batch, "keypoints"); i < 8; i++ {
			squares[i] += math.Pow(float64(points[i/2*3+i%2]-corners[i/2][i%2]), 2) / 2000
		}
	}
	for _, square := range squares {
		require.InDelta(t, 0.5, math.Sqrt(square), 0.03)
	}
}

func TestTargetsFollowADistortionClosely(t *testing.T) {
	r, src := rand.New(rand.NewPCG(9, 10)), positions(hw(60, 64))
	ids := flat(src.Size, 0)
	for i := range 150 {
		left, top := 16+r.IntN(10), 16+r.IntN(10)
		box := image.Rect(left, top, left+8+r.IntN(12), top+8+r.IntN(10))
		for p := range ids.Pix {
			if ids.Pix[p] = 0; image.Pt(p%64, p/64).In(box) {
				ids.Pix[p] = 1
			}
		}
		op := randomDistortion(r, MethodBilinear, FillConstant)
		c := sized(src, op, pick[Op](r, Flip{}, Rot90{}, CenterCrop{Size: HW(58, 60)}))
		c.Targets = Targets{Mask: &MaskTarget{}, Boxes: &BoxTarget{Max: 1, MaskSize: 16}, Keypoints: &KeypointTarget{Count: 1}}
		dot := Point{Y: 18 + 20*r.Float64(), X: 18 + 20*r.Float64()}
		batch := run(t, c, Sample{
			Image: src, Mask: ids, BoxMasks: []BoxMask{{Pixels: ids}}, Keypoints: [][3]float32{{float32(dot.X), float32(dot.Y), 2}},
			Boxes: [][4]float32{{float32(box.Min.X), float32(box.Min.Y), float32(box.Max.X), float32(box.Max.Y)}},
		}, rng.Key{Index: i})
		shape := must(batch.Array("image")).Shape
		out := must(raster.Wrap(values[float32](batch, "image"), hw(shape[1], shape[2]), 3))

		// The mask shows the box just where the image does, and the box is around the centres of those pixels.
		var painted image.Rectangle
		for p, id := range values[uint8](batch, "mask") {
			shown, whole := shownAt(out, p%out.W, p/out.W)
			edge := min(math.Abs(shown.X-math.Round(shown.X)), math.Abs(shown.Y-math.Round(shown.Y))) < 1e-3
			if inside := image.Pt(int(shown.X), int(shown.Y)).In(box); whole && !edge && inside != (id == 1) {
				require.Failf(t, "the mask is astray", "at %v: %+v", shown, op)
			}
			if id == 1 {
				painted = painted.Union(image.Rect(p%out.W, p/out.W, p%out.W+1, p/out.W+1))
			}
		}
		require.InDeltaSlice(t, []int{painted.Min.X, painted.Min.Y, painted.Max.X, painted.Max.Y}, values[float32](batch, "boxes"), 0.8, "%+v", op)

		// The box's own mask is as full as the box is.
		rect, full, covered := values[float32](batch, "boxes"), 0.0, bytes.Count(values[uint8](batch, "mask"), []byte{1})
		for _, v := range values[uint8](batch, "box_masks") {
			full += float64(v) / (16 * 16)
		}
		require.InEpsilon(t, float64(covered), full*float64((rect[2]-rect[0])*(rect[3]-rect[1])), 0.15, "%+v", op)

		// Between the four pixels around the keypoint lies the point that it was.
		point := values[float32](batch, "keypoints")
		x, across := math.Modf(float64(point[0]) - 0.5)
		y, down := math.Modf(float64(point[1]) - 0.5)
		var at Point
		for k, weight := range []float64{(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down} {
			shown, _ := shownAt(out, int(x)+k%2, int(y)+k/2)
			at.X, at.Y = at.X+weight*shown.X, at.Y+weight*shown.Y
		}
		require.InDeltaSlice(t, []float64{dot.X, dot.Y}, []float64{at.X, at.Y}, 0.15, "%+v", op) // a grid bends between pixels
	}
}

// A lens bows a box's sides out beyond its corners.
func TestABoxIsAroundItsOutline(t *testing.T) {
	batch := withBoxes(t, hw(200, 200), BoxTarget{Max: 1}, Sample{Boxes: [][4]float32{{37.5, 37.5, 162.5, 162.5}}},
		RandomOpticalDistortion{Distortion: Between(2, 2), Lens: LensFisheye}) // 50·(1 + 2·50²/20000) = 62.5
	require.InDeltaSlice(t, []float32{50, 50, 150, 150}, values[float32](batch, "boxes"), 0.02)
}

func TestANormalizedGridKeepsTheEdges(t *testing.T) {
	src, corners := flat(hw(37, 301), 0), []float32{0, 0, 2, 301, 37, 2}
	for i := range 100 {
		c := sized(src, RandomGridDistortion{Cells: Const(1 + 5*i%256), Distortion: Const(1.0)})
		c.Targets = Targets{Boxes: &BoxTarget{Max: 1}, Keypoints: &KeypointTarget{Count: 2}}
		batch := run(t, c, Sample{Image: src, Boxes: [][4]float32{{0, 0, 301, 37}}, Keypoints: [][3]float32{{0, 0, 2}, {301, 37, 2}}}, rng.Key{Index: i})
		require.InDeltaSlice(t, []float32{0, 0, 301, 37}, values[float32](batch, "boxes"), 1e-3)
		require.InDeltaSlice(t, corners, values[float32](batch, "keypoints"), 1e-3)
	}
}

func TestADistortionFusesAsAWarpDoes(t *testing.T) {
	src := noise(1, hw(50, 70), 3)
	passes := func(after ...Op) []string {
		return must(must(New(sized(src, append([]Op{RandomElastic{}}, after...)...))).Explain(Sample{Image: src}, rng.Key{})).Passes
	}
	require.Equal(t, []string{"read [50, 70] at top 0, left 0, distort, keep [40, 40], flip, invert, scale, store as float32"},
		passes(CenterCrop{Size: HW(40, 40)}, Flip{}, Invert{}, Rescale{Scale: Const(2.0)}))
	require.Len(t, passes(Rot90{}), 2)

	r := rand.New(rand.NewPCG(11, 12))
	for range 100 {
		op, after := randomDistortion(r, pick(r, MethodBilinear, MethodNearest), pick(r, FillReflect, FillConstant)), randomGeometry(r, src.Size, "", "")
		require.Equal(t, apply(t, apply(t, src, op), after).Pix, apply(t, src, op, after).Pix, "%+v, %+v", op, after)
	}
}

func TestDistortionsOfNothingAndOfOddImages(t *testing.T) {
	src, zero := noise(1, hw(20, 30), 3), Const(0.0)
	for _, op := range []Op{RandomElastic{Alpha: zero}, RandomGridDistortion{Distortion: zero}, RandomGridDistortion{Distortion: Between(-1, -1)}, RandomOpticalDistortion{Distortion: zero}} {
		require.Equal(t, src.Pix, apply(t, src, op).Pix, "%+v", op)
	}
	for _, size := range []raster.Size{hw(1, 1), hw(1, 100000), hw(70000, 2)} {
		for _, op := range []Op{
			RandomElastic{}, RandomElastic{Alpha: Const(1e6), Sigma: zero}, RandomElastic{Sigma: Const(1e6)},
			RandomGridDistortion{Distortion: Const(1.0), KeepEdges: Const(false)}, RandomOpticalDistortion{Distortion: Between(2, 2)},
		} {
			require.Equal(t, []byte{7}, distinct(apply(t, flat(size, 7), op).Pix), "%+v on %v", op, size)
		}
	}
}

func TestBadDistortionsAreRefused(t *testing.T) {
	for want, op := range map[string]Op{
		"random_elastic.alpha: must be between 0":                       RandomElastic{Alpha: Const(-1.0)},
		"random_elastic.sigma: must be between 0":                       RandomElastic{Sigma: Const(nan)},
		"random_grid_distortion.cells: must be between 1 and 256":       RandomGridDistortion{Cells: Const(0)},
		"random_grid_distortion.distortion: must be between -1 and 1":   RandomGridDistortion{Distortion: Const(1.5)},
		"random_optical_distortion.distortion: must be between -2 and ": RandomOpticalDistortion{Distortion: Between(-3, 0)},
		"random_optical_distortion.lens: unknown value":                 RandomOpticalDistortion{Lens: "pinhole"},
	} {
		require.ErrorContains(t, tryRun(steps(op, fixed), Sample{}), want)
	}
}
