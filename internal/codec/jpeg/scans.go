package jpeg

import "image"

// decodeScans decodes a file whose pixels are known only after several scans.
func (d *Decoder) decodeScans() error {
	if _, err := d.gatherScans(); d.excuse(err) != nil {
		return err
	}
	out := &d.out
	for y := out.mcus.Min.Y; y < out.mcus.Max.Y && out.used > 0; y++ {
		for i := range out.used {
			s, l := &d.progressive.stores[i], d.frame.planeLayout(i)
			for row := y * l.perFrame.Y; row < (y+1)*l.perFrame.Y; row++ {
				out.transform(&l, image.Pt(s.region.Min.X, row), s.row(row))
			}
		}
		out.finishRow(y)
	}
	return nil
}

func (d *Decoder) checkScans(scans int) error {
	if scans > d.opts.MaxScans && !d.hasOneScan() {
		return errorf(OverLimit, "more than %d scans", d.opts.MaxScans)
	}
	return nil
}

// gatherScans fills the stores with the region's coefficients.
func (d *Decoder) gatherScans() (scans int, err error) {
	scans, ended := countScans(d.data, d.first.at)
	if err := d.checkScans(scans); err != nil {
		return 0, err
	}
	d.progressive.start(&d.frame, &d.out, !ended)
	return scans, d.eachScan(ended)
}

// take implements [consumer], for a sequential scan that lacks some of the components.
func (p *progressive) take(l *layout, at image.Point, coefs []int16) {
	for ; len(coefs) > 0; at.X++ {
		for _, b := range l.blocks() {
			block, _ := p.stores[b.component].span(scalePoint(at, b.step).Add(b.offset), 1)
			copy(block, coefs)
			coefs = coefs[64:]
		}
	}
}

// decodeOneOfMany decodes such a scan.
func (d *Decoder) decodeOneOfMany(p *parser, toEnd bool) error {
	s := &d.sequential
	if err := s.start(&d.entropy, p, &d.out, &d.progressive); err != nil {
		return err
	}
	if toEnd {
		return s.decode(s.layout.total())
	}
	return s.decode(s.layout.mcusThrough(s.region))
}

func (d *Decoder) eachScan(ended bool) error {
	var begun, finished [maxComponents]uint64 // a bit for each coefficient
	for p, more := d.first, true; more; {
		var err error
		if d.Progressive {
			err = d.progressive.decodeScan(&d.entropy, &p)
		} else {
			err = d.decodeOneOfMany(&p, !ended)
		}
		if err != nil {
			return err
		}
		for _, c := range p.scan.parts() {
			begun[c.component] |= p.scan.band()
			if p.scan.low == 0 {
				finished[c.component] |= p.scan.band()
			}
		}
		p.at = d.entropy.in.next
		if more, err = p.nextScan(&d.frame, nil); err != nil {
			if ended || !isTruncated(err) {
				return err
			}
		}
	}
	// An encoder may leave out detail on purpose, but then it writes an end marker.
	for c := range d.Components {
		if begun[c]&1 == 0 || !ended && ^finished[c] != 0 {
			return errorf(Truncated, "the file ends before its last scan")
		}
	}
	return nil
}
