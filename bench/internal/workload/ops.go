// Package workload holds what the benchmarks and the comparison must agree on: the single
// ops, and the pictures that they are timed on.
package workload

import (
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

// An Op is a step that is timed alone.
type Op struct {
	Name   string
	Step   augment.Op
	Small  bool // it starts from pictures of the size Small, not VGA
	Layout augment.Layout
	Random bool // a peer draws other numbers, and so gives other pixels
}

// Config returns the pipeline that has just this step.
func (op Op) Config() augment.Config {
	size := VGA
	if op.Small {
		size = Small
	}
	return augment.Config{
		Input:  augment.Input{Size: augment.Const(size)},
		Steps:  []augment.Op{op.Step},
		Output: augment.Output{Layout: op.Layout},
	}
}

var (
	amount, spread = augment.Const(1.2), augment.Const(0.4)
	on, off        = augment.Const(true), augment.Const(false)

	side      = augment.Const(Small)
	quad      = augment.Const([4]augment.Point{{Y: 40, X: 120}, {Y: 90, X: 500}, {Y: 440, X: 470}, {Y: 420, X: 90}})
	normalize = augment.Normalize{Mean: []float64{0.485, 0.456, 0.406}, Std: []float64{0.229, 0.224, 0.225}}
)

// Ops are all of the single ops.
var Ops = []Op{
	{Name: "flip", Step: augment.Flip{}},
	{Name: "crop", Step: augment.CropToBoundingBox{Top: augment.Const(100), Left: augment.Const(200), Size: augment.HW(128, 128)}},
	{Name: "rot90", Step: augment.Rot90{}},
	{Name: "transpose", Step: augment.Transpose{}},
	{Name: "resize_nearest", Step: augment.Resize{Size: side, Method: augment.MethodNearest}},
	{Name: "resize_bilinear", Step: augment.Resize{Size: side, Antialias: off}},
	{Name: "resize_antialias", Step: augment.Resize{Size: side, Antialias: on}},
	{Name: "rotate", Step: augment.Rotate{Degrees: augment.Const(17.0)}},
	{Name: "contrast", Step: augment.Contrast{Factor: augment.Const(1.2)}},
	{Name: "normalize", Step: normalize, Small: true, Layout: augment.NCHW},
	{Name: "pad", Step: augment.PadToBoundingBox{Top: augment.Const(80), Size: augment.HW(640, 640)}},
	{Name: "letterbox", Step: augment.Letterbox{Size: augment.HW(416, 416), Value: []float64{114}, Antialias: off}},
	{Name: "crop_and_resize", Step: augment.CropAndResize{Box: augment.Const(augment.Rect{Top: 50, Left: 100, Bottom: 400, Right: 500}), Size: side, Antialias: off}},
	{Name: "resize_bicubic", Step: augment.Resize{Size: side, Method: augment.MethodBicubic, Antialias: off}},
	{Name: "resize_bicubic_antialias", Step: augment.Resize{Size: side, Method: augment.MethodBicubic, Antialias: on}},
	{Name: "resize_lanczos", Step: augment.Resize{Size: side, Method: augment.MethodLanczos3, Antialias: off}},
	{Name: "resize_area", Step: augment.Resize{Size: side, Method: augment.MethodArea}},
	{Name: "scale_jitter", Step: augment.ScaleJitter{Size: augment.HW(512, 512)}, Random: true},
	{Name: "bucket", Step: augment.Bucket{Sizes: []raster.Size{{H: 384, W: 448}}, Antialias: off}, Random: true},
	{Name: "affine", Step: augment.Affine{Degrees: augment.Const(17.0), Zoom: augment.Const(0.8), Shear: augment.Const(augment.Point{X: 10}), Fill: augment.FillConstant}},
	{Name: "perspective", Step: augment.Perspective{
		TopLeft: augment.Const(augment.Point{Y: 40, X: 60}), BottomRight: augment.Const(augment.Point{Y: -20, X: -80}), Fill: augment.FillConstant,
	}},
	{Name: "rotate_expand", Step: augment.Rotate{Degrees: augment.Const(17.0), Expand: true}},
	{Name: "warp_quad", Step: augment.Warp{Quad: quad, Size: side, Antialias: off}},
	{Name: "warp_quad_antialias", Step: augment.Warp{Quad: quad, Size: side}},
	{Name: "crop_and_resize_fill", Step: augment.CropAndResize{Box: augment.Const(augment.Rect{Top: -50, Left: 300, Bottom: 350, Right: 700}), Size: side, Antialias: off}},
	{Name: "elastic", Step: augment.RandomElastic{Fill: augment.FillConstant}, Random: true},
	{Name: "grid_distortion", Step: augment.RandomGridDistortion{Fill: augment.FillConstant}, Random: true},
	{Name: "optical_distortion", Step: augment.RandomOpticalDistortion{Fill: augment.FillConstant}, Random: true},
	{Name: "brightness", Step: augment.Brightness{Factor: amount}},
	{Name: "contrast_gray", Step: augment.Contrast{Factor: amount, Pivot: augment.PivotGray}},
	{Name: "saturation", Step: augment.Saturation{Factor: amount}},
	{Name: "saturation_gray", Step: augment.Saturation{Factor: amount, Space: augment.SpaceGray}},
	{Name: "hue", Step: augment.Hue{Delta: augment.Const(0.1)}},
	{Name: "hsv", Step: augment.HSV{Hue: augment.Const(0.1), Saturation: amount, Value: augment.Const(0.8)}},
	{Name: "to_bgr", Step: augment.ToBGR{}},
	{Name: "standardize", Step: augment.Standardize{}},
	{Name: "gamma", Step: augment.Gamma{Gamma: amount}},
	{Name: "grayscale", Step: augment.Grayscale{Channels: augment.Const(1)}},
	{Name: "invert", Step: augment.Invert{}},
	{Name: "solarize", Step: augment.Solarize{}},
	{Name: "posterize", Step: augment.Posterize{Bits: augment.Const(4)}},
	{Name: "equalize", Step: augment.Equalize{}},
	{Name: "autocontrast", Step: augment.Autocontrast{}},
	{Name: "sharpness", Step: augment.Sharpness{Factor: amount}},
	{Name: "gaussian_blur", Step: augment.GaussianBlur{Sigma: augment.Const(1.5), Kernel: augment.Const(9)}},
	{Name: "motion_blur", Step: augment.MotionBlur{Kernel: augment.Const(7), Degrees: augment.Const(25.0)}},
	{Name: "median_blur_3", Step: augment.MedianBlur{Kernel: augment.Const(3)}},
	{Name: "median_blur_5", Step: augment.MedianBlur{Kernel: augment.Const(5)}},
	{Name: "median_blur_7", Step: augment.MedianBlur{Kernel: augment.Const(7)}},
	{Name: "clahe", Step: augment.CLAHE{ClipLimit: augment.Const(2.5)}},
	{Name: "gaussian_noise", Step: augment.GaussianNoise{Sigma: augment.Const(10.0)}, Random: true},
	{Name: "erase", Step: augment.Erase{Top: augment.Const(100), Left: augment.Const(200), Size: augment.HW(200, 250)}},
	{Name: "coarse_dropout", Step: augment.CoarseDropout{Holes: augment.Between(8, 8)}, Random: true},
	{Name: "color_jitter", Step: augment.ColorJitter{Brightness: spread, Contrast: spread, Saturation: spread, Hue: augment.Const(0.1)}, Random: true},
	{Name: "rand_augment", Step: augment.RandAugment{}, Random: true},
	{Name: "trivial_augment", Step: augment.TrivialAugment{}, Random: true},
	{Name: "mix_up", Step: augment.MixUp{}, Random: true},
	{Name: "cut_mix", Step: augment.CutMix{}, Random: true},
	{Name: "mosaic", Step: augment.Mosaic{Size: augment.HW(640, 640)}, Random: true},
}
