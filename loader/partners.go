package loader

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fixpix/fixpix/augment"
)

// Len implements [augment.Partners]. They come from the whole source, or from a sticky host's share.
func (w *worker) Len() int { return w.reach() }

// Partner implements [augment.Partners].
func (w *worker) Partner(drawn int) (augment.Sample, error) {
	if !w.sourceIsSlice() {
		w.trim(&w.partnerRecord)
	}
	index := w.partnerIndex(drawn)
	in := w.read(w.ctx, index, &w.partnerRecord)
	w.partnerReads += in.took
	return w.open(w.partner, in, index)
}

// partnerIndex returns the index in the source of the partner that the pipeline drew. To avoid the
// sample itself, the pipeline never draws its index modulo Len. In a share, those two swap numbers.
func (w *worker) partnerIndex(drawn int) int {
	if w.share == nil {
		return drawn
	}
	if drawn == w.share.nth(w.index) {
		drawn = w.index % w.share.len()
	}
	return w.share.index(drawn)
}

// renumberPartners turns the numbers that were drawn from a share, in the rows of a sample's
// views and in their errors, into indexes in the source.
func (w *worker) renumberPartners(batch *augment.Batch, first int, views []item) {
	indexes, _ := augment.Values[int64](batch, partnerIndexArray) // which a recipe that mixes has
	slots := len(indexes) / batch.Len()
	for i := first * slots; i < (first+len(views))*slots; i++ {
		if indexes[i] >= 0 {
			indexes[i] = int64(w.partnerIndex(int(indexes[i])))
		}
	}
	for _, it := range views {
		if failed := (*augment.SampleError)(nil); errors.As(it.err, &failed) {
			w.renumberCause(failed)
		}
	}
}

const partnerIndexArray = "partner_index"

// renumberCause renumbers the partner, if any, whose error ends that of failed.
func (w *worker) renumberCause(failed *augment.SampleError) {
	var partner *augment.SampleError
	if !errors.As(failed.Err, &partner) {
		return
	}
	lead := strings.TrimSuffix(failed.Err.Error(), partner.Error())
	partner.Index = w.partnerIndex(partner.Index)
	w.renumberCause(partner)
	failed.Err = fmt.Errorf("%s%w", lead, partner)
}
