package cache

import (
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
)

// shared is a cache of samples that are boxes of the same images. It keeps each image once, in a cache of any kind.
type shared struct {
	table
	images Cache
	first  []int // for each sample, the first of its image
}

// Sharing returns a cache of a kind, for samples that have the same pictures wherever imageOf gives the same number.
func (k Kind) Sharing(c Config, imageOf func(index int) int) Cache {
	images := k.New(c)
	if images == (none{}) {
		return images
	}
	first, seen := make([]int, c.Samples), map[int]int{}
	for i := range first {
		if _, again := seen[imageOf(i)]; !again {
			seen[imageOf(i)] = i
		}
		first[i] = seen[imageOf(i)]
	}
	return &shared{newTable(c), images, first}
}

// A box is an [Entry] that has its own targets, and another's pictures.
type box struct {
	own   dataset.Record
	image Entry
}

func (b *box) Open(o *opener.Opener) (augment.Sample, error) {
	pictures, err := b.image.Open(o)
	s := b.own
	if s.Image, s.Images = pictures.Image, pictures.Images; s.Instances == 0 {
		s.Mask = pictures.Mask
	}
	return s, err
}

func (c *shared) Open(index int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error) {
	if kept := c.keepBox(index, rec); kept != nil {
		return kept.Open(o)
	}
	s, err := c.images.Open(c.first[index], rec, o)
	c.keepBox(index, rec)
	return s, err
}

func (c *shared) Prepare(index int, rec *dataset.Record, o *opener.Opener) bool {
	return c.images.Get(c.first[index]) == nil && c.images.Prepare(c.first[index], rec, o)
}

func (c *shared) Keep(index int, rec *dataset.Record, o *opener.Opener) {
	if c.keepBox(index, rec) == nil {
		c.images.Keep(c.first[index], rec, o)
		c.keepBox(index, rec)
	}
}

// keepBox returns a sample's entry if its image is kept, and keeps that too if it fits.
func (c *shared) keepBox(index int, rec *dataset.Record) *box {
	image := c.images.Get(c.first[index])
	if image == nil {
		return nil
	}
	b := &box{*rec, image}
	own := &b.own
	own.Image, own.Encoded, own.EncodedMask, own.Images, own.EncodedImages = nil, nil, nil, nil, nil
	if own.Instances == 0 { // a mask of instances is the box's own, and is pixels
		own.Mask = nil
	}
	if n := cost(own); c.budget.reserve(n) {
		c.put(index, b, n)
	}
	return b
}
