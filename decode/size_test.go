package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/raster"
)

// A meteredFile counts what is read of it, and fails past a limit.
type meteredFile struct {
	data        []byte
	read, limit int
}

var errPastLimit = errors.New("the disk has failed")

func (f *meteredFile) ReadAt(p []byte, at int64) (int, error) {
	if f.read += len(p); f.limit > 0 && f.read > f.limit {
		return 0, errPastLimit
	}
	return bytes.NewReader(f.data).ReadAt(p, at)
}

func TestUprightSizeIsThatOfTheWholeFile(t *testing.T) {
	var d Decoder
	compare := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		if err == nil && d.Reset(data) == nil {
			want := d.info.Orientation.Apply(d.info.Size)
			got, err := d.UprightSize(bytes.NewReader(data), int64(len(data)))
			require.NoError(t, err, name)
			require.Equal(t, want, got, name)
		}
		return err
	}
	require.NoError(t, filepath.WalkDir("testdata/formats", compare))
	if corpus := os.Getenv("FIXPIX_CORPUS"); corpus != "" {
		require.NoError(t, filepath.WalkDir(filepath.Join(corpus, "formats"), compare))
	}
}

func TestUprightSizeReadsLittle(t *testing.T) {
	const turned = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	m := image.NewGray(image.Rect(0, 0, 900, 500))
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix)
	var asJPEG, asPNG bytes.Buffer
	require.NoError(t, errors.Join(jpeg.Encode(&asJPEG, m, nil), png.Encode(&asPNG, m)))
	j, p := asJPEG.Bytes(), asPNG.Bytes()
	comment := slices.Concat([]byte("\xff\xfe\x40\x02"), make([]byte, 0x4000))
	exif := binary.BigEndian.AppendUint32([]byte("\x00\x00\x00\x1aeXIf"+turned), crc32.ChecksumIEEE([]byte("eXIf"+turned)))
	webp := func(after string) []byte { // a lossless picture of the same size, of which only the header is good
		body := slices.Concat([]byte("WEBPVP8L\x00\x00\x01\x00\x2f"), binary.LittleEndian.AppendUint32(nil, 499<<14|899), make([]byte, 1<<16-5), []byte(after))
		return slices.Concat([]byte("RIFF"), binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body)
	}
	wide, tall := raster.Size{H: 500, W: 900}, raster.Size{H: 900, W: 500}
	for name, c := range map[string]struct {
		file []byte
		want raster.Size
		most int
	}{
		"JPEG":                  {j, wide, 4096},
		"JPEG with a long head": {slices.Concat(j[:2], comment, []byte("\xff\xe1\x00\x22Exif\x00\x00"+turned), j[2:]), tall, 32768},
		"PNG":                   {p, wide, 4200},
		"PNG with EXIF first":   {slices.Concat(p[:33], exif, p[33:]), tall, 4200},
		"PNG with EXIF last":    {slices.Concat(p[:len(p)-12], exif, p[len(p)-12:]), tall, 2 * len(p)},
		"WebP":                  {webp(""), wide, 4096},
		"WebP with EXIF last":   {webp("EXIF\x1a\x00\x00\x00" + turned), tall, 1 << 17},
	} {
		got, err := new(Decoder).UprightSize(&meteredFile{data: c.file, limit: c.most}, int64(len(c.file)))
		require.NoError(t, err, name)
		require.Equal(t, c.want, got, name)
	}
	_, err := new(Decoder).UprightSize(&meteredFile{data: p, limit: 4096}, int64(len(p)))
	require.ErrorIs(t, err, errPastLimit)
	_, err = new(Decoder).UprightSize(bytes.NewReader(j[:100]), 100)
	require.ErrorIs(t, err, ErrTruncated)
}
