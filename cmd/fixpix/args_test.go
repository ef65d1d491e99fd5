package main

import "testing"

func TestARecipeThatNoSampleCanSuitIsRefusedAtOnce(t *testing.T) {
	inWorkspace(t)
	put(t, "box.yaml", []byte("version: 2\nsteps: [crop_and_resize: {box: {arg: box}, size: 8}]"))
	put(t, "turn.yaml", []byte("version: 2\nsteps: [crop_and_resize: {box: {arg: box}, size: 8}, rotate: {degrees: {arg: turn}}]"))
	put(t, "boxes.csv", []byte("file,xmin,ymin,xmax,ymax\npets/cat/0.png,2,2,9,9\n"))
	fails(t, "run box.yaml boxes.csv --discard --on-error skip", "to make a sample of each of its boxes, give --per-box")
	fails(t, "check pets --recipe box.yaml", `takes the run-time argument "box"`)
	fails(t, "run turn.yaml boxes.csv --discard --per-box", `takes the run-time argument "turn"`)
	put(t, "moved.yaml", []byte("version: 2\nsteps: [random_flip, crop_and_resize: {box: {arg: box}, size: 8}]"))
	fails(t, "run moved.yaml boxes.csv --discard --per-box --on-error skip", "put that step after this one")
	fails(t, "check moved.yaml boxes.csv --per-box", "put that step after this one")
	fails(t, "run r.yaml boxes.csv --discard --per-box --on-error skip", "neither crops to nor declares")
	succeeds(t, "run box.yaml boxes.csv --discard --per-box")
}
