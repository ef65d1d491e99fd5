package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fixpix/fixpix/raster"
)

// Name returns that of the stage's change, or else of its op.
func (s *Stage) Name() string { return cmp.Or(s.Change, s.Path[strings.LastIndex(s.Path, ".")+1:]) }

// String says what the pass does, in words for people.
func (p *Pass) String() string {
	read := p.Reads()
	words := []string{fmt.Sprintf("read %v at top %d, left %d", SizeOf(read), read.Min.Y, read.Min.X)}
	say := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	orient := func(o raster.Orientation, apart bool) {
		say(o.Transpose && !apart, "turn")
		say(o.Transpose && apart, "turn (through scratch)")
		say(!o.Transpose && (o.FlipX || o.FlipY), "flip")
	}
	say(p.Measured, "measure")
	orient(p.Before, true)
	if s := p.Sampler; s != nil {
		say(s.Kind == ResizeStage, "resize to %v", s.Size)
		say(s.Kind == WarpStage && s.Linear(), "warp")
		say(!s.Linear(), "distort")
		say(s.Kind == FilterStage, "%s", s.Name())
		say(p.Window != s.Size.Bounds(), "keep %v", SizeOf(p.Window))
	}
	orient(p.After, p.HasSampler(ResizeStage))
	for _, s := range p.Colors {
		words = append(words, s.Name())
	}
	say(p.Padded(), "pad to %v", p.Canvas)
	say(p.Scaling != nil, "scale")
	say(p.Framed(), "pad to %v", p.Size())
	return strings.Join(words, ", ")
}
