package webp_test

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

var (
	fixtureDir = flag.String("fixtures", "testdata", "a folder that make_fixtures.py wrote")
	benchFiles = flag.String("photos", "$FIXPIX_CORPUS/formats/webp/*/*", "the files that benchmarks decode")
)

type fixture struct {
	name, hash string
	data       []byte
}

func fixtures(tb testing.TB) (all []fixture) {
	tb.Helper()
	list, err := os.ReadFile(filepath.Join(*fixtureDir, "pixels.txt"))
	require.NoError(tb, err)
	for line := range strings.Lines(string(list)) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		data, err := os.ReadFile(filepath.Join(*fixtureDir, name))
		require.NoError(tb, err)
		all = append(all, fixture{name, hash, data})
	}
	require.NotEmpty(tb, all)
	return all
}

// read decodes a file with a decoder that may have read others.
func read(d *decode.Decoder, dst *raster.Image, data []byte, channels int) error {
	if err := d.Reset(data); err != nil {
		return err
	}
	info, err := d.Info()
	return errors.Join(err, dst.Reshape(info.Size, channels, raster.Uint8), d.Read(dst, image.Point{}))
}

func TestFixturesEqualLibwebp(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		var d decode.Decoder
		var m raster.Image
		for _, f := range fixtures(t) {
			require.NoError(t, read(&d, &m, f.data, 4), f.name)
			require.Equal(t, f.hash, fmt.Sprintf("%x", sha256.Sum256(m.Pix)), f.name)
		}
	})
}

func TestWarmDecodeAllocatesNothing(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		var d decode.Decoder
		var m raster.Image
		for _, f := range fixtures(t) {
			assert.Zero(t, testing.AllocsPerRun(2, func() { require.NoError(t, read(&d, &m, f.data, 3)) }), f.name)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	paths, err := filepath.Glob(os.ExpandEnv(*benchFiles))
	require.NoError(b, err)
	if len(paths) == 0 {
		b.Skip("FIXPIX_CORPUS is not set")
	}
	files := make([][]byte, len(paths))
	for i, path := range paths {
		files[i], err = os.ReadFile(path)
		require.NoError(b, err)
	}
	var d decode.Decoder
	var m raster.Image
	for b.Loop() {
		for _, data := range files {
			require.NoError(b, read(&d, &m, data, 3))
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(files)), "µs/file")
}
