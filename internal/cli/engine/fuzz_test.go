//go:build unix

package engine

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/recipe"
)

// FuzzSample requires that any sample that a client sends gives a row, or an error that names it.
func FuzzSample(f *testing.F) {
	r, err := recipe.Parse("fuzz.yaml", []byte(`version: 1
targets: {mask: {}, boxes: {max: 2}, keypoints: {count: 1}, images: [name: depth], extras: [{name: id, dtype: int32}, {name: tag, dtype: text, max_bytes: 4}]}
steps: [resize: {size: [4, 4]}]`))
	require.NoError(f, err)
	built, err := r.Build()
	require.NoError(f, err)
	p := &pipeline{built, r}
	b, err := p.newBench(new(conn))
	require.NoError(f, err)
	defer b.free()
	_, err = b.conn.reserve(256)
	require.NoError(f, err)
	apply := func(text string) error {
		var s sample
		if json.Unmarshal([]byte(text), &s) != nil {
			return nil
		}
		_, err := p.apply(b, &s)
		return err
	}
	const seed = `{"label": 1, "epoch": 1, "view": 0, "index": 2, "texts": {"tag": ["Y2F0"]}, "parts": [{"role": "image", "dtype": "uint8", "shape": [2, 2, 3], "end": 12},
{"role": "mask", "dtype": "int32", "shape": [2, 2], "start": 16, "end": 32}, {"role": "images", "name": "depth", "dtype": "uint8", "shape": [2, 2, 3], "end": 12},
{"role": "boxes", "shape": [1, 4], "end": 16}, {"role": "box_labels", "end": 4}, {"role": "keypoints", "shape": [1, 1, 3], "end": 12},
{"role": "extras", "name": "id", "dtype": "int64", "end": 8}]}`
	require.NoError(f, apply(seed))
	f.Add(seed, []byte{})
	f.Fuzz(func(t *testing.T, text string, memory []byte) {
		clear(b.conn.inbox.data)
		copy(b.conn.inbox.data, memory)
		if err := apply(text); err != nil {
			require.ErrorAs(t, err, new(*augment.SampleError))
			require.NotContains(t, err.Error(), "runtime error")
		}
	})
}
