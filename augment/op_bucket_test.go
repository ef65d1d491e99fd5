package augment_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

var threeBuckets = Bucket{Sizes: []raster.Size{hw(16, 16), hw(12, 24), hw(24, 12)}}

// inBucket takes a sample into a batch of its own bucket.
func inBucket(t *testing.T, c Config, s Sample, key rng.Key) *Batch {
	t.Helper()
	p := must(must(New(c)).InBucketOf(s, key))
	b := must(p.NewBatch(1))
	require.NoError(t, p.Apply(b.Row(0), s, key))
	return b
}

func TestBucketTakesTheNearestLogarithm(t *testing.T) {
	nearest := func(sizes []raster.Size, s raster.Size) int {
		return must(New(Config{Steps: []Op{Bucket{Sizes: sizes}}})).BucketOf(s)
	}
	// 1.45 is nearer to 1 than to 2, but its logarithm is not.
	require.Equal(t, 1, nearest(threeBuckets.Sizes, hw(100, 145)))
	require.Equal(t, 0, nearest(threeBuckets.Sizes, hw(100, 141)))
	for _, tied := range [][]raster.Size{{hw(10, 10), hw(10, 90)}, {hw(10, 90), hw(10, 10)}, {hw(2, 6), hw(1, 3)}} {
		require.Equal(t, 0, nearest(tied, hw(7, 21)), "the first of %v", tied)
	}
	require.Equal(t, 1, nearest([]raster.Size{hw(19999, 19998), hw(20000, 19999)}, hw(raster.MaxSide, raster.MaxSide)), "products past 64 bits")

	r := rand.New(rand.NewPCG(1, 0))
	size := func() raster.Size { return hw(1+r.IntN(2000), 1+r.IntN(2000)) }
	for range 300 {
		sizes, image := []raster.Size{size(), size(), size(), size()}, size()
		distance := func(s raster.Size) float64 {
			return math.Abs(math.Log(float64(s.W)/float64(s.H)) - math.Log(float64(image.W)/float64(image.H)))
		}
		for _, other := range sizes {
			require.LessOrEqual(t, distance(sizes[nearest(sizes, image)]), distance(other)+1e-12)
		}
	}
}

func TestBucketIsAResizeAndACrop(t *testing.T) {
	for _, c := range []struct{ source, covering, bucket raster.Size }{
		{hw(50, 61), hw(16, 20), hw(16, 16)},
		{hw(30, 100), hw(12, 40), hw(12, 24)},
		{hw(7, 4), hw(24, 14), hw(24, 12)},
		{hw(16, 19), hw(16, 19), hw(16, 16)},
		{hw(1, 1), hw(16, 16), hw(16, 16)},
	} {
		for _, method := range []Method{MethodBilinear, MethodBicubic, MethodArea} {
			m, op := noise(1, c.source, 3), Bucket{Sizes: threeBuckets.Sizes, Method: method}
			resize := Resize{Size: Const(c.covering), Method: method}
			got := inBucket(t, Config{Steps: []Op{op}, Eval: true}, Sample{Image: m}, rng.Key{}).Images()
			require.Equal(t, []int{1, c.bucket.H, c.bucket.W, 3}, got.Shape)
			require.InDeltaSlice(t, apply(t, m, resize, CenterCrop{Size: Const(c.bucket)}).Pix, got.Data, 1)

			corners := map[[2]int]bool{}
			for seed := range int64(150) {
				key := rng.Key{Seed: seed}
				at := must(must(New(Config{Steps: []Op{op}})).Explain(Sample{Image: m}, key)).Draws[1].Values
				if corner := [2]int{int(at[0]), int(at[1])}; !corners[corner] {
					corners[corner] = true
					want := apply(t, m, resize, CropToBoundingBox{Top: Const(corner[0]), Left: Const(corner[1]), Size: Const(c.bucket)})
					require.InDeltaSlice(t, want.Pix, must(Apply(m, key, op)).Pix, 1)
				}
			}
			require.Len(t, corners, (c.covering.H-c.bucket.H+1)*(c.covering.W-c.bucket.W+1), "every position is drawn")
		}
	}
}

// The values are cv2.resize's at 4x6, without the first and the last column.
func TestBucketAgreesWithOpenCV(t *testing.T) {
	m := must(raster.Wrap([]uint8{0, 80, 160, 240, 40, 120}, hw(2, 3), 1))
	c := Config{Input: Input{Channels: Const(1)}, Steps: []Op{Bucket{Sizes: []raster.Size{hw(8, 2), hw(4, 4)}}}, Eval: true}
	require.InDeltaSlice(t, []uint8{20, 60, 100, 140, 63, 68, 90, 130, 148, 83, 70, 110, 190, 90, 60, 100}, inBucket(t, c, Sample{Image: m}, rng.Key{}).Images().Data, 1)
}

func TestBucketTakesAStripWhoseCoverIsOverTheLimits(t *testing.T) {
	for _, size := range []raster.Size{hw(1, 100000), hw(100000, 1)} {
		got := apply(t, flat(size, 9, 8, 7), Bucket{Sizes: []raster.Size{hw(64, 64)}})
		require.Equal(t, flat(hw(64, 64), 9, 8, 7).Pix, got.Pix)
	}
}

func TestBucketMovesTargets(t *testing.T) {
	c := Config{Steps: []Op{RandomFlip{}, threeBuckets}, Eval: true, Targets: Targets{Mask: &MaskTarget{}, Boxes: &BoxTarget{Max: 1}}}
	mask := flat(hw(24, 60), 0) // which is halved, and loses 3 columns on each side
	for y := 4; y < 12; y++ {
		for x := 10; x < 30; x++ {
			mask.Pix[y*60+x] = 1
		}
	}
	b := inBucket(t, c, Sample{Image: noise(1, mask.Size, 3), Mask: mask, Boxes: [][4]float32{{10, 4, 30, 12}}}, rng.Key{})
	require.Equal(t, 1, b.Bucket())
	require.Equal(t, []float32{2, 2, 12, 6}, values[float32](b, "boxes"))
	for i, id := range values[uint8](b, "mask") {
		require.Equal(t, i/24 >= 2 && i/24 < 6 && i%24 >= 2 && i%24 < 12, id == 1, i)
	}
}

func TestPartnersTakeTheSamplesBucket(t *testing.T) {
	data := set{{Image: flat(hw(20, 40), 0, 0, 0)}, {Image: flat(hw(40, 20), 200, 200, 200)}}
	for i, shape := range [][]int{{1, 12, 24, 3}, {1, 24, 12, 3}} {
		b := inBucket(t, Config{Steps: []Op{threeBuckets, MixUp{}}}, data.sample(i), rng.Key{Index: i})
		share := float64(values[float32](b, "partner_weight")[0])
		require.Equal(t, shape, b.Images().Shape)
		for _, v := range b.Images().Data {
			require.InDelta(t, 200*math.Abs(float64(i)-share), v, 1)
		}
	}
}

func TestBucketsShareAPoolsMemory(t *testing.T) {
	p := must(New(Config{Steps: []Op{threeBuckets}}))
	pool, blocks := must(p.NewPool(2)), 0
	pool.Allocate = func(int) []byte { blocks++; return nil }
	for i, padded := range p.InBuckets() {
		b, size := pool.GetPadded(padded), p.Buckets()[i]
		require.Equal(t, padded.Specs(2)[0], b.Images().Spec)
		require.Len(t, b.Images().Data, 2*size.H*size.W*3)
		require.NoError(t, padded.Apply(b.Row(1), Sample{Image: noise(1, size, 3)}, rng.Key{}))
		require.ErrorIs(t, padded.Apply(b.Row(0), Sample{Image: noise(1, p.Buckets()[(i+1)%3], 3)}, rng.Key{}), ErrOtherBucket)
		require.Equal(t, []bool{false, true}, b.Valid())
		b.Release()
	}
	require.Equal(t, 1, blocks)
	require.Nil(t, pool.GetPadded(must(p.Padded(Extent{Size: hw(99, 99)}))))
}

func TestBucketRefusals(t *testing.T) {
	const changes = "would change the shape that steps[0].bucket gives"
	steps := func(ops ...Op) Config { return Config{Steps: ops} }
	for _, c := range []struct {
		Config
		want string
	}{
		{steps(Bucket{}), "steps[0].bucket.sizes: is empty"},
		{steps(Bucket{Sizes: []raster.Size{hw(8, 8), hw(8, 0)}}), "steps[0].bucket.sizes[1]: "},
		{steps(Bucket{Sizes: []raster.Size{hw(8, 8), hw(4, 8), hw(8, 8)}}), "sizes[2]: repeats sizes[0]"},
		{steps(Bucket{Sizes: make([]raster.Size, 1025)}), "over the limit of 1024"},
		{steps(RandomApply{Steps: []Op{threeBuckets}}), "must not depend on the draws"},
		{steps(RandomRot90{}, threeBuckets), "which steps[0].random_rot90 changes"},
		{steps(RandomResizedCrop{Size: HW(8, 8)}, threeBuckets), "which steps[0].random_resized_crop changes"},
		{steps(threeBuckets, Rot90{}), changes},
		{steps(threeBuckets, threeBuckets), "steps[1].bucket"},
		{steps(threeBuckets, RandomApply{Steps: []Op{CenterCrop{Size: HW(8, 8)}}}), changes},
		{steps(threeBuckets, Patchify{Size: Const(4)}), changes},
		{Config{Steps: []Op{threeBuckets}, Output: Output{PadTo: HW(32, 32)}}, changes},
		{Config{Steps: []Op{threeBuckets}, Branches: []Branch{{Name: "a", Steps: []Op{Resize{Size: HW(8, 8)}}}}}, changes},
		{Config{Branches: []Branch{{Name: "a", Steps: []Op{threeBuckets}}}}, "put it in the shared steps"},
	} {
		_, err := New(c.Config)
		require.ErrorContains(t, err, c.want)
	}
}
