package augment_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// everyRandomOp holds each random op once, and keeps a size of 48x48.
func everyRandomOp() []Op {
	amount, size := Const(0.4), HW(48, 48)
	return []Op{
		RandomResizedCrop{Size: HW(56, 56)}, RandomCrop{Size: size, Padding: 2}, RandomFlip{Mode: FlipHorizontalAndVertical}, RandomRot90{},
		RandomRotation{Factor: Const(0.1)}, RandomAffine{Zoom: Between(0.8, 1.2), ShearX: Between(-9, 9), Shift: Const(Point{Y: 0.1, X: 0.1})},
		RandomElastic{}, RandomGridDistortion{}, RandomOpticalDistortion{},
		RandomPerspective{}, ScaleJitter{Size: size, Scale: Between(0.9, 1.4)},
		RandomContrast{Factor: amount}, RandomBrightness{Factor: amount}, RandomSaturation{Factor: amount}, RandomHue{Delta: amount},
		RandomGamma{Gamma: Between(0.7, 1.4)}, ColorJitter{Brightness: amount, Contrast: amount, Saturation: amount, Hue: amount},
		RandomGrayscale{}, RandomInvert{}, RandomEqualize{}, RandomAutocontrast{}, RandomSolarize{Threshold: Between(200, 256)},
		RandomPosterize{Bits: Between(6, 8)}, RandomSharpness{Factor: amount}, RandomGaussianBlur{},
		RandomMedianBlur{Kernel: Between(3, 9)}, RandomMotionBlur{}, RandomCLAHE{},
		GaussianNoise{Sigma: Const(2.0)}, RandomGaussianNoise{Sigma: Const(Range{Hi: 9})}, RandomErasing{Sigma: 50},
		CoarseDropout{}, RandomHSV{Hue: amount, Value: amount}, WithProbability(amount, ToBGR{}),
		RandAugment{}, RandAugment{Policy: PolicyTimm, MagnitudeStd: 0.5, Method: MethodBilinear}, TrivialAugment{},
		RandomApply{Steps: []Op{Mosaic{Size: size}}}, OneOf{Steps: []Op{MixUp{}, CutMix{}}},
	}
}

func photos(n int) (photos set) {
	for i := range n {
		photos = append(photos, Sample{Image: noise(uint64(i), hw(60+7*i, 90-5*i), 3), Label: Const(100 + i)})
	}
	return photos
}

func TestEachKeyHasItsOwnDraws(t *testing.T) {
	c, sample := steps(fixed, RandomRotation{Factor: Const(0.5)}), Sample{Image: noise(1, hw(9, 9), 3)}
	seen := map[float64]bool{}
	for i := range 2 * 2 * 20 * 2 {
		key := rng.Key{Seed: int64(i % 2), Epoch: i / 2 % 2, Index: i / 4 % 20, View: i / 80}
		seen[must(must(New(c)).Explain(sample, key)).Draws[0].Values[0]] = true
	}
	require.Len(t, seen, 160)
}

func TestAddingAStepMovesNoOnesDraws(t *testing.T) {
	angles := func(ops ...Op) (angles []float64) {
		for _, draw := range must(must(New(steps(ops...))).Explain(Sample{Image: noise(1, hw(9, 9), 3)}, rng.Key{})).Draws {
			if draw.Name == "degrees" {
				angles = append(angles, draw.Values[0])
			}
		}
		return angles
	}
	turn := RandomRotation{Factor: Const(0.5)}
	two := angles(fixed, turn, turn)
	require.NotEqual(t, two[0], two[1])
	three := angles(RandomFlip{}, RandomApply{Probability: Const(1.0), Steps: []Op{turn}}, fixed, turn, RandomHue{Delta: Const(0.1)}, turn)
	require.Equal(t, two, three[1:])
	require.NotContains(t, two, three[0])
}

func TestASpreadIsANumberOrItsRange(t *testing.T) {
	src := noise(1, hw(9, 9), 3)
	require.Equal(t,
		apply(t, src, RandomBrightness{Delta: Const(40.0)}, RandomSaturation{Factor: Const(0.5)}, RandomSharpness{Factor: Const(2.0)}),
		apply(t, src, RandomBrightness{Delta: Between(-40, 40)}, RandomSaturation{Factor: Between(0.5, 1.5)}, RandomSharpness{Factor: Between(0, 3)}))
	require.ErrorContains(t, tryRun(steps(RandomContrast{Factor: Between(-1, 1)}), Sample{}), "factor: must not be negative")
	require.ErrorContains(t, tryRun(steps(RandomContrast{Factor: Const(1)}), Sample{}), "factor: must be an Arg of a float64 or of a Range")
}

func TestRandomResizeKeepsToItsLongerSide(t *testing.T) {
	op := RandomResize{Shorter: Between(20, 45), Step: Const(10), MaxLonger: Const(66)}
	for from, want := range map[raster.Size]raster.Size{hw(10, 15): hw(40, 60), hw(30, 10): hw(66, 22), hw(1, 40000): hw(1, 66)} {
		c := Config{Steps: []Op{op, PadToBoundingBox{Size: HW(66, 66)}}, Eval: true}
		plan := must(must(New(c)).Explain(Sample{Image: flat(from, 1, 2, 3)}, rng.Key{}))
		got := plan.Transform.Inverse().Point(Point{Y: float64(from.H), X: float64(from.W)})
		require.InDeltaSlice(t, []int{want.H, want.W}, []float64{got.Y, got.X}, 1e-9)
	}
}

// drawsOf returns what an op draws under a name for many keys, on an image of 100x200.
func drawsOf(op Op, name string) (draws [][]float64) {
	data := set{{Image: flat(hw(100, 200), 1, 2, 3)}}
	c := sized(data[0].Image.(*raster.Image), op, fixed)
	pipe := must(New(c))
	for i := range 4000 {
		for _, draw := range must(pipe.Explain(data.sample(0), rng.Key{Epoch: i})).Draws {
			if draw.Name == name {
				draws = append(draws, draw.Values)
			}
		}
	}
	return draws
}

// requireDistribution is Kolmogorov and Smirnov's test, at a level of one in a thousand.
func requireDistribution(t *testing.T, draws [][]float64, value func([]float64) float64, cdf func(float64) float64) {
	t.Helper()
	sorted := make([]float64, len(draws))
	for i, draw := range draws {
		sorted[i] = value(draw)
	}
	slices.Sort(sorted)
	require.Greater(t, len(sorted), 1000)
	for i, v := range sorted {
		if i == len(sorted)-1 || sorted[i+1] != v {
			require.InDelta(t, cdf(v), float64(i+1)/float64(len(sorted)), 1.95/math.Sqrt(float64(len(sorted))), "at %v", v)
		}
	}
}

func TestDrawsHaveTheirDistributions(t *testing.T) {
	const part = "top, left, height, width"
	nth := func(i int) func([]float64) float64 { return func(v []float64) float64 { return v[i] } }
	uniform := func(lo, hi float64) func(float64) float64 {
		return func(v float64) float64 { return (v - lo) / (hi - lo) }
	}
	whole := func(lo, hi float64) func(float64) float64 { return uniform(lo-1, hi) }
	small := RandomResizedCrop{Size: HW(8, 8), Scale: Between(0.1, 0.24), Ratio: Between(0.5, 2)}
	for name, c := range map[string]struct {
		draws [][]float64
		value func([]float64) float64
		cdf   func(float64) float64
	}{
		"flips":           {drawsOf(RandomFlip{Mode: FlipHorizontalAndVertical}, "horizontal, vertical"), func(v []float64) float64 { return 2*v[0] + v[1] }, whole(0, 3)},
		"rotation":        {drawsOf(RandomRotation{Factor: Const(0.1)}, "degrees"), nth(0), uniform(-36, 36)},
		"contrast":        {drawsOf(RandomContrast{Factor: Const(0.2)}, "factor"), nth(0), uniform(0.8, 1.2)},
		"contrast range":  {drawsOf(RandomContrast{Factor: Between(0.5, 2)}, "factor"), nth(0), uniform(0.5, 2)},
		"jittered hue":    {drawsOf(ColorJitter{Hue: Between(-0.1, 0.3)}, "hue"), nth(0), uniform(-0.1, 0.3)},
		"shorter side":    {drawsOf(RandomResize{Shorter: Between(480, 810), Step: Const(32)}, "shorter"), func(v []float64) float64 { return v[0] / 32 }, whole(15, 25)},
		"crop top":        {drawsOf(RandomCrop{Size: HW(98, 8), Padding: 4}, part), nth(0), whole(-4, 6)},
		"padded crop":     {drawsOf(RandomCrop{Size: HW(8, 205), PadIfNeeded: true}, part), nth(1), whole(-5, 0)},
		"area":            {drawsOf(small, part), func(v []float64) float64 { return v[2] * v[3] / 20000 }, uniform(0.1, 0.24)},
		"ratio":           {drawsOf(small, part), func(v []float64) float64 { return math.Log2(v[3] / v[2]) }, uniform(-1, 1)},
		"position":        {drawsOf(small, part), func(v []float64) float64 { return (v[1] + 0.5) / (201 - v[3]) }, uniform(0, 1)},
		"beta(1, 1)":      {drawsOf(MixUp{}, "weight"), nth(0), uniform(0, 1)},
		"beta(0.5, 0.5)":  {drawsOf(MixUp{Alpha: Const(0.5)}, "weight"), nth(0), func(v float64) float64 { return 2 / math.Pi * math.Asin(math.Sqrt(v)) }},
		"probability":     {drawsOf(RandomApply{Probability: Const(0.3), Steps: []Op{Flip{}}}, "applied"), nth(0), func(v float64) float64 { return 0.7 + 0.3*v }},
		"weighted choice": {drawsOf(OneOf{Steps: []Op{Flip{}, Invert{}, Flip{}}, Weights: []float64{1, 0, 3}}, "chosen"), nth(0), func(v float64) float64 { return 0.25 + 0.375*v }},
	} {
		t.Run(name, func(t *testing.T) { requireDistribution(t, c.draws, c.value, c.cdf) })
	}
	require.InDelta(t, 2*4000/14, len(drawsOf(RandAugment{}, "equalize")), 100)
	require.InDelta(t, 4000/15, len(drawsOf(RandAugment{Policy: PolicyTimm}, "invert")), 70)
}

func TestResizedCropFallsBackToTheMiddle(t *testing.T) {
	draws := drawsOf(RandomResizedCrop{Size: HW(8, 8), Scale: Between(0.99, 1)}, "top, left, height, width")
	require.Equal(t, []float64{0, 33, 100, 133}, draws[0])
}

func TestEvaluationTakesTheFirstOfChoicesThatResize(t *testing.T) {
	c := steps(OneOf{Steps: []Op{Resize{Size: HW(16, 16)}, Resize{Size: HW(20, 20)}}}, RandomCrop{Size: HW(16, 16)}, OneOf{Steps: []Op{Invert{}}})
	c.Eval = true
	src := noise(1, hw(5, 7), 3)
	require.Equal(t, apply(t, src, Resize{Size: HW(16, 16)}).Pix, values[uint8](run(t, c, Sample{Image: src}, rng.Key{}), "image"))
}

func TestEvaluationIsCentralAndKeepsTheShapes(t *testing.T) {
	c, data := Config{Steps: everyRandomOp(), Views: Const(2)}, photos(2)
	training := must(New(c))
	c.Eval = true
	evaluation := must(New(c))
	require.Equal(t, training.Specs(4), evaluation.Specs(4))
	require.Equal(t, []int{2, 1}, []int{training.Views(), evaluation.Views()})

	want := apply(t, data[0].Image, CenterCrop{Size: HW(60, 80)}, Resize{Size: HW(56, 56), Antialias: Const(true)}, CenterCrop{Size: HW(48, 48)})
	for seed := range int64(5) {
		batch := run(t, c, data[0], rng.Key{Seed: seed})
		require.Equal(t, want.Pix, values[uint8](batch, "image"))
		require.Equal(t, make([]float32, 7), values[float32](batch, "partner_weight"))
	}
}
