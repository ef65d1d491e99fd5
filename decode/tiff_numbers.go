package decode

import (
	"encoding/binary"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/format/npz"
)

// TIFF's sample formats.
const (
	tiffUnsigned = 1
	tiffSigned   = 2
	tiffFloat    = 3
)

// readNumbers reads the layout of samples that are measurements and not levels: floats, and signed
// or 32-bit integers. They keep their values, as float32.
func (p *tiffPage) readNumbers(h *header, format int) error {
	kind, name, sizes := byte('u'), "unsigned", []int{32}
	switch format {
	case tiffUnsigned:
	case tiffSigned:
		kind, name, sizes = 'i', "signed", []int{8, 16, 32}
	case tiffFloat:
		kind, name, sizes = 'f', "floating-point", []int{16, 32, 64}
	default:
		return unsupportedf("samples of format %d", format)
	}
	if !slices.Contains(sizes, p.bits) {
		return unsupportedf("%s samples of %d bits", name, p.bits)
	}
	if p.photometric > tiffRGB {
		return unsupportedf("%s samples with photometric interpretation %d", name, p.photometric)
	}
	p.numbers = npz.Type{Kind: kind, Size: p.bits / 8}
	h.samples, h.float, h.spectral = p.samples, true, !isColour(p.samples)
	return nil
}

var nativeBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// restoreNumbers returns a stored row's samples as float32. It spoils the row.
func (f *tiffFormat) restoreNumbers(row []byte, samples int) []byte {
	size := f.numbers.Size
	n := len(row) / size
	switch {
	case f.predictor == tiffFloatPredictor:
		// The row holds each number's highest byte, then each one's next, and so on.
		row = f.addLeft(row, samples)
		f.gathered = slice.Resize(f.gathered, len(row))
		for k := range size {
			at := size - 1 - k
			if nativeBigEndian {
				at = k
			}
			scatter(f.gathered[at:], size, row[k*n:][:n], 1)
		}
		row = f.gathered
	case f.directory.BigEndian != nativeBigEndian:
		for number := range slices.Chunk(row, size) {
			slices.Reverse(number)
		}
	}
	if f.predictor == tiffDifferences {
		addLeftNumbers(row, samples, size)
	}
	f.floats = slice.Resize(f.floats, 4*n)
	(&npz.Array{Type: f.numbers, Data: row}).Floats(slice.Cast[float32](f.floats))
	return f.floats
}

// addLeftNumbers is addLeft for integers of so many bytes, in the machine's order.
func addLeftNumbers(row []byte, samples, size int) {
	order, step := binary.NativeEndian, samples*size
	for i := step; i < len(row); i += size {
		at, left := row[i:], row[i-step:]
		switch size {
		case 1:
			at[0] += left[0]
		case 2:
			order.PutUint16(at, order.Uint16(at)+order.Uint16(left))
		case 4:
			order.PutUint32(at, order.Uint32(at)+order.Uint32(left))
		default:
			order.PutUint64(at, order.Uint64(at)+order.Uint64(left))
		}
	}
}
