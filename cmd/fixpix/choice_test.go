package main

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunChoosesSamples(t *testing.T) {
	inWorkspace(t)
	put(t, "some.txt", []byte("\ufeff6\r\n0\r\n6\r\n"))
	put(t, "weights.txt", []byte("[0, 0, 1.5, 0, 0, 0, 0.5]"))
	for _, c := range []struct {
		flags, array string
		want         []int32
	}{
		{"--holdout 0.4 --split val --eval --seed 5", "label", []int32{0, 1, 1}},
		{"--holdout 0.4", "label", []int32{0, 0, 1, 1}},
		{"--where label!=cat", "label", []int32{1, 1, 1, 1}},
		{"--indexes some.txt", "label", []int32{0, 1, 1}},
		{"--balance --epoch-length 24", "label", slices.Concat(slices.Repeat([]int32{0}, 12), slices.Repeat([]int32{1}, 12))},
		{"--weights weights.txt --epoch-length 4", "index", []int32{2, 2, 2, 6}},
		{"pets --mix 0,1", "index", []int32{7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13}},
	} {
		succeeds(t, "run r.yaml pets --batch 1 --out out "+c.flags)
		assert.ElementsMatch(t, c.want, column(t, "out", c.array), c.flags)
		require.NoError(t, os.RemoveAll("out"))
	}
	put(t, "table.txt", []byte("0,5\n1,5\n"))
	for flags, why := range map[string]string{
		"--holdout 0.2 --eval":           "must say which side it takes: give --split val",
		"--holdout 20":                   "between 0 and 1",
		"--where fold":                   "COLUMN=VALUES",
		"--indexes weights.txt":          `number 3, "1.5", is not a whole number`,
		"--weights table.txt":            `"0,5", is not a plain number`,
		"--weights some.txt":             "--weights: there are 3 weights for 7 samples",
		"--balance --sticky --shard 0/2": "cannot go with --sticky",
		"--start-epoch 2 --epochs 2":     "--start-epoch: the run has no epoch 2",
	} {
		fails(t, "run r.yaml pets --discard "+flags, why)
	}
}

func TestRunStartsAtAnEpoch(t *testing.T) {
	inWorkspace(t)
	succeeds(t, "run r.yaml pets --batch 4 --balance --out whole --epochs 3")
	succeeds(t, "run r.yaml pets --batch 4 --balance --out parts --epochs 2")
	succeeds(t, "run r.yaml pets --batch 4 --balance --out last --start-epoch 2")
	parts := contents(t, "parts")
	assert.Len(t, contents(t, "last"), 2)
	maps.Copy(parts, contents(t, "last"))
	assert.Equal(t, contents(t, "whole"), parts)
}

func TestBoxesOfOneImageAreNoCopies(t *testing.T) {
	withPixels(t, 1)
	put(t, "boxes.csv", []byte("image,x1,y1,x2,y2\n000.png,0,0,1,1\n000.png,0,0,0.5,1\n000.png,0,0,1,1\n"))
	out := succeeds(t, "check boxes.csv --per-box")
	assert.Contains(t, out, "(000.png#box2): it is a copy of 000.png#box0")
	assert.NotContains(t, out, "(000.png#box1): it is a copy")
}

func TestARecipeMustCropToASamplesBox(t *testing.T) {
	withPixels(t, 1)
	put(t, "boxes.csv", []byte("image,x1,y1,x2,y2\n000.png,0,0,1,1\n"))
	put(t, "crop.yaml", []byte("version: 2\nsteps: [crop_and_resize: {box: {arg: box}, size: 4}]"))
	succeeds(t, "preview crop.yaml boxes.csv --per-box --out sheet.png")
	fails(t, "preview imagenet-train boxes.csv --per-box --out other.png", "neither crops to nor declares")
}
