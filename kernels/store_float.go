package kernels

import (
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// setCycles lists the coefficients of float32 rows: one cycle for each plane, or one for all.
func (s *Store) setCycles() {
	s.onlyRounds = s.out == raster.Uint8 && s.quantum == 1 && s.zeroPoint == 0 && !slices.ContainsFunc(s.channels, storeChannel.scales)
	s.cycles = make([]cycle, 1)
	if s.planar {
		s.cycles = make([]cycle, len(s.channels))
	}
	for plane := range s.cycles {
		s.cycles[plane].set(len(s.channels)/len(s.cycles), func(c int) (scale, offset float32) {
			return s.channels[plane+c].scale, s.channels[plane+c].offset
		})
	}
}

// storeFloats puts a row's values in the order they are stored, and then encodes them. It does not overrun.
func (w *Workspace) storeFloats(t *Target, dst []byte, src []float32) {
	s, n := t.store, len(src)/t.channels
	w.ordered = sized(w.ordered, len(src))
	switch {
	case s.planar:
		splitRow(w.ordered, src, len(s.channels))
		for c, ch := range s.channels {
			s.encodeRow(dst[c*t.plane:], w.ordered[ch.from*n:][:n], s.cycles[c])
		}
	case s.channels[0].from != 0:
		swapRow(w.ordered, src, len(s.channels))
		s.encodeRow(dst, w.ordered, s.cycles[0])
	default:
		s.encodeRow(dst, src, s.cycles[0])
	}
}

// splitRow makes a plane of each channel.
func splitRow(dst, src []float32, channels int) {
	w, done := len(src)/channels, 0
	if channels <= 4 {
		done = splitFormula.of(channels).onFloats(dst, src, w, &operands{span: 4 * w})
	}
	transposeRows(rows{pix: slice.Cast[byte](dst), start: 4 * done, stride: 4 * w}, rows{pix: slice.Cast[byte](src), start: 4 * done * channels, stride: 4 * channels}, w-done, channels, 4)
}

// swapRow swaps red and blue.
func swapRow(dst, src []float32, channels int) {
	done := channels * swapFormula.of(channels).onFloats(dst, src, len(src)/channels, &operands{})
	copy(dst[done:], src[done:])
	for i := done; i < len(src); i += channels {
		dst[i], dst[i+2] = src[i+2], src[i]
	}
}

// encodeRow stores whole pixels of as many channels as the cycle has.
func (s *Store) encodeRow(dst []byte, src []float32, coefficients cycle) {
	f, with, size, channels := quantizeFormula, coefficients.operands(), s.out.Size(), coefficients.channels()
	switch s.out {
	case raster.Float32:
		f = scaleFormula
	case raster.Float16:
		f = float16Formula
	case raster.BFloat16:
		f = bfloat16Formula
	default:
		if s.onlyRounds {
			roundRow(dst, src)
			return
		}
		with.args = arguments{s.quantum, s.lo, s.hi, math.Float32frombits(uint32(s.zeroPoint))}
	}
	done := f.run(dst, slice.Cast[byte](src), len(src), with)
	if last := len(src) - valueBlock*channels; done < len(src) && last >= 0 && f.run(dst[last*size:], slice.Cast[byte](src[last:]), len(src)-last, with) > 0 {
		return // the last pixels overlapped the others
	}
	for c := range channels {
		var ch storeChannel
		ch.scale, ch.offset = coefficients.at(c)
		for i := done - done%channels + c; i < len(src); i += channels {
			s.encode(dst[i*size:], ch.at(src[i]))
		}
	}
}
