package augment_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// runsOf is the outline of a bitmap.
type runsOf struct{ *raster.Image }

func (m runsOf) AppendRuns(runs []int64, _ raster.Size) ([]int64, error) {
	for at := range m.H * m.W {
		if m.Row(at % m.H)[at/m.H] != 0 {
			runs = append(runs, int64(at), int64(at+1))
		}
	}
	return runs, nil
}

// rings returns a sample of three overlapping rings. Each is painted in the channel that its label names.
func rings(r *rand.Rand) Sample {
	src := flat(hw(60, 64), 0, 0, 0)
	s := Sample{Image: src}
	for label := range 3 {
		mask, radius := flat(src.Size, 0), 14+10*r.Float64()
		cx, cy := 10+44*r.Float64(), 10+40*r.Float64()
		for i := range mask.Pix {
			x, y := float64(i%src.W)+0.5-cx, float64(i/src.W)+0.5-cy
			if math.Hypot(x, y) < radius && math.Hypot(x-4, y-2) > 6 { // off centre, so that a mirror shows
				mask.Pix[i], src.Pix[3*i+label] = 1, 255
			}
		}
		s.Boxes = append(s.Boxes, [4]float32{float32(cx - radius), float32(cy - radius), float32(cx + radius), float32(cy + radius)})
		s.BoxLabels, s.BoxMasks = append(s.BoxLabels, int32(label)), append(s.BoxMasks, pick(r, BoxMask{Pixels: mask}, BoxMask{Outline: runsOf{mask}}))
	}
	return s
}

// requireMasksOnPixels holds the masks of a row's rings against their channels, wherever those are plain for
// some pixels around. It returns how many values of 0 and of 1 it has checked.
func requireMasksOnPixels(t *testing.T, batch *Batch, branch string, size raster.Size, side, reach int, why any) (checked [2]int) {
	t.Helper()
	name := BranchInfo{Name: branch}.ArrayName
	pix, boxes, masks := values[uint8](batch, name("image")), values[float32](batch, name("boxes")), values[uint8](batch, name("box_masks"))
	for slot, label := range values[int32](batch, name("box_labels")) {
		mask, box := masks[slot*side*side:][:side*side], boxes[4*slot:]
		require.Equal(t, label >= 0, values[bool](batch, name("box_mask_valid"))[slot])
		if label < 0 {
			require.Zero(t, slices.Max(mask))
			continue
		}
		for i, got := range mask {
			x := int(box[0] + (box[2]-box[0])*(float32(i%side)+0.5)/float32(side))
			y := int(box[1] + (box[3]-box[1])*(float32(i/side)+0.5)/float32(side))
			lo, hi := byte(255), byte(0)
			for k := range (2*reach + 1) * (2*reach + 1) {
				x, y := x+k%(2*reach+1)-reach, y+k/(2*reach+1)-reach
				v := byte(128) // nothing is plain near an edge
				if min(x, y) >= 0 && x < size.W && y < size.H {
					v = pix[3*(y*size.W+x)+int(label)]
				}
				lo, hi = min(lo, v), max(hi, v)
			}
			if lo > 250 || hi < 10 {
				checked[lo/251]++
				if got != lo/251 {
					require.Failf(t, "a wrong mask", "slot %d has %d at (%d, %d) after %#v", slot, got, x, y, why)
				}
			}
		}
	}
	return checked
}

func TestBoxMasksAreWhereTheirPixelsAre(t *testing.T) {
	r, total := rand.New(rand.NewPCG(9, 10)), [2]int{}
	for range 200 {
		sample := rings(r)
		src := sample.Image.(*raster.Image)
		steps, size := randomChain(t, r, src, MethodBilinear, FillConstant)
		if !keepsDetail(t, src, steps) {
			continue
		}
		c := sized(src, steps...)
		c.Targets.Boxes = &BoxTarget{Max: 4, MaskSize: 20}
		checked := requireMasksOnPixels(t, run(t, c, sample, rng.Key{}), "", size, 20, 1, steps)
		total[0], total[1] = total[0]+checked[0], total[1]+checked[1]
	}
	require.Greater(t, min(total[0], total[1]), 5000)
}

// keepsDetail reports whether no step but the last shrinks an image much, or leaves it tiny.
func keepsDetail(t *testing.T, src *raster.Image, steps []Op) bool {
	t.Helper()
	for i := range len(steps) - 1 {
		if shrinksBetween(t, src, steps[i:]) {
			return false
		}
		src = apply(t, src, steps[i])
	}
	return true
}

func TestWhatAStepCutOffStaysOutOfABoxMask(t *testing.T) {
	src := flat(hw(8, 8), 1)
	turn := Rotate{Degrees: Const(45.0), Fill: FillReflect}
	c := sized(src, turn, CenterCrop{Size: HW(4, 4)}, CenterCrop{Size: HW(12, 12)}, turn)
	c.Targets.Boxes = &BoxTarget{Max: 1, MaskSize: 5}
	batch := run(t, c, Sample{Image: src, Boxes: [][4]float32{{0, 0, 8, 8}}, BoxMasks: []BoxMask{{Pixels: src}}}, rng.Key{})
	require.Equal(t, []uint8{
		0, 0, 1, 0, 0,
		0, 1, 1, 1, 0,
		1, 1, 1, 1, 1,
		0, 1, 1, 1, 0,
		0, 0, 1, 0, 0,
	}, values[uint8](batch, "box_masks"))
}

// reusing gives partners whose masks are all in one memory, as a data set may.
type reusing struct {
	set
	masks []BoxMask
}

func (p reusing) Partner(index int) (Sample, error) {
	s := p.set[index]
	for i, given := range s.BoxMasks {
		if outline, ok := given.Outline.(runsOf); ok {
			given.Pixels = outline.Image
		}
		copy(p.masks[i].Pixels.Pix, given.Pixels.Pix)
	}
	s.BoxMasks, s.Partners = p.masks, p
	return s, nil
}

func TestBoxMasksFollowPartnersAndBranches(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	data := reusing{}
	for range 3 {
		data.masks = append(data.masks, BoxMask{Pixels: flat(hw(60, 64), 0)})
	}
	for label := range 6 { // one ring each, so that no box holds another ring of its colour
		s := rings(r)
		s.Boxes, s.BoxLabels, s.BoxMasks = s.Boxes[label%3:][:1], s.BoxLabels[label%3:][:1], s.BoxMasks[label%3:][:1]
		for i := range s.Image.(*raster.Image).Pix {
			if i%3 != label%3 {
				s.Image.(*raster.Image).Pix[i] = 0
			}
		}
		data.set = append(data.set, s)
	}
	data.masks = data.masks[:1]
	mosaic, flip := Mosaic{Size: HW(90, 100), Value: []float64{0}}, Flip{Mode: FlipHorizontalAndVertical}
	for epoch := range 40 {
		c := Config{
			Targets: Targets{Boxes: &BoxTarget{Max: 16, MaskSize: 12}},
			Steps:   pick(r, []Op{mosaic}, []Op{RandomFlip{}, mosaic}, []Op{mosaic, RandomFlip{}, mosaic}),
			Branches: []Branch{
				{Name: "a", Steps: []Op{flip, Resize{Size: HW(120, 110)}}},
				{Name: "b", Steps: []Op{RandomCrop{Size: HW(70, 80)}, Rot90{K: Const(1)}}},
			},
		}
		batch := run(t, c, must(data.Partner(2)), rng.Key{Epoch: epoch, Index: 2})
		require.Positive(t, requireMasksOnPixels(t, batch, "a", hw(120, 110), 12, 1, c.Steps)[1])
		requireMasksOnPixels(t, batch, "b", hw(80, 70), 12, 1, c.Steps)
	}
}

func TestBoxMasksFollowDistortionsAndWindows(t *testing.T) {
	r, total := rand.New(rand.NewPCG(6, 7)), [2]int{}
	for epoch := range 60 {
		bend := pick[Op](r,
			RandomElastic{Alpha: Const(60.0), Sigma: Const(6.0), Fill: FillConstant},
			RandomGridDistortion{Fill: FillConstant}, RandomOpticalDistortion{Distortion: Between(-0.4, 0.4), Fill: FillConstant})
		turn, crop := Rotate{Degrees: Const(360 * r.Float64()), Fill: FillConstant}, RandomCrop{Size: HW(50, 52)}
		steps := pick(r, []Op{crop, bend}, []Op{bend, crop}, []Op{turn, crop, bend, turn}, []Op{bend, Flip{}, crop, bend})
		c := Config{Targets: Targets{Boxes: &BoxTarget{Max: 3, MaskSize: 24}}, Steps: steps}
		checked := requireMasksOnPixels(t, run(t, c, rings(r), rng.Key{Epoch: epoch}), "", hw(50, 52), 24, 1, steps)
		total[0], total[1] = total[0]+checked[0], total[1]+checked[1]
	}
	require.Greater(t, min(total[0], total[1]), 5000)

	src := line[uint8](1, 1, 0, 1, 0, 0, 1, 0)
	c := gray(Targets{Boxes: &BoxTarget{Max: 1, MaskSize: 2}}, SlidingWindow{Size: HW(1, 2), Max: Const(5)})
	batch := run(t, c, Sample{Image: src, Boxes: [][4]float32{{0, 0, 8, 1}}, BoxMasks: []BoxMask{{Pixels: src}}}, rng.Key{})
	require.Equal(t, []uint8{1, 1, 1, 1, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0}, values[uint8](batch, "box_masks"))
}

func TestMixUpKeepsBothSamplesBoxMasks(t *testing.T) {
	one := func(mask ...uint8) Sample {
		return Sample{Image: line[uint8](0, 0), Boxes: [][4]float32{{0, 0, 2, 1}}, BoxMasks: []BoxMask{{Pixels: line(mask...)}}}
	}
	c := gray(Targets{Boxes: &BoxTarget{Max: 2, MaskSize: 2}}, Resize{Size: HW(1, 2)}, MixUp{Alpha: Const(1.0)})
	require.Equal(t, []uint8{1, 0, 1, 0, 0, 1, 0, 1}, values[uint8](run(t, c, set{one(9, 0), one(0, 1)}.sample(0), rng.Key{}), "box_masks"))
}

func TestInstancesGiveBoxMasks(t *testing.T) {
	boxes := &BoxTarget{Max: 2, MaskSize: 4}
	for name, c := range map[string]struct {
		ids    *raster.Image
		target *MaskTarget
	}{
		"bytes":    {line[uint8](1, 2, 255, 1), nil},
		"uint16":   {line[uint16](1, 2, 257, 1), nil},
		"int32":    {line[int32](1, 2, 1<<24+2, 1), &MaskTarget{DType: raster.Int32}},
		"remapped": {line[uint8](7, 1, 0, 7), &MaskTarget{Remap: map[int]int{7: 1, 1: 2}}},
	} {
		sample := Sample{Image: line[uint8](0, 0, 0, 0), Mask: c.ids, Instances: 2, Boxes: [][4]float32{{0, 0, 4, 1}, {0, 0, 4, 1}}}
		batch := run(t, gray(Targets{Boxes: boxes, Mask: c.target}, Flip{}, Resize{Size: HW(3, 8)}), sample, rng.Key{})
		want := slices.Concat(slices.Repeat([]uint8{1, 0, 0, 1}, 4), slices.Repeat([]uint8{0, 0, 1, 0}, 4))
		require.Equal(t, want, values[uint8](batch, "box_masks"), name)
	}
}

func TestBoxMasksShareTheirBoxesSlots(t *testing.T) {
	sample := Sample{
		Image: line[uint8](0, 0, 0, 0), Boxes: [][4]float32{{0, 0, 0, 1}, {0, 0, 3, 1}, {0, 0, 1, 1}, {2, 0, 9, 1}},
		BoxMasks: []BoxMask{{Pixels: line[uint8](1, 1, 1, 1)}, {}, {Pixels: line[uint8](1, 1, 1, 1)}, {Pixels: line[uint8](1, 1, 0, 1)}},
	}
	batch := run(t, gray(Targets{Boxes: &BoxTarget{Max: 2, MaskSize: 2}}, Resize{Size: HW(1, 4)}), sample, rng.Key{})
	require.Equal(t, []uint8{0, 0, 0, 0, 0, 1, 0, 1}, values[uint8](batch, "box_masks"))
	require.Equal(t, []bool{false, true}, values[bool](batch, "box_mask_valid"))
}

type brokenOutline struct{}

func (brokenOutline) AppendRuns([]int64, raster.Size) ([]int64, error) {
	return nil, errors.New("torn")
}

func TestBadBoxMasksAreNamed(t *testing.T) {
	c := gray(Targets{Boxes: &BoxTarget{Max: 1, MaskSize: 2}}, Resize{Size: HW(1, 2)})
	for want, masks := range map[string][]BoxMask{
		"box_masks: there are 0 for 1 boxes":          nil,
		"box_masks[0]: its size is":                   {{Pixels: line[uint8](1)}},
		"box_masks[0]: must be one channel of uint8,": {{Pixels: line[float32](1, 1)}},
		"box_masks[0]: torn":                          {{Outline: brokenOutline{}}},
	} {
		require.ErrorContains(t, tryRun(c, Sample{Image: line[uint8](0, 0), Boxes: [][4]float32{{0, 0, 2, 1}}, BoxMasks: masks}), want)
	}
	for _, size := range []int{-1, 1 << 20} {
		c.Targets.Boxes.MaskSize = size
		require.ErrorContains(t, tryRun(c, Sample{}), "targets.boxes.mask_size")
	}
}

func TestBoxMasksAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would empty the pool of workers
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))  // which keeps them by processor
	r := rand.New(rand.NewPCG(5, 5))
	data := set{rings(r), rings(r), rings(r)}
	data[2].BoxMasks, data[2].Instances, data[2].Mask = nil, 3, must(raster.New(hw(60, 64), 1, raster.Int32))
	pipe := must(New(Config{
		Targets: Targets{Boxes: &BoxTarget{Max: 12, MaskSize: 28}},
		Steps:   []Op{RandomFlip{}, Mosaic{Size: HW(90, 90)}, RandomElastic{}, Rotate{Degrees: Const(30.0)}},
	}))
	row, sample := must(pipe.NewBatch(1)).Row(0), data.sample(0)
	epochs := func() {
		for epoch := range 8 {
			if err := pipe.Apply(row, sample, rng.Key{Epoch: epoch}); err != nil {
				t.Fatal(err)
			}
		}
	}
	epochs()
	require.Zero(t, testing.AllocsPerRun(3, epochs))
}
