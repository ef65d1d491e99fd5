package kernels

import (
	"errors"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A Format says how pixels become the elements of a model's input.
type Format struct {
	DType  raster.DType // Uint8, Int8, Float32, Float16 or BFloat16; for a mask's bytes, Uint16 or Int32
	Planar bool         // store each channel apart (CHW), not interleaved (HWC)
	BGR    bool         // swap the first and the third channel

	// Each incoming channel is multiplied by its Scale, and its Offset is added, in
	// float32 with two roundings. Nil leaves values as they are.
	Scale, Offset []float32

	// Table takes the place of Scale and Offset for uint8 rows. It has each incoming channel's
	// value for each byte.
	Table [][256]float32

	// For the integer types, values are divided by Quantum (1 if zero), rounded half
	// away from zero, added to ZeroPoint and clamped, as TensorFlow Lite does. The
	// half types round to nearest even.
	Quantum   float32
	ZeroPoint int
}

// A Store converts rows to a [Format]. It is immutable.
type Store struct {
	in       raster.DType
	out      raster.DType
	planar   bool
	channels []storeChannel // in the order they are stored
	quantizer
	divide    bool     // whether assembly must divide, or may use the folded coefficients
	table     [][]byte // for uint8 rows: every value's element, by channel
	irregular bool     // no scales and offsets give that table
	chains    []chain  // by channel, if those give it
	simd      simdStore
	cycles    []cycle // for float32 rows

	unchanged  bool // rows are kept as they come
	onlyRounds bool // floats to bytes
	flipsSigns bool // each value less 128, as most int8 models take
}

type storeChannel struct {
	from          int // the incoming channel
	scale, offset float32
}

// scales reports whether the channel's values change.
func (ch storeChannel) scales() bool { return ch.scale != 1 || ch.offset != 0 }

// A quantizer clamps before it rounds, so lo and hi exclude the zero point.
// Assembly reads it.
type quantizer struct {
	quantum, lo, hi float32
	zeroPoint       int32
}

// NewStore returns a store for pixels of so many channels and of type in.
func NewStore(channels int, in raster.DType, f Format) (*Store, error) {
	if err := f.validate(channels, in); err != nil {
		return nil, err
	}
	s := &Store{in: in, out: f.DType, planar: f.Planar && channels > 1, channels: make([]storeChannel, channels)}
	for c := range s.channels {
		ch := storeChannel{from: c, scale: 1}
		if f.BGR && c < 3 {
			ch.from = 2 - c
		}
		if f.Scale != nil {
			ch.scale, ch.offset = f.Scale[ch.from], f.Offset[ch.from]
		}
		s.channels[c] = ch
	}
	if f.widens() {
		return s, nil
	}
	lowest := lowestOf(f.DType)
	s.quantizer = quantizer{quantum: f.Quantum, lo: float32(lowest - f.ZeroPoint), hi: float32(lowest + 255 - f.ZeroPoint), zeroPoint: int32(f.ZeroPoint)}
	if s.quantum == 0 {
		s.quantum = 1
	}
	if in == raster.Uint8 {
		s.tabulate(f.Table)
		s.simd.set(s)
	} else {
		s.setCycles()
	}
	s.unchanged, s.flipsSigns = s.onlyFlips(0), s.onlyFlips(0x80)
	return s, nil
}

// widens reports whether the format is a mask's, whose ids are only made wider.
func (f *Format) widens() bool { return f.DType == raster.Uint16 || f.DType == raster.Int32 }

func lowestOf(dtype raster.DType) int {
	if dtype == raster.Int8 {
		return math.MinInt8
	}
	return 0
}

func (f *Format) validate(channels int, in raster.DType) error {
	switch {
	case in != raster.Uint8 && in != raster.Float32 || channels < 1 || channels > raster.MaxChannels:
		return fmt.Errorf("cannot convert pixels of %d %v channels", channels, in)
	case f.widens() && in == raster.Uint8 && channels == 1 && f.Scale == nil && f.Table == nil:
	case f.DType < raster.Uint8 || f.DType > raster.BFloat16:
		return fmt.Errorf("cannot convert pixels to %v", f.DType)
	case f.BGR && channels != 3 && channels != 4:
		return fmt.Errorf("BGR order needs 3 or 4 channels, not %d", channels)
	case len(f.Scale) != len(f.Offset) || f.Scale != nil && len(f.Scale) != channels:
		return fmt.Errorf("%d scales and %d offsets do not fit %d channels", len(f.Scale), len(f.Offset), channels)
	case f.Table != nil && (in != raster.Uint8 || f.Scale != nil):
		return errors.New("a table is for uint8 pixels, in place of scales and offsets")
	case f.Table != nil && len(f.Table) != channels:
		return fmt.Errorf("%d tables do not fit %d channels", len(f.Table), channels)
	case !finite(f.Quantum) || f.Quantum < 0:
		return fmt.Errorf("the quantisation scale must be positive, not %v", f.Quantum)
	case f.ZeroPoint < lowestOf(f.DType) || f.ZeroPoint > lowestOf(f.DType)+255:
		return fmt.Errorf("zero point %d does not fit %v", f.ZeroPoint, f.DType)
	}
	for c := range f.Scale {
		if !finite(f.Scale[c]) || !finite(f.Offset[c]) {
			return errors.New("a scale or an offset is too large for float32")
		}
	}
	for c := range f.Table {
		for x, v := range &f.Table[c] {
			if !finite(v) {
				return fmt.Errorf("channel %d's table has %v for %d", c, v, x)
			}
		}
	}
	return nil
}

func finite(v float32) bool { return v-v == 0 }

// tabulate lists every byte's element.
func (s *Store) tabulate(values [][256]float32) {
	if values != nil {
		s.fit(values)
	} else {
		for _, ch := range s.channels {
			s.table = append(s.table, s.encodeAll(func(x int) float32 { return ch.at(float32(x)) }))
		}
	}
	s.divide = s.out.Size() == 1 && !s.folds()
}

// encodeAll returns the elements of each byte's value.
func (s *Store) encodeAll(value func(x int) float32) []byte {
	size := s.out.Size()
	elements := make([]byte, 256*size)
	for x := range 256 {
		s.encode(elements[x*size:], value(x))
	}
	return elements
}

// folds reports whether the division can be folded into the coefficients without changing a byte.
func (s *Store) folds() bool {
	undivided := s.quantizer
	undivided.quantum = 1
	for c, ch := range s.channels {
		for x, element := range s.table[c] {
			if v := ch.folded(s.quantum).at(float32(x)); !finite(v) || undivided.quantize(v) != element {
				return false
			}
		}
	}
	return true
}

func (ch storeChannel) at(x float32) float32 { return float32(x*ch.scale) + ch.offset }

func (ch storeChannel) folded(quantum float32) storeChannel {
	ch.scale, ch.offset = ch.scale/quantum, ch.offset/quantum
	return ch
}

// coefficients returns what assembly multiplies and adds for a stored channel.
func (s *Store) coefficients(c int) storeChannel {
	if s.out.Size() == 1 && !s.divide {
		return s.channels[c].folded(s.quantum)
	}
	return s.channels[c]
}

// onlyFlips reports whether the store keeps rows as they come, but for flipping these bits of each byte.
func (s *Store) onlyFlips(bits int) bool {
	if s.planar || s.in.Size() != s.out.Size() {
		return false
	}
	for c, ch := range s.channels {
		if ch.from != c || s.in == raster.Float32 && (ch.scales() || bits != 0) {
			return false
		}
	}
	return s.tablesOnlyFlip(bits)
}

func (s *Store) tablesOnlyFlip(bits int) bool {
	for _, table := range s.table {
		for x, element := range table {
			if int(element) != x^bits {
				return false
			}
		}
	}
	return true
}

// flipSigns XORs a row with 0x80, and reports whether assembly has done it. The kernel overruns, so it
// is given whole vectors, of which the last overlaps the rest.
func flipSigns(dst, src []byte) bool {
	n, flip := len(src), bitwise{flip: 0x80, keep: 0xff}
	return n >= slack && bitwiseSIMD(dst, src, n/slack*slack, flip) && bitwiseSIMD(dst[n-slack:], src[n-slack:], slack, flip)
}

// pixelBytes returns the step from one pixel to the next.
func (s *Store) pixelBytes() int {
	if s.planar {
		return s.out.Size()
	}
	return s.out.Size() * len(s.channels)
}

// Into returns the target that fills pix with a packed image of the given size.
func (s *Store) Into(pix []byte, size raster.Size) Target {
	if s == nil || s.channels == nil {
		return Target{err: errors.New("the store was not made by NewStore")}
	}
	if err := size.Validate(); err != nil {
		return Target{err: err}
	}
	if want := int64(size.H) * int64(size.W) * int64(len(s.channels)*s.out.Size()); int64(len(pix)) != want {
		return Target{err: fmt.Errorf("size %v with %d %v channels takes %d bytes, not %d", size, len(s.channels), s.out, want, len(pix))}
	}
	if slice.Address(pix)%uintptr(s.out.Size()) != 0 {
		return Target{err: fmt.Errorf("the memory is not aligned for %v", s.out)}
	}
	t := Target{pix: pix, size: size, stride: size.W * s.pixelBytes(), channels: len(s.channels), dtype: s.in, store: s}
	if s.planar {
		t.plane = size.H * t.stride
	}
	if s.unchanged {
		t.store = nil
	}
	return t.Crop(size.Bounds())
}

// convert stores a row of w uint8 pixels. It does not overrun.
func (s *Store) convert(dst, src []byte, w, plane, stride int) {
	switch s.out {
	case raster.Uint16:
		castIDs(slice.Cast[uint16](dst)[:w], src)
		return
	case raster.Int32:
		castIDs(slice.Cast[int32](dst)[:w], src)
		return
	}
	if s.flipsSigns && flipSigns(dst, src) {
		return
	}
	if s.simd.convert(s, dst, src, w, plane, stride) {
		return
	}
	if !s.planar {
		plane = s.out.Size()
	}
	switch s.out.Size() {
	case 1:
		lookUpRow[byte](s, dst, src, w, plane)
	case 2:
		lookUpRow[uint16](s, dst, src, w, plane)
	default:
		lookUpRow[uint32](s, dst, src, w, plane)
	}
}

// The hooks, which store_*.go define for each architecture.
var (
	// set lays out the tables of a store of uint8 rows, for every tier.
	_ func(z *simdStore, s *Store) = (*simdStore).set

	// convert stores w pixels. plane and stride are the bytes from one channel of dst to the next, and
	// from one row to the next. It does not overrun.
	_ func(z *simdStore, s *Store, dst, src []byte, w, plane, stride int) bool = (*simdStore).convert
)
