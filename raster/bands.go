package raster

import "image"

// A BandSource is a [Source] that can make a region a few rows at a time, from the top down. A resize
// takes each band while it is in the cache, and nobody holds the whole region.
type BandSource interface {
	Source

	// ReadBands hands dst a region of the stored image, shrunk by factor as a [Reducer] does, as
	// uint8 pixels of so many channels.
	ReadBands(dst BandSink, region image.Rectangle, channels, factor int) error

	// Self returns the source itself. That tells it from a type that only embeds it, whose own Read
	// must not be passed over.
	Self() Source
}

// A PartSource is a [BandSource] that can leave out the gaps between the parts of a region that are wanted.
type PartSource interface {
	BandSource

	// ReadParts is [Reducer.ReadReduced], but only some parts of the shrunk image need be right in dst: or all,
	// if the list is nil. It may reorder them.
	ReadParts(dst *Image, at image.Point, factor int, parts []image.Rectangle) error
}

// A BandSink takes the rows of a region, which count from the region's top.
type BandSink interface {
	// Part begins the work that lies between two rows, and returns the rows that it needs: they may
	// reach further, or be none. A source asks for parts 0, 1 and so on, which cover the region in
	// order. It may then write all of them at once.
	Part(i, from, to int) (w BandWriter, top, bottom int)
}

// A BandWriter takes the rows of one part, in order.
type BandWriter interface {
	// WriteBand takes the next rows, and neither keeps nor changes them.
	WriteBand(band *Image)
}
