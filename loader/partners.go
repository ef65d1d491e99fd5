package loader

import "github.com/fixpix/fixpix/augment"

// Len implements [augment.Partners]. They come from the whole source, from a sticky host's
// share, or from the slots of a weighted epoch.
func (w *worker) Len() int {
	if w.quota != nil {
		return w.quota.slots
	}
	return w.reach()
}

// PartnerIndex returns the index in the source of the partner that the pipeline drew.
func (w *worker) PartnerIndex(drawn int) int {
	it := w.mixed
	switch {
	case w.quota != nil:
		index, _ := w.quota.sample(it.epoch, w.avoid(drawn, w.quota.before(it.epoch, it.index)))
		return index
	case w.share != nil:
		return w.share.index(w.avoid(drawn, w.share.nth(it.index)))
	}
	return drawn
}

// avoid keeps a sample from drawing its own number. The pipeline never draws its index modulo Len, so those two swap.
func (w *worker) avoid(drawn, own int) int {
	if drawn == own {
		return w.mixed.index % w.Len()
	}
	return drawn
}

// Partner implements [augment.Partners].
func (w *worker) Partner(index int) (augment.Sample, error) {
	if !w.sourceIsSlice() {
		w.trim(&w.partnerRecord)
	}
	in := w.read(w.ctx, index, &w.partnerRecord)
	w.partnerReads += in.took
	return w.open(w.partner, in, index)
}
