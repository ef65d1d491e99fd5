package jpeg

import (
	"bytes"
	"image"
	stdjpeg "image/jpeg"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

func kindOf(tb testing.TB, err error) Kind {
	tb.Helper()
	var fault *Error
	require.ErrorAs(tb, err, &fault)
	return fault.Kind
}

// corner decodes the first pixel, which needs the least of a file.
func (d *Decoder) corner(data []byte, opts Options) error {
	err := d.Reset(data, opts)
	if err == nil {
		_, err = d.region(image.Rect(0, 0, 1, 1), 3, 1)
	}
	return err
}

// patch overwrites bytes at an offset from the first of a marker.
func patch(data []byte, marker byte, offset int, with ...byte) []byte {
	data = bytes.Clone(data)
	copy(data[bytes.Index(data, []byte{0xff, marker})+offset:], with)
	return data
}

func TestBadHeaders(t *testing.T) {
	good, progressive := readFixture(t, "sample-2x2.jpg"), readFixture(t, "progressive-420.jpg")
	for _, c := range []struct {
		file   []byte
		kind   Kind
		reason string
	}{
		{nil, Corrupt, "start marker"},
		{[]byte{0xff, soi, 0xff, eoi}, Corrupt, "no scan"},
		{good[:100], Truncated, "header"},
		{patch(good, sof0, 1, 0xc9), Unsupported, "arithmetic"},
		{patch(good, sof0, 1, 0xc3), Unsupported, "lossless"},
		{patch(good, sof0, 1, 0xc5), Unsupported, "hierarchical"},
		{patch(good, sof0, 1, sof55), Unsupported, "JPEG-LS"},
		{patch(good, sof0, 4, 12), Unsupported, "12-bit"},
		{patch(good, sof0, 5, 0, 0), Unsupported, "DNL"},
		{patch(good, sof0, 7, 0, 0), Corrupt, "width"},
		{patch(good, sof0, 5, 255, 255, 255, 255), Truncated, "cannot hold 65535x65535"},
		{patch(good, sof0, 11, 0x50), Corrupt, "sampling 5x0"},
		{patch(good, sof0, 14, 0x31), Unsupported, "fractional"},
		{patch(good, sof0, 11, 0x44), Corrupt, "18 blocks"},
		{patch(good, sof0, 12, 3), Corrupt, "quantisation table 3 is missing"},
		{patch(good, sof0, 1, 0xfe), Corrupt, "before the frame"},
		{patch(good, dht, 1, sof0), Corrupt, "two frame headers"},
		{patch(good, dht, 4, 0x24), Corrupt, "Huffman table 0x24"},
		{patch(good, dqt, 4, 7), Corrupt, "quantisation table 7"},
		{patch(good, sos, 5, 9), Corrupt, "unknown component 9"},
		{patch(good, sos, 6, 0x03), Corrupt, "Huffman table 0x13 is missing"},
		{patch(readFixture(t, "photo-420.jpg"), dht, 5, 1, 0), Corrupt, "too many codes"},
		{patch(progressive, sos, 12, 5), Corrupt, "coefficients 0 to 5"},
	} {
		err := new(Decoder).corner(c.file, usual)
		require.ErrorContains(t, err, c.reason)
		assert.Equal(t, c.kind, kindOf(t, err), c.reason)
	}
}

func TestScanLimit(t *testing.T) {
	var d Decoder
	file := readFixture(t, "progressive-420.jpg")
	require.NoError(t, d.corner(file, Options{MaxScans: 10}))
	assert.Equal(t, OverLimit, kindOf(t, d.corner(file, Options{MaxScans: 9})))
}

func TestOdditiesChangeNothing(t *testing.T) {
	var d Decoder
	for _, name := range []string{"photo-420.jpg", "restart-7.jpg", "progressive-420.jpg", "scans-separate.jpg"} {
		file := readFixture(t, name)
		replace := func(old, with string) []byte { return bytes.ReplaceAll(file, []byte(old), []byte(with)) }
		odd := map[string][]byte{
			"no end marker":         file[:len(file)-2],
			"zeros after the data":  slices.Concat(file[:len(file)-2], make([]byte, 500)),
			"junk after the end":    slices.Concat(file, file[:700]),
			"junk before the end":   replace("\xff\xd9", "junk\xff\xd9"),
			"junk between segments": replace("\xff\xc4", "ju\xff\x00nk\xff\xff\xc4"),
			"junk before a restart": replace("\xff\xd1", "\x00\x00junk\xff\xff\xd1"),
			"much junk":             replace("\xff\xd1", string(make([]byte, 2*windowBytes))+"\xff\xd1"),
			"one id for all":        patch(patch(file, sof0, 13, 1), sos, 7, 1),
			"no Huffman tables":     replace("\xff\xc4", "\xff\xfe"),
			"no band":               patch(file, sos, 12, 0),
		}
		if name == "progressive-420.jpg" || name == "scans-separate.jpg" {
			delete(odd, "one id for all")
			delete(odd, "no Huffman tables")
			delete(odd, "no band")
		}
		want := decodeWhole(t, &d, file, 3, 1)
		kerneltest.EachTier(t, func(t *testing.T) {
			for oddity, file := range odd {
				assert.True(t, bytes.Equal(want.Pix, decodeWhole(t, &d, file, 3, 1).Pix), "%s with %s", name, oddity)
				new(trial).check(t, file, 1)
			}
		})
	}
}

func TestMetadata(t *testing.T) {
	const exif = "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"
	const mirrored, flipped = exif + "\x02\x00\x00", exif + "\x04\x00\x00"
	file := string(readFixture(t, "size-2x3.jpg"))
	var d Decoder
	for name, c := range map[string]struct {
		before, after string
		want          bool
	}{
		"after junk and padding": {before: "junk\xff\x00\xff\xff" + mirrored, want: true},
		"the first of two":       {before: mirrored + flipped, want: true},
		"inside another segment": {before: "\xff\xe2\x00\x22" + mirrored},
		"after the scan":         {after: mirrored},
	} {
		require.NoError(t, d.Reset([]byte(file[:2]+c.before+file[2:]+c.after), usual), name)
		assert.Equal(t, raster.Orientation{FlipX: c.want}, d.Orientation, name)
	}
}

// Go's encoder writes the four standard tables in one segment.
func TestStandardTables(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, stdjpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil))
	for class, tables := range standardTables {
		for slot, def := range tables[:2] {
			assert.True(t, bytes.Contains(file.Bytes(), append([]byte{byte(class<<4 | slot)}, def...)), "class %d, slot %d", class, slot)
			assert.Len(t, def, 16+[]int{12, 162}[class])
		}
	}
}

func TestTruncationIsAlwaysFound(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		for _, name := range []string{"sample-2x2.jpg", "restart-1.jpg", "progressive-gray.jpg", "scans-paired.jpg", "photo-444.jpg"} {
			file := readFixture(t, name)
			for n := len(file) - 3; n >= 2; n -= 1 + len(file)/1000*20 {
				require.Equal(t, Truncated, kindOf(t, d.corner(file[:n], usual)), "%d bytes of %s", n, name)
			}
		}
	})
}

func TestZerosInPlaceOfTheEndAreATruncation(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		for _, name := range []string{"photo-420.jpg", "photo-gray.jpg", "restart-long.jpg", "progressive-420.jpg", "scans-separate.jpg"} {
			file := readFixture(t, name)
			for _, zeros := range []int{len(file) / 20, 2 * len(file)} {
				filled := slices.Concat(file[:len(file)*19/20], make([]byte, zeros))
				assert.Equal(t, Truncated, kindOf(t, d.corner(filled, usual)), name)
				require.NoError(t, d.corner(filled, Options{MaxScans: 100, AllowTruncated: true}), name)
				assert.True(t, d.Truncated(), name)
				new(trial).check(t, filled, 1)
			}
		}
	})
}

func TestZerosMayBeTheCodesOfFlatPixels(t *testing.T) {
	const oneCode = "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00"
	file := []byte("\xff\xd8\xff\xdb\x00\x43\x00" + strings.Repeat("\x01", 64) +
		"\xff\xc0\x00\x0b\x08\x00\x80\x00\x80\x01\x01\x11\x00" + // 128x128, gray
		"\xff\xc4\x00\x26\x00" + oneCode + "\x10" + oneCode +
		"\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00" + strings.Repeat("\x00", 16*16*2/8))
	var d Decoder
	assert.Equal(t, bytes.Repeat([]byte{128}, 128*128), decodeWhole(t, &d, file, 1, 1).Pix)
	assert.Equal(t, Truncated, kindOf(t, d.corner(file[:len(file)-1], usual)))
	new(trial).check(t, file, 1)
}

func TestAllowTruncated(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		for _, name := range []string{"photo-420.jpg", "restart-7.jpg", "progressive-420.jpg", "scans-separate.jpg"} {
			file := readFixture(t, name)
			want := decodeWhole(t, &d, file, 1, 1)
			assert.False(t, d.Truncated())
			require.NoError(t, d.Reset(file[:len(file)/2], Options{MaxScans: 100, AllowTruncated: true}))
			d.BuildIndex()
			got, err := d.region(d.bounds(1), 1, 1)
			require.NoError(t, err)
			assert.True(t, d.Truncated())
			assert.Nil(t, d.Index())
			if d.Progressive {
				assert.InDeltaSlice(t, want.Row(0)[:40], got.Row(0)[:40], 8, "the flat corner")
				continue
			}
			assert.Equal(t, want.Row(15), got.Row(15), name)
			assert.Equal(t, bytes.Repeat([]byte{128}, got.W), got.Row(got.H-1), name)
		}
	})
}

func TestDamageCountsBeforeTheLastBlockNeeded(t *testing.T) {
	for name, damage := range map[string]string{
		"photo-444.jpg":    "\xff\x00\xff\x00\xff\x00\xff\x00\xff\x00", // no code is all ones
		"restart-7.jpg":    "\xff\x00\xff\x00\xff\x00\xff\x00\xff\x00",
		"restart-long.jpg": "\xff\xd7",
	} {
		file := readFixture(t, name)
		copy(file[len(file)/2:], damage)
		kerneltest.EachTier(t, func(t *testing.T) {
			var d Decoder
			assert.Nil(t, indexOf(t, &d, file), name)
			_, err := d.region(image.Rect(0, 0, d.W, 8), 3, 1)
			require.NoError(t, err, name)
			_, err = d.region(image.Rect(0, d.H-1, 1, d.H), 3, 1)
			assert.Equal(t, Corrupt, kindOf(t, err), name)
		})
	}
}

func TestDamagedFilesDecodeAlike(t *testing.T) {
	var x trial
	rng := rand.New(rand.NewPCG(1, 2))
	for _, f := range fixtures(t) {
		for range 8 {
			file := bytes.Clone(f.data)
			for range 1 + rng.IntN(3) {
				file[rng.IntN(len(file))] ^= 1 << rng.IntN(8)
			}
			x.check(t, file[:len(file)-rng.IntN(4)/3*rng.IntN(len(file))], rng.Uint64())
		}
	}
}

// patchwork encodes bands of flat colour and of noise, so that the window slides
// and every guess at the bits in an MCU is wrong.
func patchwork(tb testing.TB, width, height, quality int) []byte {
	tb.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	m := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio444)
	for y := 0; y < height; y += 32 {
		noise := []int{1, 1, 8, 256}[rng.IntN(4)]
		for i := y * width; i < min(y+32, height)*width; i++ {
			m.Y[i], m.Cb[i], m.Cr[i] = byte(rng.IntN(noise)), byte(128+rng.IntN(noise)), 99
		}
	}
	var file bytes.Buffer
	require.NoError(tb, stdjpeg.Encode(&file, m, &stdjpeg.Options{Quality: quality}))
	return file.Bytes()
}

func TestUnevenFilesDecodeAlike(t *testing.T) {
	var x trial
	for seed, quality := range []int{5, 75, 100} {
		file := patchwork(t, 256, 1024, quality)
		x.check(t, file, uint64(seed))
		require.NotNil(t, x.Index())
		file[len(file)*3/4] ^= 0x10
		x.check(t, file, uint64(seed))
	}
}

// libjpeg lets a run of zeros pass the end of a block. No stream can follow that.
func TestZerosMayOverrunABlock(t *testing.T) {
	// In the standard tables: a DC difference of 1 or -1, then an end of block
	// or four runs of sixteen zeros.
	encode := func(ending string) []byte {
		var file bytes.Buffer
		require.NoError(t, stdjpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 320, 320)), &stdjpeg.Options{Quality: 10}))
		data := file.Bytes()[:bytes.Index(file.Bytes(), []byte{0xff, sos})+10]
		for bits := strings.Repeat("0101"+ending+"0100"+ending, 800); bits != ""; bits = bits[8:] {
			b, err := strconv.ParseUint(bits[:8], 2, 8)
			require.NoError(t, err)
			data = append(data, byte(b))
			if b == 0xff {
				data = append(data, 0)
			}
		}
		return append(data, 0xff, eoi)
	}
	kerneltest.EachTier(t, func(t *testing.T) {
		var d Decoder
		want := decodeWhole(t, &d, encode("1010"), 1, 8)
		require.Equal(t, []byte{138, 128, 138}, want.Pix[:3])
		assert.Equal(t, want, decodeWhole(t, &d, encode(strings.Repeat("11111111001", 4)), 1, 8))
	})
}

func TestBaselineScratchIsBounded(t *testing.T) {
	file := patchwork(t, 2000, 1000, 90) // its coefficients would take 6 MB
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var d Decoder
	require.NoError(t, d.Reset(file, usual))
	_, err := d.region(image.Rect(0, d.H-20, d.W, d.H), 3, 1)
	require.NoError(t, err)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1400<<10))
}
