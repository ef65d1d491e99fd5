package augment

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// Standardize makes each value (x-mean)/deviation, by the image's own mean and standard deviation. As in
// TensorFlow, the deviation of n values counts as at least 1/√n, so a flat image gives zeros. The image is
// float32 from here on. Alpha is left alone.
type Standardize struct {
	PerChannel bool // measure each channel apart
}

func (Standardize) name() string { return "standardize" }

func (op Standardize) build(b *builder) plan.Func {
	b.requireOutermost("the image's type must not depend on the draws")
	b.DType = raster.Float32
	// For later steps' checks it counts as a scaling, which leaves most values in this range.
	b.scalings = append(b.scalings, &scaling{Scaling: plan.Scaling{Shape: b.Shape}, leaves: valueRange{Range{Lo: -3, Hi: 3}, true}})
	run := render.Filter(op.run)
	return func(p *plan.Plan) error {
		p.DType = raster.Float32
		render.AddFilter(p, run, 0).Effect.Scales = true
		return nil
	}
}

func (op Standardize) run(r *render.Renderer, dst kernels.Target, src *raster.Image, _ *plan.Stage) error {
	r.Values = [2][]float64{slice.Resize(r.Values[0], src.Channels), slice.Resize(r.Values[1], src.Channels)}
	means, variances := r.Values[0], r.Values[1]
	if err := r.Kernels.Moments(means, variances, src); err != nil {
		return err
	}
	colors, count := src.Channels, float64(src.H)*float64(src.W)
	if r.Alpha.Present() {
		colors--
	}
	if !op.PerChannel {
		pool(means[:colors], variances[:colors])
		count *= float64(colors)
	}
	gains := variances
	for c, variance := range variances {
		gains[c] = 1 / math.Sqrt(max(variance, 1/count))
	}
	if r.Alpha.Present() {
		means[colors], gains[colors] = 0, 1
	}
	return r.Kernels.Standardize(dst, src, means, gains)
}

// pool gives each channel the mean and the variance of them all.
func pool(means, variances []float64) {
	var mean, variance float64
	for _, m := range means {
		mean += m
	}
	mean /= float64(len(means))
	for c, m := range means {
		variance += exact.MulAdd(m-mean, m-mean, variances[c])
	}
	for c := range means {
		means[c], variances[c] = mean, variance/float64(len(means))
	}
}
