//go:build unix

package engine

import (
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/sample/boxformat"
)

// objectBoxes is what the client knows of an object's boxes.
type objectBoxes struct {
	Column string            `json:"column"`
	Format augment.BoxFormat `json:"format"` // if the object's library fixes it; such boxes run from 0 to 1
	First  []struct {
		Boxes [][4]float32 `json:"boxes"`
		Areas []float32    `json:"areas"`
	} `json:"first"` // of some items

	normalized bool
	guessed    bool // the units are those of the first items
}

// settle decides the format and the units, as for a list. target may be nil.
func (b *objectBoxes) settle(target *augment.BoxTarget) (err error) {
	if b.normalized = b.Format != ""; b.normalized || b.Column == "" {
		return nil
	}
	if target != nil {
		b.Format, b.normalized = target.InputFormat, target.InputNormalized
	}
	var all [][4]float32
	var tally boxformat.Tally
	for _, item := range b.First {
		all = append(all, item.Boxes...)
		tally.Add(item.Boxes, item.Areas)
	}
	if b.guessed = !b.normalized; b.guessed {
		b.normalized, err = boxformat.Normalized(all)
	}
	if err == nil && b.Format == "" {
		b.Format, err = tally.Format(b.Column)
	}
	return err
}

// describe says what a record's boxes are.
func (b *objectBoxes) describe(rec *dataset.Record) error {
	if rec.BoxFormat, rec.BoxesNormalized = b.Format, b.normalized; b.guessed {
		return boxformat.CheckUnits(rec.Boxes, b.normalized)
	}
	return nil
}
