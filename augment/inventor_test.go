package augment_test

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// An inventor makes up configs and samples, mostly sound and now and then absurd.
type inventor struct {
	*rand.Rand
	args Args // those that its configs name
	wild bool // sizes may be far apart, and channels many
}

func (v *inventor) oneIn(n int) bool { return v.IntN(n) == 0 }

func (v *inventor) number() float64 {
	if v.oneIn(8) {
		return pick(v.Rand, 0, 1, -1, 1e-300, 1e-20, 1e-7, 84.9, 255, 999, 1e6, 1e12, -1e12, math.NaN(), math.Inf(1))
	}
	return v.Float64() * pick(v.Rand, 1.0, 1, 1, 2, 20)
}

func (v *inventor) whole() int {
	if v.oneIn(20) {
		return pick(v.Rand, -1, 0, 255, math.MaxInt, math.MinInt)
	}
	return pick(v.Rand, 1, 1, 2, 3, 5, 8, 17, 33)
}

// size returns the usual size, or if wild any up to some pixels: a dot, a strip or a square.
func (v *inventor) size(usual raster.Size, pixels float64) raster.Size {
	if !v.wild {
		return usual
	}
	long := math.Pow(pixels, math.Sqrt(v.Float64()))
	short := math.Pow(pixels/long, v.Float64())
	return raster.Orientation{Transpose: v.oneIn(2)}.Apply(hw(int(long), int(short)))
}

// arg returns a constant, or now and then a run-time argument of the same numbers.
func arg[T ArgType](v *inventor, value T, numbers ...float64) Arg[T] {
	if !v.oneIn(8) {
		return Const(value)
	}
	name := fmt.Sprint("arg", len(v.args))
	v.args[name] = numbers
	return Var[T](name)
}

// value returns a value for a field like the given one.
func (v *inventor) value(like any, depth int) any {
	a, b, m, n := v.number(), v.number(), v.whole(), v.whole()
	switch like.(type) {
	case bool:
		return v.oneIn(2)
	case int:
		return m
	case float64:
		return a
	case []float64:
		return []float64{a}
	case Arg[bool]:
		return arg(v, m > 2, 1)
	case Arg[int]:
		return arg(v, m, float64(m))
	case Arg[float64]:
		return arg(v, a, a)
	case Arg[raster.Size]:
		return arg(v, hw(m, n), float64(m), float64(n))
	case Arg[Point]:
		return arg(v, Point{Y: a, X: b}, a, b)
	case Arg[Range]:
		return arg(v, Range{Lo: min(a, b), Hi: max(a, b)}, min(a, b), max(a, b))
	case Arg[Rect]:
		r := Rect{Top: pick(v.Rand, 0, a), Left: pick(v.Rand, 0, b), Bottom: a + v.number(), Right: b + v.number()}
		return arg(v, r, r.Top, r.Left, r.Bottom, r.Right)
	case Arg[[4]Point]:
		q := tilted(a, b, 1+v.number(), 1+v.number(), v.number())
		q[0].X += v.number()
		return arg(v, q, slice.Cast[float64](q[:])...)
	case Arg[[]Point]:
		points := xy(0, 0, a, b, v.number(), v.number())
		return arg(v, points, slice.Cast[float64](points)...)
	case []Point:
		return xy(0, 0, float64(m), 0, a, b)
	case Arg[[2][3]float64]:
		return arg(v, [2][3]float64{{a, b, 0}, {-b, a, 1}}, a, b, 0, -b, a, 1)
	case Arg[[3][3]float64]:
		return arg(v, [3][3]float64{{a, 0, 0}, {0, a, 1}, {b, 0, 1}}, a, 0, 0, 0, a, 1, b, 0, 1)
	case []Op:
		return []Op{v.op(depth + 1), v.op(depth + 1)}[:1+v.IntN(2)]
	case raster.DType:
		return pick(v.Rand, raster.Uint8, raster.Int8, raster.Float32, raster.Float16, raster.BFloat16, raster.Int32, raster.DType(v.IntN(12)))
	case *Quantize:
		return pick(v.Rand, nil, &Quantize{Scale: a, ZeroPoint: m})
	case Method:
		return pick(v.Rand, MethodBilinear, MethodNearest, MethodBicubic, MethodLanczos3, MethodArea)
	case Arithmetic:
		return pick(v.Rand, "", ArithmeticPIL, ArithmeticTorchvision, ArithmeticOpenCV)
	case Snap:
		return pick(v.Rand, SnapUp, SnapDown)
	case Fill:
		return pick(v.Rand, FillReflect, FillNearest, FillWrap, FillConstant)
	}
	return map[reflect.Type]any{
		reflect.TypeFor[FlipMode](): FlipVertical, reflect.TypeFor[Pivot](): PivotGray, reflect.TypeFor[Space](): SpaceGray,
		reflect.TypeFor[Policy](): PolicyTimm, reflect.TypeFor[Anchor](): AnchorTopLeft, reflect.TypeFor[Rounding](): RoundingHalfEven,
		reflect.TypeFor[Layout](): NCHW, reflect.TypeFor[BoxFormat](): CXCYWH, reflect.TypeFor[Lens](): LensFisheye,
	}[reflect.TypeOf(like)]
}

// fill sets one in so many of a struct's fields.
func (v *inventor) fill(pointer any, oneIn, depth int) {
	s := reflect.ValueOf(pointer).Elem()
	for i := range s.NumField() {
		if field := s.Field(i); field.CanSet() && (v.oneIn(oneIn) || s.Type().Field(i).Name == "Steps") {
			like := field.Interface()
			if field.Type() == reflect.TypeFor[Spread]() {
				like = pick[any](v.Rand, Arg[float64]{}, Arg[Range]{})
			}
			if value := v.value(like, depth); value != nil {
				field.Set(reflect.ValueOf(value))
			}
		}
	}
}

func (v *inventor) op(depth int) Op {
	ops := Ops()
	name := pick(v.Rand, slices.Sorted(maps.Keys(ops))...)
	if v.oneIn(6) {
		name = pick(v.Rand, "random_apply", "one_of", "mosaic", "mix_up", "cut_mix", "func", "rescale", "for_output")
	}
	if depth > 2 {
		name = "random_flip"
	}
	op := reflect.New(reflect.TypeOf(ops[name])).Interface()
	v.fill(op, 1+v.IntN(3), depth)
	if f, ok := op.(*Func); ok {
		f.Name, f.Run = "copy", func(dst, src *raster.Image, _ *rng.Stream, _ Args) error {
			copy(dst.Pix, src.Pix)
			return nil
		}
	}
	return op.(Op)
}

// config grows a config by the parts that New takes. Every refusal must say where the fault is.
func (v *inventor) config(t *testing.T) Config {
	last := Resize{Size: Const(v.size(hw(1+v.IntN(20), 1+v.IntN(20)), 4000))}
	c := Config{Input: Input{Channels: Const(pick(v.Rand, 1, 2, 3, 3, 4, 5)), DType: pick(v.Rand, raster.Uint8, raster.Uint8, raster.Float32)}, Steps: []Op{last}}
	if v.wild && v.oneIn(4) {
		c.Input.Channels = Const(5 + v.IntN(13))
	}
	try := func(change func(c *Config)) {
		changed := c
		change(&changed)
		if _, err := New(changed); err == nil {
			c = changed
		} else if fault := new(ConfigError); !errors.As(err, &fault) || fault.Path == "" {
			t.Fatalf("%v does not say where", err)
		}
	}
	try(func(c *Config) { v.fill(&c.Input, 12, 0); v.fill(&c.Output, 2, 0) })
	try(func(c *Config) { c.Eval, c.Views = v.oneIn(5), arg(v, 1+v.IntN(3), 2) })
	for _, add := range []func(*Config){
		func(c *Config) { c.Targets.Mask = new(MaskTarget); v.fill(c.Targets.Mask, 2, 0) },
		func(c *Config) {
			c.Targets.Boxes = &BoxTarget{Max: 3, Extras: []Extra{{Name: "crowd", DType: raster.Int8}}}
			c.Targets.Keypoints = &KeypointTarget{Count: 2, FlipPairs: [][2]int{{0, 1}}}
			v.fill(c.Targets.Boxes, 5, 0)
			c.Targets.Boxes.MaskSize = v.IntN(3) * 7
		},
		func(c *Config) {
			c.Targets.Images = []ImageTarget{{Name: "other"}}
			v.fill(&c.Targets.Images[0], 3, 0)
			if v.oneIn(3) {
				c.Steps = []Op{SplitPair{Target: "other"}, last}
			}
		},
	} {
		if v.oneIn(2) {
			try(add)
		}
	}
	for range pick(v.Rand, 1, 3, 12, 12) { // a long list tends to wipe out the picture
		try(func(c *Config) { c.Steps = slices.Insert(slices.Clone(c.Steps), v.IntN(len(c.Steps)+1), v.op(0)) })
	}
	bucketed := v.oneIn(5)
	if bucketed {
		try(v.bucket)
	}
	for _, ops := range [][]Op{{MixUp{}, CutMix{}, Mosaic{Size: last.Size}}, {RandomElastic{}, RandomGridDistortion{}, RandomOpticalDistortion{}}} {
		if v.oneIn(4) { // these meet the other features in more ways than most
			try(func(c *Config) { c.Steps = append(slices.Clone(c.Steps), pick(v.Rand, ops...)) })
		}
	}
	if v.oneIn(4) {
		try(func(c *Config) {
			steps := []Op{last}
			if bucketed {
				steps = []Op{RandomFlip{}}
			}
			c.Branches = []Branch{{Name: "a", Count: Const(2), Steps: steps}, {Name: "b", Steps: steps}}
		})
		for i := range 3 * len(c.Branches) {
			try(func(c *Config) {
				c.Branches = slices.Clone(c.Branches)
				b := &c.Branches[i%2]
				b.Steps = slices.Insert(slices.Clone(b.Steps), v.IntN(len(b.Steps)+1), v.op(0))
			})
		}
	}
	if v.oneIn(4) {
		try(v.cut)
	}
	if v.oneIn(4) {
		try(v.crops)
	}
	return c
}

// bucket keeps those of a config's steps that go with a Bucket step, and puts one among them.
func (v *inventor) bucket(c *Config) {
	op := Bucket{Sizes: []raster.Size{v.size(hw(9, 9), 4000), v.size(hw(5, 17), 4000), v.size(hw(20, 3), 4000)}[v.IntN(3):]}
	v.fill(&op, 2, 0)
	others := c.Steps
	c.Steps = []Op{op}
	for _, other := range others {
		with := *c
		with.Steps = slices.Insert(slices.Clone(c.Steps), v.IntN(len(c.Steps)+1), other)
		if _, err := New(with); err == nil {
			*c = with
		}
	}
}

// cut ends a config with patches, tiles, or a size that varies.
func (v *inventor) cut(c *Config) {
	side, most := 1+v.IntN(9), 1+v.IntN(6)
	fit := ResizeToFit{Patches: Const(most), Multiple: Const(2 * side), Snap: pick(v.Rand, SnapUp, SnapDown)}
	tile := Tile{
		Size: HW(side, 1+v.IntN(9)), MaxTiles: Const(most), Rule: pick(v.Rand, TileByResolution, TileByAspect, TileByScale),
		Thumbnail: pick(v.Rand, "", ThumbnailFirst, ThumbnailLast),
	}
	steps := pick(v.Rand, []Op{fit, Patchify{Size: Const(side), Merge: Const(2), Frames: Const(1 + v.IntN(2))}}, []Op{tile}, []Op{fit})
	if _, whole := steps[len(steps)-1].(ResizeToFit); whole {
		c.Output.PadTo = HW(2*side*most, 2*side*most)
	}
	c.Steps = append(slices.Clone(c.Steps), steps...)
	if v.oneIn(2) {
		c.Steps = append(c.Steps, Rescale{Scale: Const(2.0)})
	}
	if c.Branches == nil {
		c.Output.Arrays = []OutputArray{{Name: "real", From: FromPixelMask}}
	}
}

// crops makes several outputs from some step on.
func (v *inventor) crops(c *Config) {
	v.args["centers"] = []float64{0, 0, 5, 9, 30, 2}[:2*v.IntN(4)]
	steps := pick(v.Rand,
		[]Op{Crops{Max: Const(3)}, CropAt{Center: Var[Point]("centers"), Size: HW(1, 1+v.IntN(3))}},
		[]Op{SlidingWindow{Size: HW(9+v.IntN(20), 20), Overlap: HW(v.IntN(4), v.IntN(9)), Max: Const(40)}})
	c.Steps = slices.Insert(slices.Clone(c.Steps), v.IntN(len(c.Steps)+1), steps...)
}

// A turned is a source that is stored in another orientation, and reads as any channels.
type turned struct {
	size raster.Size // upright
	raster.Orientation
}

func (s turned) Info() (raster.Info, error) {
	return raster.Info{Size: s.Apply(s.size), Channels: 3, DType: raster.Uint8, Orientation: s.Orientation}, nil
}

func (s turned) Read(dst *raster.Image, at image.Point) error {
	return noise(1, s.Apply(s.size), dst.Channels).Read(dst, at)
}

func (v *inventor) sample(c Config) Sample {
	size := v.size(hw(pick(v.Rand, 1, 2, 9, 40, 40), pick(v.Rand, 1, 3, 33, 70, 70)), 60000)
	source := func() raster.Source {
		return turned{size, raster.Orientation{Transpose: v.oneIn(3), FlipX: v.oneIn(3), FlipY: v.oneIn(3)}}
	}
	w, h := float32(size.W), float32(size.H)
	s := Sample{
		Image: source(), Images: map[string]raster.Source{"other": source()}, Args: v.args, Mask: noise(2, size, 1),
		Boxes: [][4]float32{{0, 0, w, h}, {w / 3, h / 3, w / 2, 1e9}}, Keypoints: [][3]float32{{0, 0, 1}, {w, h, 2}, {w / 2, h / 2, 1}, {}},
		BoxMasks: []BoxMask{{Pixels: noise(4, size, 1)}, {Outline: runsOf{noise(5, size, 1)}}},
		Extras:   map[string]any{"crowd": []int{0, 1}},
	}
	if v.oneIn(3) { // ids past a byte's
		ids := make([]uint16, size.H*size.W)
		for i := range ids {
			ids[i] = uint16(v.IntN(300))
		}
		s.Mask = must(raster.Wrap(ids, size, 1))
	}
	if c.Input.DType == raster.Float32 && v.oneIn(2) {
		channels, _ := must(New(c)).Input()
		s.Image = must(Apply(noise(3, size, channels), rng.Key{}, Rescale{Scale: Const(1.01), Offset: -1}))
	}
	return s
}
