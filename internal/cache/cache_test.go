package cache

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// offer takes a record through a new cache as a loader would, and returns what is kept and what that is said to take.
func offer(t *testing.T, kind Kind, budget int64, rec *dataset.Record) (Entry, int64) {
	t.Helper()
	r := recipe.New(augment.Resize{Size: augment.HW(8, 8)})
	pipeline, err := r.Build()
	require.NoError(t, err)
	batch, err := pipeline.NewBatch(1)
	require.NoError(t, err)
	config, o := Config{Samples: 1, Pipeline: pipeline, Budget: Fixed(budget)}, opener.New(r)
	c := kind.New(config)

	sample, err := c.Open(0, rec, o)
	require.NoError(t, err)
	keep := c.Prepare(0, rec, o)
	require.NoError(t, pipeline.Apply(batch.Row(0), sample, rng.Key{}))
	if keep {
		c.Keep(0, rec, o)
	}
	return c.Get(0), config.Budget.Used()
}

func photo(t *testing.T) *dataset.Record {
	t.Helper()
	m := image.NewGray(image.Rect(0, 0, 320, 320))
	for i := range m.Pix {
		m.Pix[i] = uint8(i * i)
	}
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, m, nil))
	return &dataset.Record{Encoded: file.Bytes()}
}

func TestEncodedKeepsAndCountsTheIndex(t *testing.T) {
	kind, err := Lookup("encoded")
	require.NoError(t, err)
	rec := photo(t)
	entry, used := offer(t, kind, 1<<20, rec)
	index := entry.(*record).shortcuts[0].Index
	require.NotNil(t, index)
	assert.Equal(t, recordOverhead+bytesIn(entry.(*record).shortcuts)+int64(len(rec.Encoded)+index.Bytes()), used)
}

func TestEveryKindCountsTextsAndStaysInItsBudget(t *testing.T) {
	for _, kind := range kinds[1:] {
		rec := photo(t)
		entry, plain := offer(t, kind, 1<<20, rec)
		require.NotNil(t, entry, kind.Name)
		text := strings.Repeat("a", 5000)
		rec.Extras = map[string]any{"one": text, "two": []string{text, text}}
		_, used := offer(t, kind, 1<<20, rec)
		assert.InDelta(t, plain+15000, used, 300, kind.Name)

		_, tight := offer(t, kind, used-1, rec)
		assert.Less(t, tight, used, kind.Name)
		entry, used = offer(t, kind, int64(len(rec.Encoded)), rec)
		assert.Nil(t, entry, kind.Name)
		assert.Zero(t, used, kind.Name)
	}
}

func TestPackedKeepsWhatSuitsEachFile(t *testing.T) {
	kind, err := Lookup("packed")
	require.NoError(t, err)
	kept := func(file []byte) *record {
		entry, _ := offer(t, kind, 1<<20, &dataset.Record{Encoded: file})
		require.NotNil(t, entry)
		return entry.(*record)
	}
	asPNG := func(noise int) []byte {
		m, random := image.NewRGBA(image.Rect(0, 0, 99, 99)), rand.New(rand.NewPCG(1, 2))
		for i := range m.Pix {
			m.Pix[i] = uint8(255 - random.IntN(noise)*min(3-i%4, 1))
		}
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, m))
		return file.Bytes()
	}

	file := photo(t).Encoded
	sound := kept(file)
	assert.NotNil(t, sound.shortcuts[0].Packed)
	assert.Empty(t, sound.Encoded)
	assert.NotNil(t, kept(asPNG(256)).Image, "pixels take no more than this file")
	assert.Equal(t, asPNG(1), kept(asPNG(1)).Encoded, "pixels take far more than this one")
}
