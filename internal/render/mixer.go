package render

import (
	"cmp"
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// A mixer takes other samples into a worker's.
type mixer struct {
	placed []destination // the destinations, narrowed to one part
	shares []share       // the sample's own first
	other  *Worker       // takes the partners

	// partnerExtras has, for each extra, the values of the shares that are partners, end to end.
	partnerExtras [][]byte
}

// A share is how much of an image one sample makes.
type share struct {
	index  int
	label  int32
	weight float64
}

// complete takes every layer and object through stages, which may mix, and into dst.
func (w *Worker) complete(dst []destination, stages []plan.Stage, partners sample.Partners) error {
	for turn := 0; ; turn ^= 1 {
		i := plan.FirstMix(stages)
		if i == len(stages) {
			return w.renderLayers(dst, stages)
		}
		if endsWithMix(stages, i) {
			return w.mixInto(dst, stages, i, partners)
		}
		mixed := w.mixed[turn].prepare(len(dst))
		mixed[0].wanted = w.wantedOfMix(stages, i)
		if err := w.mixInto(mixed, stages[:i+1], i, partners); err != nil {
			return err
		}
		w.goOnFrom(&w.mixed[turn])
		stages = stages[i+1:]
	}
}

// wantedOfMix returns the part of the main image that the stages after the mix at i can see, so that the samples
// decode no more. It is empty, for all of it, where that could change a value: how alpha and float32 are sampled
// depends on the pixels around.
func (w *Worker) wantedOfMix(stages []plan.Stage, i int) image.Rectangle {
	main, after := w.program.Layers[0], stages[i+1:]
	if stages[i].Mix.Floats || MayHaveAlpha(main.Channels) {
		return image.Rectangle{}
	}
	return w.fuser.Seen(stages[i].Size, after[:plan.FirstMix(after)])
}

// endsWithMix reports whether the mix at i can write the destinations itself: at most a scaling follows.
func endsWithMix(stages []plan.Stage, i int) bool {
	return len(stages) == i+1 || len(stages) == i+2 && stages[i+1].Kind == plan.ScaleStage
}

// mixInto does stages that end with the mix at i. It may overwrite that stage.
func (w *Worker) mixInto(dst []destination, stages []plan.Stage, i int, partners sample.Partners) error {
	s, scale := stages[i], (*plan.Scaling)(nil)
	if i+1 < len(stages) {
		scale = stages[i+1].Scaling
	}
	own := 1.0
	for _, part := range s.Mix.Parts() {
		own -= part.Weight
	}
	for k := range w.shares {
		w.shares[k].weight *= max(own, 0)
	}
	stages = stages[:i]
	if s.Mix.Blend {
		return w.blend(dst, stages, &s, scale, partners)
	}

	// Pasting commutes with a scaling, so each sample writes its own part of the destinations.
	if scale != nil {
		stages = append(stages, plan.Stage{Kind: plan.ScaleStage, Size: s.Mix.OwnSize, Scaling: scale})
	}
	if err := w.renderLayers(w.place(dst, s.Size, image.Point{}), stages); err != nil {
		return err
	}
	for k, part := range s.Mix.Parts() {
		if part.Rect.Empty() {
			continue
		}
		if err := w.takePartner(w.place(dst, s.Size, part.Rect.Min), &s, k, scale, partners); err != nil {
			return err
		}
	}
	return nil
}

// place returns the destinations, which are of the given size, from a point on.
func (m *mixer) place(dst []destination, size raster.Size, at image.Point) []destination {
	m.placed = append(m.placed[:0], dst...)
	for i := range m.placed {
		d := &m.placed[i]
		d.canvas, d.at = cmp.Or(d.canvas, size), d.at.Add(at)
	}
	return m.placed
}

func (w *Worker) blend(dst []destination, before []plan.Stage, s *plan.Stage, scale *plan.Scaling, partners sample.Partners) error {
	own, theirs := &w.apart[0], &w.apart[1]
	if err := w.renderLayers(own.prepare(len(dst)), before); err != nil {
		return err
	}
	if err := w.takePartner(theirs.prepare(len(dst)), s, 0, nil, partners); err != nil {
		return err
	}
	for i, l := range w.program.Layers {
		a, last := &own.images[i], plan.Pass{Canvas: s.Size}
		if l.Scale {
			last.Scaling = scale
		}
		target, err := dst[i].target(&last, &raster.Info{Channels: a.Channels, DType: a.DType})
		if err != nil {
			return err
		}
		if err := w.blendImages(target, a, &theirs.images[i], s.Mix.Parts()[0].Weight, w.alphas[i]); err != nil {
			return err
		}
		w.alphas[i] = w.alphas[i].scaled(last.Scaling)
	}
	return nil
}

// takePartner fills dst with the first of part k's candidates that is not bad, and takes in
// its objects and shares.
func (w *Worker) takePartner(dst []destination, s *plan.Stage, k int, scale *plan.Scaling, partners sample.Partners) (err error) {
	if err := w.bakeMasks(); err != nil {
		return err
	}
	w.objects.masks.size = s.Size
	if w.other == nil {
		w.other = new(Worker)
	}
	other, part := w.other, s.Mix.Parts()[k]
	other.program, other.plan.Bucket = w.program, w.plan.Bucket
	defer other.forget()
	for _, drawn := range w.plan.Candidates(s.Mix, k) {
		partner, index, failure := fetchPartner(partners, drawn)
		partner.Partners = partners
		if failure == nil {
			failure = other.begin(&partner, w.plan.PartnerKey(s.Mix, k), s.Mix.Steps, nil)
		}
		if failure == nil {
			failure = other.keepExtras(&partner)
		}
		if failure == nil {
			other.shares[0].index, other.instances.before = index, w.instances.before+w.instances.count
			failure = other.fillPart(dst, part, s.Mix.Paint, scale, partners)
		}
		if failure == nil {
			w.takeIn(other, part, s.Size)
			return nil
		}
		err = &sample.Error{Name: partner.Name, Index: index, Err: failure}
		if fault.MayPass(failure) { // so that no other partner stands in for it in one run only
			return fmt.Errorf("%s: its partner, %w", s.Path, err)
		}
	}
	return fmt.Errorf("%s: %d partners in a row failed, the last with: %w", s.Path, plan.PartnerTries, err)
}

// fillPart renders what lies in a partner's part.
func (w *Worker) fillPart(dst []destination, part plan.MixPart, paint *plan.Paint, scale *plan.Scaling, partners sample.Partners) error {
	if err := w.checkLosses(); err != nil {
		return err
	}
	w.plan.KeepPart(part, paint)
	if scale != nil {
		w.plan.Scale(scale)
	}
	if err := w.complete(dst, w.plan.Stages, partners); err != nil {
		return err
	}
	return w.bakeMasks()
}

func countPartners(partners sample.Partners) (_ int, err error) {
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	return partners.Len(), nil
}

// fetchPartner returns the partner that a drawn number stands for, and its index.
func fetchPartner(partners sample.Partners, drawn int) (partner sample.Sample, index int, err error) {
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	index = drawn
	if some, ok := partners.(sample.PartnerIndexer); ok {
		index = some.PartnerIndex(drawn)
	}
	partner, err = partners.Partner(index)
	return partner, index, err
}

// startShares forgets the partners of the sample before.
func (m *mixer) startShares(own share, extras int) {
	m.shares, m.partnerExtras = append(m.shares[:0], own), slice.Resize(m.partnerExtras, extras)
	for i := range m.partnerExtras {
		m.partnerExtras[i] = m.partnerExtras[i][:0]
	}
}

// keepExtras copies a partner's extras, whose memory the next partner may take.
func (w *Worker) keepExtras(partner *sample.Sample) error {
	for i := range w.program.Extras {
		e := &w.program.Extras[i]
		w.partnerExtras[i] = slice.Resize(w.partnerExtras[i], e.Bytes)
		if err := e.Read(w.partnerExtras[i], partner); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) takeIn(other *Worker, part plan.MixPart, size raster.Size) {
	if x := w.output.Boxes; x != nil {
		place := plan.ForwardBy(plan.ScaleAndShift(1, 1, float64(part.Rect.Min.X), float64(part.Rect.Min.Y)))
		other.objects.move(x, &place, size)
		w.objects.take(&other.objects)
		w.takeBoxMasks(other, part.Rect.Min)
	}
	w.instances.count += other.instances.count
	for _, s := range other.shares {
		s.weight *= part.Weight
		w.shares = append(w.shares, s)
	}
	for i, values := range other.partnerExtras {
		w.partnerExtras[i] = append(w.partnerExtras[i], values...)
	}
}

func (m *mixer) storePartners(row *batch.Row, p *Program) {
	for i := range p.Extras {
		if column := p.Extras[i].Partners; column.Exists() {
			row.Blank(column)
			copy(row.Bytes(column), m.partnerExtras[i])
		}
	}
	c := &p.Columns
	row.Blank(c.PartnerIndex, c.PartnerLabel, c.PartnerWeight)
	for i, s := range m.shares[1:] {
		batch.Values[int64](row, c.PartnerIndex)[i] = int64(s.index)
		batch.Values[int32](row, c.PartnerLabel)[i] = s.label
		batch.Values[float32](row, c.PartnerWeight)[i] = float32(s.weight)
	}
}
