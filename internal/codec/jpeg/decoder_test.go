package jpeg

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

var fixtureDir = flag.String("fixtures", "testdata", "a folder that testdata/make_fixtures.py wrote")

var usual = Options{MaxScans: 100}

type fixture struct {
	name string
	data []byte
	sums []string
}

func fixtures(tb testing.TB) (all []fixture) {
	tb.Helper()
	for line := range strings.Lines(string(readFixture(tb, "expected.txt"))) {
		if fields := strings.Fields(line); fields[0] != "#" {
			all = append(all, fixture{fields[0], readFixture(tb, fields[0]), fields[1:]})
		}
	}
	require.NotEmpty(tb, all)
	return all
}

func readFixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(*fixtureDir, name))
	require.NoError(tb, err)
	return data
}

func (d *Decoder) bounds(factor int) image.Rectangle {
	return raster.Info{Size: d.Size}.Reduced(factor).Bounds()
}

// region decodes into new memory.
func (d *Decoder) region(r image.Rectangle, channels, factor int) (*raster.Image, error) {
	m, err := raster.New(raster.Size{H: r.Dy(), W: r.Dx()}, channels, raster.Uint8)
	if err != nil {
		return nil, err
	}
	return m, d.Decode(m, r.Min, factor, 1)
}

func decodeWhole(tb testing.TB, d *Decoder, data []byte, channels, factor int) *raster.Image {
	tb.Helper()
	require.NoError(tb, d.Reset(data, usual))
	m, err := d.region(d.bounds(factor), channels, factor)
	require.NoError(tb, err)
	return m
}

func indexOf(tb testing.TB, d *Decoder, data []byte) *Index {
	tb.Helper()
	require.NoError(tb, d.Reset(data, usual))
	d.BuildIndex()
	_, err := d.region(image.Rect(0, 0, 1, 1), 3, 1)
	require.NoError(tb, err)
	return d.Index()
}

func randomRegion(rng *rand.Rand, bounds image.Rectangle) image.Rectangle {
	r := image.Rect(rng.IntN(bounds.Dx()), rng.IntN(bounds.Dy()), rng.IntN(bounds.Dx()), rng.IntN(bounds.Dy()))
	r.Max = r.Max.Add(image.Pt(1, 1))
	return r
}

func TestFixturesEqualLibjpegTurbo(t *testing.T) {
	all := fixtures(t)
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		for _, f := range all {
			var sums []string
			for _, c := range [][2]int{{3, 1}, {3, 2}, {3, 4}, {3, 8}, {1, 1}} {
				sums = append(sums, fmt.Sprintf("%08x", crc32.ChecksumIEEE(decodeWhole(t, &d, f.data, c[0], c[1]).Pix)))
			}
			assert.Equal(t, f.sums, sums, f.name)
		}
	})
}

// Source and destination both touch guard pages, and rows have gaps between them.
func TestFixturesRegionsEqualTheWhole(t *testing.T) {
	const gap, untouched = 5, 0xa5
	all := fixtures(t)
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		rng := rand.New(rand.NewPCG(1, 2))
		files, pixels := kerneltest.NewArena(t, 4<<20), kerneltest.NewArena(t, 64<<20)
		for _, f := range all {
			index := indexOf(t, &d, f.data)
			for _, factor := range []int{1, 2, 4, 8} {
				channels := 1 + rng.IntN(4)
				whole := decodeWhole(t, &d, f.data, channels, factor)
				for i := range 8 {
					edge, r := kerneltest.Edge(i%2 == 0), randomRegion(rng, whole.Bounds())
					if i == 7 {
						r = whole.Bounds()
					}
					want := whole.Crop(r)
					got := raster.Image{Size: want.Size, Channels: channels, DType: raster.Uint8, Stride: want.RowBytes() + gap}
					got.Pix = pixels.Slice(got.H*got.Stride-gap, edge)
					fill(got.Pix, untouched)
					expected := bytes.Clone(got.Pix)
					for y := range want.H {
						copy(expected[y*got.Stride:], want.Row(y))
					}

					require.NoError(t, d.Reset(files.Place(f.data, edge), usual))
					if i >= 4 {
						d.UseIndex(index)
					}
					require.NoError(t, d.Decode(&got, r.Min, factor, 1), "%s %v", f.name, r)
					require.True(t, bytes.Equal(expected, got.Pix), "%s %v, factor %d, %d channels, index %t", f.name, r, factor, channels, i >= 4)
				}
			}
		}
	})
}

func TestWantedPartsEqualTheWhole(t *testing.T) {
	all := append(fixtures(t), fixture{name: "large", data: patchwork(t, 256, 512, 90)})
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		rng := rand.New(rand.NewPCG(3, 4))
		for _, f := range all {
			factor, channels := 1<<max(rng.IntN(6)-2, 0), 1+rng.IntN(4)
			whole := decodeWhole(t, &d, f.data, channels, factor)
			for i := range 4 {
				cores := 1
				if d.splits() {
					cores += i % 2
				}
				var wanted []image.Rectangle
				var region image.Rectangle
				for range 1 + rng.IntN(6) {
					part := randomRegion(rng, whole.Bounds())
					part.Max = part.Min.Add(part.Size().Add(image.Pt(2, 2)).Div(3))
					wanted, region = append(wanted, part), region.Union(part)
				}
				got, err := raster.New(raster.Size{H: region.Dy(), W: region.Dx()}, channels, raster.Uint8)
				require.NoError(t, err)
				for i := range d.out.planes { // so that no sample of an earlier read can pass
					clear(d.out.planes[i].samples)
				}
				require.NoError(t, d.DecodeWanted(got, region.Min, wanted, factor, cores))
				for _, part := range wanted {
					a, b := whole.Crop(part), got.Crop(part.Sub(region.Min))
					for y := range a.H {
						require.True(t, bytes.Equal(a.Row(y), b.Row(y)), "%s %v, factor %d, %d channels", f.name, part, factor, channels)
					}
				}
			}
		}
	})
}

func TestAlphaIsOpaque(t *testing.T) {
	var d Decoder
	for _, name := range []string{"photo-420.jpg", "photo-gray.jpg", "rgb.jpg", "ycck.jpg"} {
		for _, channels := range []int{1, 3} {
			var want []byte
			for pix := decodeWhole(t, &d, readFixture(t, name), channels, 1).Pix; len(pix) > 0; pix = pix[channels:] {
				want = append(append(want, pix[:channels]...), 255)
			}
			assert.Equal(t, want, decodeWhole(t, &d, readFixture(t, name), channels+1, 1).Pix, name)
		}
	}
}

func TestWarmDecodeAllocatesNothing(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		for _, name := range []string{"photo-420.jpg", "restart-7.jpg", "scans-separate.jpg", "progressive-420.jpg", "cmyk.jpg"} {
			data := readFixture(t, name)
			dst := decodeWhole(t, &d, data, 3, 1)
			for _, index := range []*Index{nil, indexOf(t, &d, data)} {
				assert.Zero(t, testing.AllocsPerRun(3, func() {
					require.NoError(t, d.Reset(data, usual))
					d.UseIndex(index)
					require.NoError(t, d.Decode(dst, image.Point{}, 1, 1))
				}), name)
			}
		}
	})
}

func TestDecodeChecksItsArguments(t *testing.T) {
	var d Decoder
	_, err := d.region(image.Rect(0, 0, 1, 1), 3, 1)
	require.ErrorContains(t, err, "no file")
	require.NoError(t, d.Reset(readFixture(t, "size-16x16.jpg"), usual))
	_, err = d.region(image.Rect(0, 0, 1, 1), 3, 3)
	require.ErrorContains(t, err, "factor")
	_, err = d.region(image.Rect(0, 0, 1, 1), 5, 1)
	require.ErrorContains(t, err, "channels")
	_, err = d.region(image.Rect(1, 0, 9, 8), 3, 2)
	require.ErrorContains(t, err, "leaves the image")
}
