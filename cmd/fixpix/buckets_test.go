package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCommandWithBuckets(t *testing.T) {
	inWorkspace(t) // whose seven pictures go from 20x30 to 26x24
	put(t, "b.yaml", []byte(`{version: 2, steps: [bucket: {sizes: [[8, 12], [8, 8], [24, 4]]}]}`))
	assert.Regexp(t, `image +uint8 +\[2 8 12 3\]\n +or +\[2 8 8 3\]\n +or +\[2 24 4 3\]\n +valid`, succeeds(t, "describe b.yaml --batch 2"))
	succeeds(t, "check b.yaml pets")
	succeeds(t, "preview b.yaml pets --out sheet.png")

	const run = "run b.yaml pets --batch 2 --shuffle --epochs 2 --out out"
	succeeds(t, run)
	whole, shapes := contents(t, "out"), map[string]int{}
	for _, file := range whole {
		shapes[fmt.Sprint(arraysOf(t, file)["image"].Shape)]++
	}
	assert.Equal(t, map[string]int{"[2 8 12 3]": 4, "[2 8 8 3]": 4}, shapes)
	for i := 3; i < len(whole); i++ {
		require.NoError(t, os.Remove(fmt.Sprintf("out/batch-%06d.npz", i)))
	}
	succeeds(t, run+" --resume")
	assert.Equal(t, whole, contents(t, "out"))
}
