package bench

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/bench/internal/workload"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// single is one op, into a reused buffer.
func single(op workload.Op) setup {
	return func(tb testing.TB) (int, func(int) error) {
		inputs := vga
		if op.Small {
			inputs = small
		}
		return over(workload.SamplesOf(load(tb, inputs)), applier(tb, op.Config(), 1))
	}
}

// fromPixels is a preset on decoded photos, into the rows of a batch.
func fromPixels(name string) setup {
	return func(tb testing.TB) (int, func(int) error) {
		return over(workload.SamplesOf(load(tb, photos)), applier(tb, preset(tb, name), workload.BatchSize))
	}
}

// withMask is fromPixels with a uint8 mask for each photo, which comes out as dtype.
func withMask(name string, dtype raster.DType) setup {
	return func(tb testing.TB) (int, func(int) error) {
		data, c := workload.SamplesOf(load(tb, photos)), preset(tb, name)
		c.Targets.Mask = &augment.MaskTarget{DType: dtype}
		for i := range data {
			var err error
			data[i].Mask, err = augment.Apply(data[i].Image, rng.Key{}, augment.Grayscale{Channels: augment.Const(1)})
			require.NoError(tb, err)
		}
		return over(data, applier(tb, c, workload.BatchSize))
	}
}

func over(data workload.Samples, apply func(int, *augment.Sample) error) (int, func(int) error) {
	bytes := meanOf(data, func(s augment.Sample) int { return len(s.Image.(*raster.Image).Pix) })
	return bytes, func(i int) error { return apply(i, &data[i%len(data)]) }
}

// applier returns the function that fills the rows of one batch in turn.
func applier(tb testing.TB, c augment.Config, rows int) func(int, *augment.Sample) error {
	pipe, err := augment.New(c)
	require.NoError(tb, err)
	batch, err := pipe.NewBatch(rows)
	require.NoError(tb, err)
	return func(i int, sample *augment.Sample) error {
		return pipe.Apply(batch.Row(i%rows), *sample, rng.Key{Index: i})
	}
}

func preset(tb testing.TB, name string) augment.Config {
	r, err := recipe.Load(name)
	require.NoError(tb, err)
	return r.Config
}

func meanOf[T any](items []T, size func(T) int) (mean int) {
	for _, item := range items {
		mean += size(item)
	}
	return mean / len(items)
}

// onFiles turns a decoder to each file in turn, and gives it to do with the file's position.
func onFiles(files [][]byte, do func(i, file int, decoder *decode.Decoder) error) (int, func(int) error) {
	decoder := new(decode.Decoder)
	return meanOf(files, func(file []byte) int { return len(file) }), func(i int) error {
		if err := decoder.Reset(files[i%len(files)]); err != nil {
			return err
		}
		return do(i, i%len(files), decoder)
	}
}

// fromJPEG is a preset on files in memory that are seen for the first time.
func fromJPEG(name string) setup { return fromFiles(name, false) }

// fromIndexedJPEG is fromJPEG in a later epoch, when each file has its seek index.
func fromIndexedJPEG(name string) setup { return fromFiles(name, true) }

func fromFiles(name string, indexed bool) setup {
	return func(tb testing.TB) (int, func(int) error) {
		jpegs := load(tb, files)
		apply, sample, indexes := applier(tb, preset(tb, name), workload.BatchSize), new(augment.Sample), make([]*decode.Index, len(jpegs))
		sample.Partners = &filePartners{files: jpegs}
		_, index := onFiles(jpegs, func(_, file int, decoder *decode.Decoder) error {
			decoder.BuildIndex()
			defer func() { indexes[file] = decoder.Index() }()
			return apply(0, &augment.Sample{Image: decoder})
		})
		for i := 0; indexed && i < len(indexes); i++ {
			require.NoError(tb, index(i))
		}
		return onFiles(jpegs, func(i, file int, decoder *decode.Decoder) error {
			if sample.Image = decoder; indexed {
				decoder.UseIndex(indexes[file])
			}
			return apply(i, sample)
		})
	}
}

// filePartners opens one file at a time.
type filePartners struct {
	files   [][]byte
	decoder decode.Decoder
}

func (p *filePartners) Len() int { return len(p.files) }

func (p *filePartners) Partner(i int) (augment.Sample, error) {
	return augment.Sample{Image: &p.decoder}, p.decoder.Reset(p.files[i])
}

func decodeWhole(inputs func() ([][]byte, error)) setup {
	return func(tb testing.TB) (int, func(int) error) {
		dst := new(raster.Image)
		return onFiles(load(tb, inputs), func(_, _ int, decoder *decode.Decoder) error {
			return workload.ReadWhole(dst, decoder, 3)
		})
	}
}

// decodeFolder is decodeWhole on a folder of the corpus, for files that bench/compare has a peer make.
func decodeFolder(name, extension string) setup {
	return func(tb testing.TB) (int, func(int) error) {
		found, err := readFiles(filepath.Join(corpus, name), extension)
		if corpus == "" || errors.Is(err, fs.ErrNotExist) {
			tb.Skipf("FIXPIX_CORPUS has no folder %s", name)
		}
		return decodeWhole(func() ([][]byte, error) { return found, err })(tb)
	}
}
