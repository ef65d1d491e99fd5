package compat

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func init() {
	err := augment.RegisterFunc(augment.Func{Name: "shuffle", Version: 2, Run: func(dst, src *raster.Image, random *rng.Stream, _ augment.Args) error {
		for y := range dst.H {
			copy(dst.Row(y), src.Row(random.IntN(src.H)))
		}
		return nil
	}})
	if err != nil {
		panic(err)
	}
}

// A setting is what surrounds each case's steps, and the arrays that count in it.
type setting struct {
	name, keys, arrays string
	refusedBy          string // matches the steps that cannot take it
}

var settings = []setting{
	{"uint8", "", "image transform partner_index partner_label partner_weight", "^$"},
	{"float32", "input: {dtype: float32}", "image", "^$"},
	{"gray", "input: {channels: 1}", "image", `(value|mean): \[|to_bgr`},
	{"4 channels", "input: {channels: 4}", "image", `(value|mean): \[|channels`},
	{"eval", "eval: true", "image transform", "^$"},
	{"mask", "targets: {mask: {}}", "mask", "mix_up|split_pair"},
	{"boxes", "targets: {boxes: {max: 5}, keypoints: {count: 2, flip_pairs: [[0, 1]]}}", "boxes box_labels box_valid boxes_lost keypoints", "cut_mix|split_pair"},
}

// A set is three samples, which are each other's partners.
type set []augment.Sample

func (s set) Len() int                              { return len(s) }
func (s set) Partner(i int) (augment.Sample, error) { return s[i], nil }

func newSet(channels int, dtype raster.DType) set {
	s := make(set, 3)
	for i, size := range []raster.Size{{H: 37, W: 54}, {H: 47, W: 29}, {H: 32, W: 32}} {
		s[i] = sample(i, size, channels, dtype)
		s[i].Partners = s
	}
	return s
}

// at returns the sample and the key of a row. Every field of the key varies.
func (s set) at(row int) (augment.Sample, rng.Key) {
	return s[row%3], rng.Key{Seed: int64(row/2) * -0x1234567890ab, Epoch: row / 3, Index: row % 3, View: row / 4 % 2}
}

func (s set) arrays(t *testing.T, p *augment.Pipeline, names []string) (data []byte) {
	batch := must(p.NewBatch(6))
	for row := range batch.Len() {
		sample, key := s.at(row)
		require.NoError(t, p.Apply(batch.Row(row), sample, key))
	}
	for _, name := range names {
		if array, err := batch.Array(name); err == nil {
			data = append(data, array.Data...)
		}
	}
	require.NotEmpty(t, data)
	return data
}

func opResults(t *testing.T) map[string]string {
	results := map[string]string{}
	for _, in := range settings {
		around, refusedBy := parse(t, in.keys).Config, regexp.MustCompile(in.refusedBy)
		var data set
		for _, steps := range slices.DeleteFunc(cases("steps.txt"), refusedBy.MatchString) {
			c := around
			c.Steps, c.Views = parse(t, "steps: ["+steps+", center_crop: {size: [48, 56]}]").Steps, augment.Const(2)
			if strings.HasPrefix(steps, "bucket") { // whose size no step may change
				c.Steps = c.Steps[:1]
			}
			if strings.HasPrefix(steps, "split_pair") {
				c.Targets.Images = []augment.ImageTarget{{Name: "half", DType: c.Input.DType}}
			}
			p, err := augment.New(c)
			require.NoError(t, err, "%s | %s", steps, in.name)
			if data == nil {
				data = newSet(p.Input())
			}
			results[steps+" | "+in.name] = digest(data.arrays(t, p, append(strings.Fields(in.arrays), "half")))
		}
	}
	return results
}

func TestFrozenOps(t *testing.T) { holdOnEveryTier(t, "ops", opResults) }
