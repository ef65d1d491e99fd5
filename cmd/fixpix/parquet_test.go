package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParquetGivesTheBatchesOfAFolder(t *testing.T) {
	fixtures, err := filepath.Abs("../../dataset/testdata/parquet")
	require.NoError(t, err)
	inWorkspace(t)
	require.NoError(t, os.CopyFS("data", os.DirFS(fixtures)))
	const steps = "steps: [{random_resized_crop: {size: [12, 12]}}, random_flip]\n"
	put(t, "plain.yaml", []byte("version: 2\n"+steps))
	put(t, "boxes.yaml", []byte("version: 2\ntargets: {boxes: {max: 3}}\n"+steps))
	put(t, "data/labels.csv", []byte("image,label\na.png,1\nb.png,0\nc.png,2\nd.png,1\n"))
	put(t, "data/boxes.jsonl", []byte(`{"image": "a.png", "objects": {"bbox": [[4, 4, 8, 8], [9, 1, 2, 3], [1, 9, 3, 2]], "category": [2, 0, 1]}}
{"image": "b.png", "objects": {"bbox": [], "category": []}}`))

	batches := func(recipe, source, flags string) (all []any) {
		line := strings.Join([]string{"run", recipe, source, "--batch 2 --epochs 3 --out out", flags}, " ")
		succeeds(t, line)
		files, err := filepath.Glob("out/*.npz")
		require.NoError(t, err)
		require.NoError(t, os.Remove(files[len(files)-1]))
		succeeds(t, line+" --resume")
		written := contents(t, "out")
		for _, file := range files {
			all = append(all, arraysOf(t, written[filepath.Base(file)]))
		}
		require.NoError(t, os.RemoveAll("out"))
		return all
	}
	for _, c := range []struct{ recipe, list, parquet string }{
		{"plain.yaml", "data/labels.csv", "data/ab.parquet data/cd.parquet"},
		{"plain.yaml", "data/labels.csv", "data/pyarrow.parquet"},
		{"boxes.yaml", "data/boxes.jsonl", "data/sizes.parquet"},
	} {
		for _, flags := range []string{"--shuffle", "--shuffle --shard 1/2 --sticky --cache packed"} {
			assert.Equal(t, batches(c.recipe, c.list, flags), batches(c.recipe, c.parquet, flags), "%s %s", c.parquet, flags)
		}
	}
}
