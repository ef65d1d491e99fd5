package loader

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
)

// everyKindOfJPEG returns the decoder's fixtures, each as it is and then damaged in a few bits or cut.
func everyKindOfJPEG(t *testing.T) (source dataset.Slice) {
	t.Helper()
	paths, err := filepath.Glob("../internal/codec/jpeg/testdata/*.jpg")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	r := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		sound, err := os.ReadFile(path)
		require.NoError(t, err)
		damaged := bytes.Clone(sound[:len(sound)-r.IntN(3)/2*r.IntN(len(sound)/2)])
		for range 1 + r.IntN(3) {
			damaged[len(damaged)-1-r.IntN(len(damaged)/2)] ^= 1 << r.IntN(8)
		}
		for _, file := range [][]byte{sound, damaged} {
			source = append(source, dataset.Record{Encoded: file, EncodedImages: map[string][]byte{"other": sound}})
		}
	}
	return source
}

func TestEveryKindOfJPEGIsAlikeWithEveryCache(t *testing.T) {
	const crop = "steps: [{random_resized_crop: {size: [12, 10], scale: [0.01, 1]}}, random_flip"
	source := everyKindOfJPEG(t)
	for _, text := range []string{
		crop + "]",
		crop + ", mix_up]\nviews: 2",
		crop + "]\ninput: {reduce: true, channels: 1}",
		crop + "]\ninput: {allow_truncated: true}\ntargets: {images: [{name: other}]}",
	} {
		batches, _ := sameWithEveryCache(t, text, source)
		assert.Greater(t, len(validRows(batches)), 3*len(source)/2, text)
	}
}

func TestPackedCacheKeepsNoFileOfAPhoto(t *testing.T) {
	file := jpegOf(t, noise(1, 200, 160))
	source := dataset.Slice{{Encoded: file, EncodedImages: map[string][]byte{"other": file}}}
	r := parse(t, "targets: {images: [{name: other}]}\n"+randomSteps)
	l, err := New(r, source, Options{Cache: CachePacked, Skip: func(*augment.SampleError) {}})
	require.NoError(t, err)
	all(t, l)
	clear(file)
	assert.Len(t, validRows(all(t, l)), 1)
	assert.InDelta(t, 1.3, float64(l.Stats().CacheBytes)/float64(2*len(file)), 0.3)
}
