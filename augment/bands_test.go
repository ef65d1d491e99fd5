package augment_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// turnedFile gives a file an orientation.
type turnedFile struct {
	*decode.Decoder
	orientation raster.Orientation
}

func (f turnedFile) Info() (raster.Info, error) {
	info, err := f.Decoder.Info()
	info.Orientation = f.orientation
	return info, err
}

func (f turnedFile) Self() raster.Source { return f }

// blanked embeds a decoder, but has a Read of its own.
type blanked struct{ *decode.Decoder }

func (blanked) Read(dst *raster.Image, _ image.Point) error {
	clear(dst.Pix)
	return nil
}

func TestASourceThatEmbedsADecoderKeepsItsRead(t *testing.T) {
	source := blanked{new(decode.Decoder)}
	require.NoError(t, source.Reset(noisyJPEG(hw(9, 9))))
	require.Equal(t, make([]byte, 12), apply(t, source, Resize{Size: HW(2, 2)}).Pix)
}

func noisyJPEG(size raster.Size) []byte {
	var file bytes.Buffer
	pixels := &image.RGBA{Pix: noise(1, size, 4).Pix, Stride: 4 * size.W, Rect: size.Bounds()}
	if err := jpeg.Encode(&file, pixels, &jpeg.Options{Quality: 20}); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func randomResize(r *rand.Rand, size raster.Size) Resize {
	return pick(r,
		Resize{Size: Const(size), Method: pick(r, MethodBilinear, MethodNearest, MethodBicubic, MethodLanczos3, MethodArea), Antialias: Const(r.IntN(4) > 0), Clip: r.IntN(3) == 0},
		Resize{Size: Const(size), Method: pick(r, MethodBilinear, MethodNearest, MethodBicubic), AlignCorners: true},
		Resize{Size: Const(size), Method: pick(r, MethodBilinear, MethodNearest, MethodBicubic, MethodLanczos3, MethodBox, MethodHamming), Arithmetic: ArithmeticPIL},
		Resize{Size: Const(size), Method: pick(r, MethodBilinear, MethodBicubic), Arithmetic: ArithmeticTorchvision},
		Resize{Size: Const(size), Arithmetic: ArithmeticOpenCV})
}

// A file that is resized in bands, on one core or several, and packed or not, gives what its pixels do.
func TestBandsGiveWhatWholePixelsDo(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	r := rand.New(rand.NewPCG(1, 2))
	for size, trials := range map[raster.Size]int{hw(1500, 1700): 24, hw(2100, 15): 40, hw(17, 2100): 40, hw(131, 97): 100} {
		file, d := noisyJPEG(size), &decode.Decoder{Cores: 4}
		pixels := must(decode.Image(file, 3, decode.Options{}))
		require.NoError(t, d.Reset(file))
		packed := d.Pack()
		for range property.Trials(trials) {
			side := pick(r, 3, 7, 70)
			length := func() int { return side * (1 + r.IntN(pick(r, 3, 400/side, 400/side, 1800/side))) }
			to, o := hw(length(), length()), orientationNumber(r.IntN(8))
			turn := func() []Op { return upright(orientationNumber(r.IntN(8) * r.IntN(2))) }
			steps := slices.Concat(turn(), pick(r, nil, []Op{RandomCrop{Size: HW(1300, 1400), PadIfNeeded: true}}), []Op{randomResize(r, to)}, turn(),
				pick(r, nil, []Op{randomColor(r)}), pick(r, nil, []Op{CenterCrop{Size: HW(length(), length())}}),
				pick(r, nil, []Op{Rescale{Scale: Const(0.5)}}), pick(r, nil, []Op{Patchify{Size: Const(side)}}))
			c := Config{Steps: slices.Concat(upright(o), steps), Input: Input{Size: Const(size)}}
			c.Output = Output{Layout: pick(r, NHWC, NCHW), DType: pick(r, 0, 0, raster.BFloat16), BGR: r.IntN(3) == 0}
			want := run(t, c, Sample{Image: pixels}, rng.Key{}).Images()

			if r.IntN(2) == 0 {
				require.NoError(t, d.Reset(file))
			} else {
				require.NoError(t, d.ResetPacked(packed))
			}
			c.Steps, c.Input.Size = steps, Const(o.Apply(size))
			got := run(t, c, Sample{Image: turnedFile{d, o}}, rng.Key{}).Images()
			require.True(t, bytes.Equal(want.Data, got.Data), "%v, %+v: %s", size, o, describe(c))
		}
	}
}
