package webp

// A frameHeader is the start of a key frame's first partition (RFC 6386, section 19.2).
type frameHeader struct {
	hasSegmentMap bool
	segmentProbs  [3]uint8
	segments      [4]segment
	simpleFilter  bool
	partitions    int
	tokenProbs    tokenProbs
	maySkip       bool
	skipProb      uint8
}

// A segment is the settings that some of the macroblocks share.
type segment struct {
	y2, luma, chroma quantiser
	whole, split     strength // by how luma is predicted
}

// A quantiser is the steps of a block's DC and of its other coefficients.
type quantiser struct{ dc, ac int16 }

// An adjustment is each segment's own value of a setting, or its difference from the frame's.
type adjustment struct {
	values   [4]int
	absolute bool
}

func (a *adjustment) read(d *boolDecoder, bits int, absolute bool) {
	a.absolute = absolute
	for i := range a.values {
		a.values[i] = d.optional(bits)
	}
}

func (a *adjustment) apply(segment, frame int) int {
	if a.absolute {
		return a.values[segment]
	}
	return frame + a.values[segment]
}

func (h *frameHeader) read(d *boolDecoder) {
	*h = frameHeader{tokenProbs: defaultTokenProbs}
	d.unsigned(2) // the colour space and whether to clamp, which libwebp ignores
	quantisers, levels := h.readSegments(d)
	h.readFilter(d, &levels)
	h.partitions = 1 << d.unsigned(2)
	h.readQuantisers(d, &quantisers)
	d.flag() // whether later frames keep the probabilities
	h.readTokenProbs(d)
	h.maySkip = d.flag()
	if h.maySkip {
		h.skipProb = uint8(d.unsigned(8))
	}
}

func (h *frameHeader) readSegments(d *boolDecoder) (quantisers, levels adjustment) {
	if !d.flag() {
		return quantisers, levels
	}
	h.hasSegmentMap = d.flag()
	quantisers.absolute, levels.absolute = true, true // libwebp's default
	if d.flag() {
		absolute := d.flag()
		quantisers.read(d, 7, absolute)
		levels.read(d, 6, absolute)
	}
	if h.hasSegmentMap {
		for i := range h.segmentProbs {
			h.segmentProbs[i] = 255
			if d.flag() {
				h.segmentProbs[i] = uint8(d.unsigned(8))
			}
		}
	}
	return quantisers, levels
}

func (h *frameHeader) readFilter(d *boolDecoder, levels *adjustment) {
	h.simpleFilter = d.flag()
	frame, sharpness := d.unsigned(6), d.unsigned(3)
	var deltas [8]int // by reference frame and by mode; a key frame uses the first of each
	if enabled := d.flag(); enabled && d.flag() {
		for i := range deltas {
			deltas[i] = d.optional(6)
		}
	}
	if frame == 0 {
		return
	}
	for i := range h.segments {
		level := levels.apply(i, frame) + deltas[0]
		h.segments[i].whole, h.segments[i].split = strengthOf(level, sharpness), strengthOf(level+deltas[4], sharpness)
	}
}

func (h *frameHeader) readQuantisers(d *boolDecoder, quantisers *adjustment) {
	frame := d.unsigned(7)
	lumaDC, y2DC, y2AC, chromaDC, chromaAC := d.optional(4), d.optional(4), d.optional(4), d.optional(4), d.optional(4)
	for i := range h.segments {
		index := quantisers.apply(i, frame)
		step := func(steps *[128]int16, delta int) int16 { return steps[min(max(index+delta, 0), 127)] }
		s := &h.segments[i]
		s.luma = quantiser{step(&dcSteps, lumaDC), step(&acSteps, 0)}
		s.y2 = quantiser{2 * step(&dcSteps, y2DC), int16(max(int(step(&acSteps, y2AC))*155/100, 8))}
		s.chroma = quantiser{min(step(&dcSteps, chromaDC), 132), step(&acSteps, chromaAC)}
	}
}

func (h *frameHeader) readTokenProbs(d *boolDecoder) {
	for plane := range tokenUpdateProbs {
		for band := range tokenUpdateProbs[plane] {
			for context := range tokenUpdateProbs[plane][band] {
				for node, prob := range &tokenUpdateProbs[plane][band][context] {
					if d.bit(prob) != 0 {
						h.tokenProbs[plane][band][context][node] = uint8(d.unsigned(8))
					}
				}
			}
		}
	}
}
