// Package survey reads a whole data set, and says what is in it and what is wrong.
package survey

import (
	"context"
	"fmt"
	"hash/maphash"
	"image"
	"sync"
	"sync/atomic"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// An image is suspect beyond these, as tracking pixels and banners are.
const (
	smallestSide = 8
	widestRatio  = 20
)

// A sample is what is remembered of one that could be read.
type sample struct {
	hash          uint64 // of its file, and its box if it is one; 0 for pixels
	label         int
	height, width int32 // upright; 0 if it could not be read
}

// noLabel is the label of a sample that has none, as in a batch.
const noLabel = -1

func labelOf(rec *dataset.Record) int {
	if label, ok := rec.Label.Constant(); ok {
		return label
	}
	return noLabel
}

// A scan is a survey under way.
type scan struct {
	source  dataset.Source
	perBox  bool
	seed    maphash.Seed
	next    atomic.Int64
	samples []sample

	mu       sync.Mutex
	report   Report
	boxes    map[int]int // by label
	progress func()
}

// Scan decodes every sample in full, and takes it through a recipe, which may be nil for a plain one. It
// works on some goroutines, and calls progress after each sample, never twice at once. Only the context's error stops it.
func Scan(ctx context.Context, source dataset.Source, r *recipe.Recipe, workers int, progress func()) (*Report, error) {
	s := &scan{source: source, perBox: dataset.Describe(source).PerBox, seed: maphash.MakeSeed(), samples: make([]sample, source.Len()), progress: progress}
	s.report.Formats, s.report.Extras, s.boxes = map[string]int{}, map[string]Lengths{}, map[int]int{}
	var wait sync.WaitGroup
	for range min(workers, source.Len()) {
		wait.Add(1)
		go func() {
			defer wait.Done()
			own := &reader{trial: trial{given: r}}
			if r != nil {
				own.decoder.Options = r.Decode
			}
			s.work(ctx, own)
		}()
	}
	wait.Wait()
	s.summarise(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &s.report, nil
}

// A reader is one goroutine's memory.
type reader struct {
	dataset.Record
	decoder decode.Decoder
	pixels  raster.Image
	trial   trial
}

func (s *scan) work(ctx context.Context, r *reader) {
	for ctx.Err() == nil {
		i := int(s.next.Add(1) - 1)
		if i >= len(s.samples) {
			return
		}
		r.Reset()
		var info raster.Info
		format, err := "", s.source.Read(ctx, i, &r.Record)
		if err == nil {
			info, format, err = r.decode(i)
		}
		if size := info.Orientation.Apply(info.Size); err == nil {
			s.samples[i] = sample{label: labelOf(&r.Record), height: int32(size.H), width: int32(size.W)}
			if r.Image == nil {
				s.samples[i].hash = maphash.Bytes(s.seed, r.Encoded)
				if s.perBox && len(r.Boxes) > 0 {
					s.samples[i].hash ^= maphash.Comparable(s.seed, r.Boxes[0])
				}
			}
		}
		s.note(i, &r.Record, info, format, err)
	}
}

func (r *reader) decode(index int) (info raster.Info, format string, err error) {
	source, format := r.Image, "pixels"
	if source == nil {
		_ = r.decoder.Reset(r.Encoded) // Info repeats its error
		source, format = &r.decoder, r.decoder.Format()
	}
	if info, err = source.Info(); err == nil {
		err = r.pixels.Reshape(info.Size, info.Channels, info.DType)
	}
	if err == nil {
		err = source.Read(&r.pixels, image.Point{})
	}
	if err == nil {
		err = r.trial.run(&r.Record, index)
	}
	return info, format, err
}

func (s *scan) note(i int, rec *dataset.Record, info raster.Info, format string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.progress()
	s.report.Bytes += int64(len(rec.Encoded))
	s.report.measureExtras(rec)
	if err != nil {
		s.report.Unreadable = append(s.report.Unreadable, Finding{i, rec.Name, setting.Command.Message(err)})
		return
	}
	s.report.Formats[format]++
	s.report.Boxes += len(rec.Boxes)
	for _, label := range rec.BoxLabels {
		s.boxes[int(label)]++
	}
	if rec.Mask != nil || len(rec.EncodedMask) > 0 {
		s.report.Masks++
	}
	if info.Orientation != (raster.Orientation{}) {
		s.report.Turned++
	}
	if short, long := min(info.H, info.W), max(info.H, info.W); short < smallestSide {
		s.suspect(i, rec.Name, "it is only %dx%d", info.W, info.H)
	} else if long > widestRatio*short {
		s.suspect(i, rec.Name, "it is a thin strip of %dx%d", info.W, info.H)
	}
	if named := picture.Decoded(rec.Name); len(rec.Encoded) > 0 && named != "" && named != format {
		s.suspect(i, rec.Name, "it is a %s file, whatever its name says", format)
	}
}

func (s *scan) suspect(i int, name, format string, args ...any) {
	s.report.Suspect = append(s.report.Suspect, Finding{i, name, fmt.Sprintf(format, args...)})
}
