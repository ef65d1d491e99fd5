package kernels

import "encoding/binary"

// patchIsCheap reports whether laying out all that is under a block costs less than
// scattering it. Costs are in bytes that could be copied in the time, as measured on Zen 3.
func (z *warper) patchIsCheap(b *block) bool {
	const runCost, splatCost = 600, 6
	w, h := b.last.x-b.first.x+1, b.last.y-b.first.y+1
	if max(w, h) > 1<<10 {
		return false
	}
	cost, scatterCost := w*h*int64(z.pixelBytes), 28+2*z.pixelBytes // for a pixel's one tap
	if z.fill == Extend {
		cost *= splatCost
	} else if z.fill != Constant {
		cost += w / int64(z.src.W) * (h / int64(z.src.H)) * runCost
	}
	if !z.nearest {
		scatterCost *= 3
	}
	if z.displaced { // which is scattered without assembly
		scatterCost *= 16
	}
	return cost <= int64(scatterCost*b.Dx()*b.Dy())
}

// patchFor returns all that is under a block. Mirrored margins are widened to a vector.
func (z *warper) patchFor(b *block) rows {
	first, right := b.first, b.last.x
	if z.fill == Reflect {
		margin := int64(16/z.pixelBytes + 1)
		if first.x < 0 {
			first.x = min(first.x, -margin)
		}
		if right >= int64(z.src.W) {
			right = max(right, int64(z.src.W)+margin)
		}
	}
	patch := z.layPatch(first, int(right-first.x)+1, int(b.last.y-first.y)+1)
	return patch.skip(0, int(b.first.x-first.x)*z.pixelBytes)
}

// layPatch returns the w by h pixels from first on, with the fill applied.
func (z *warper) layPatch(first coord, w, h int) rows {
	pixel := z.pixelBytes
	stride := roundUp(w*pixel+8, 64) // splat spills into the 8
	z.patch = sized(z.patch, (h+spareRows)*stride+slack)
	patch := rows{pix: z.patch, stride: stride}

	for y := 0; y < h; {
		down := z.fill.run(first.y+int64(y), z.src.H, h-y)
		for x := 0; x < w; {
			across := z.fill.run(first.x+int64(x), z.src.W, w-x)
			dst, n := patch.skip(y, x*pixel), across.length*pixel
			src := rows{pix: z.src.Pix, start: down.from*z.src.Stride + across.from*pixel, stride: down.step * z.src.Stride}
			switch {
			case down.from < 0 || across.from < 0:
				z.flood(dst, z.pixel, n, down.length)
			case across.step > 0:
				copyRows(dst, src, n, down.length)
			case across.step < 0:
				mirrorRows(dst, src.skip(0, pixel-n), n, down.length, pixel)
			default:
				splat(dst, src, n, down.length, pixel)
			}
			x += across.length
		}
		y += down.length
	}
	return patch
}

// A run is a stretch of positions whose pixels are from, from+step and so on.
// from is -1 for the constant.
type run struct{ from, step, length int }

// run returns the longest run that starts at position i of a row of n, up to limit.
func (f Fill) run(i int64, n, limit int) run {
	r := run{from: f.fold(i, n), length: limit}
	switch inside := i >= 0 && i < int64(n); {
	case f == Reflect && Wrap.fold(i, 2*n) >= n:
		r.step, r.length = -1, min(limit, r.from+1)
	case inside || f == Wrap || f == Reflect:
		r.step, r.length = 1, min(limit, n-r.from)
	case i < 0:
		r.length = int(min(int64(limit), -i))
	}
	return r
}

// splat fills h rows of n bytes, each with the first pixel of its source row. It
// writes up to 7 bytes more.
func splat(dst, src rows, n, h, pixel int) {
	step := 8 / pixel * pixel
	for y := range h {
		if step == 0 {
			repeat(dst.at(y)[:n], src.at(y)[:pixel])
			continue
		}
		var word uint64
		for i, b := range src.at(y)[:pixel] {
			word |= uint64(b) << (8 * i)
		}
		for bits := 8 * pixel; bits < 64; bits *= 2 {
			word |= word << bits
		}
		for row, x := dst.at(y), 0; x < n; x += step {
			binary.LittleEndian.PutUint64(row[x:], word)
		}
	}
}

// flood fills h rows of n bytes with one pixel.
func (z *warper) flood(dst rows, pixel []byte, n, h int) {
	z.flat = sized(z.flat, n)
	repeat(z.flat, pixel)
	copyRows(dst, rows{pix: z.flat}, n, h)
}
