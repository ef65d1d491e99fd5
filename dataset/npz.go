package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/raster"
)

// An npzFile is one sample, as numpy.savez writes it.
type npzFile struct {
	*store
	path        string
	fingerprint string
	boxMasks    bool // are declared; otherwise an array of that name may be an extra
}

func isNPZ(p *place) bool { return npz.Begins(p.begins()) }

func npzSplits(p *place) ([]split, error) {
	if !isNPZ(p) {
		return nil, nil
	}
	return []split{{read: func() (*reading, error) { return p.readNPZ([]*place{p}) }}}, nil
}

func (o *opening) readNPZ(files []*place) (*reading, error) {
	r := &reading{supply: supply{args: true}}
	for _, p := range files {
		r.sources = append(r.sources, &npzFile{o.store, p.path, o.fingerprint(path.Base(p.path), strconv.FormatInt(p.size, 10)), o.needsBoxMasks()})
	}
	return r, o.probe(r, nil)
}

func (*npzFile) Len() int { return 1 }

func (f *npzFile) Describe() Description { return Description{Fingerprint: f.fingerprint} }

func (f *npzFile) Read(ctx context.Context, _ int, rec *Record) error {
	rec.Name = f.path
	data, err := f.appendFile(ctx, rec.Encoded, f.path)
	if err != nil {
		return err
	}
	rec.Encoded = data[:0]
	arrays, err := npz.Read(data, f.maxFileBytes)
	if err != nil {
		return err
	}
	var names []string
	for _, a := range arrays {
		set := setArray
		if a.Name == boxMasks && f.boxMasks {
			set = setBoxMasks
		}
		if err := set(rec, &a); err != nil {
			return fmt.Errorf("array %q: %w", a.Name, err)
		}
		names = append(names, a.Name)
	}
	if rec.Image == nil {
		return fmt.Errorf("it has no array named \"image\", only %q: save it with numpy.savez(file, image=pixels)", names)
	}
	return nil
}

// arraySetters fill in a record from the arrays whose names have a meaning.
var arraySetters = map[string]func(*Record, *npz.Array) error{
	"image":      setImage,
	"label":      setLabel,
	"mask":       setMask,
	"boxes":      setBoxes,
	"box_labels": setBoxLabels,
	"keypoints":  setKeypoints,
}

func setArray(r *Record, a *npz.Array) error {
	set, special := arraySetters[a.Name]
	switch numeric := a.Type != (npz.Type{}) && !a.Type.IsText(); {
	case special && !numeric:
		return errors.New("it does not hold real numbers")
	case special:
		return set(r, a)
	case numeric:
		offer(r, a)
	case a.Type.IsText() && a.Len() <= maxTexts:
		setExtra(r, a.Name, a.Texts())
	}
	return nil
}

// maxTexts is the most texts in an array that may be an extra. Each takes 16 bytes, however short.
const maxTexts = 1 << 20

// mayBeArg keeps pictures from being widened to float64 in case they are arguments. A list of crops may be
// long, but its rows are short: at most a matrix, or points.
func mayBeArg(a *npz.Array) bool {
	const short, long, longestRow = 1 << 10, 1 << 20, 9
	if a.Len() <= short {
		return true
	}
	return a.Len() <= long && a.Type != npz.Uint8 && (len(a.Shape) < 3 && a.Len()/a.Shape[0] <= longestRow || isPointsOrMatrices(a.Shape))
}

func isPointsOrMatrices(shape []int) bool {
	return len(shape) == 3 && (shape[2] == 2 || shape[1] <= 3 && shape[2] == 3)
}

// offer makes an array an extra, an argument and a further image, as far as it can be
// each. Only the pipeline knows which it is.
func offer(r *Record, a *npz.Array) {
	if r.Args == nil {
		r.Args, r.ArgShapes, r.Images = augment.Args{}, map[string][]int{}, map[string]raster.Source{}
	}
	setExtra(r, a.Name, numbersIn(a))
	if mayBeArg(a) {
		r.Args[a.Name], r.ArgShapes[a.Name] = npz.Values[float64](a), a.Shape
	}
	if picture, err := pictureOf(a); err == nil {
		r.Images[a.Name] = picture
	}
}

// numbersIn returns an array's elements in a type that holds them exactly.
func numbersIn(a *npz.Array) any {
	switch a.Type {
	case npz.Uint8:
		return a.Data
	case npz.Float32:
		return npz.Values[float32](a)
	case npz.Int64: // ids may be too large for a float64
		return a.Int64s()
	}
	return npz.Values[float64](a)
}

func setImage(r *Record, a *npz.Array) error {
	picture, err := pictureOf(a)
	if err == nil {
		r.Image = picture
	}
	return err
}

func pictureOf(a *npz.Array) (*raster.Image, error) {
	size, channels, err := imageShape(a)
	switch {
	case err != nil:
		return nil, err
	case a.Type == npz.Uint8:
		return raster.Wrap(a.Data, size, channels)
	case a.Type == npz.Type{Kind: 'u', Size: 2}:
		return raster.Wrap(narrowed(npz.Values[int32](a)), size, channels)
	case a.Type.Kind == 'f':
		return raster.Wrap(npz.Values[float32](a), size, channels)
	}
	return nil, fmt.Errorf("it holds %v, but an image is uint8, uint16 or floating-point", a.Type)
}

func narrowed(values []int32) []uint16 {
	narrow := make([]uint16, len(values))
	for i, v := range values {
		narrow[i] = uint16(v)
	}
	return narrow
}

func imageShape(a *npz.Array) (size raster.Size, channels int, err error) {
	if len(a.Shape) != 2 && len(a.Shape) != 3 {
		return size, 0, fmt.Errorf("its shape is %v, but one image is [height, width, channels] or [height, width]", a.Shape)
	}
	if channels = 1; len(a.Shape) == 3 {
		channels = a.Shape[2]
	}
	return raster.Size{H: a.Shape[0], W: a.Shape[1]}, channels, nil
}

func setMask(r *Record, a *npz.Array) error {
	size, channels, err := imageShape(a)
	if err != nil || channels != 1 {
		return fmt.Errorf("its shape is %v, but a mask is [height, width]", a.Shape)
	}
	ids, err := integers(a)
	if err != nil {
		return err
	}
	mask, err := raster.Wrap(ids, size, 1)
	if err == nil {
		r.Mask = mask
	}
	return err
}

func setBoxes(r *Record, a *npz.Array) error {
	values, err := rowsOf(a, 4, "[boxes, 4]")
	r.Boxes = [][4]float32{} // there are boxes, even if there are none
	for box := range slices.Chunk(values, 4) {
		r.Boxes = append(r.Boxes, [4]float32(box))
	}
	return err
}

func setKeypoints(r *Record, a *npz.Array) error {
	values, err := rowsOf(a, 3, "[boxes, joints, 3]")
	r.Keypoints = [][3]float32{}
	for joint := range slices.Chunk(values, 3) {
		r.Keypoints = append(r.Keypoints, [3]float32(joint))
	}
	return err
}

// rowsOf returns the elements of an array that is empty, or whose last axis has a length.
func rowsOf(a *npz.Array, length int, shape string) ([]float32, error) {
	if a.Len() > 0 && (len(a.Shape) == 0 || a.Shape[len(a.Shape)-1] != length) {
		return nil, fmt.Errorf("its shape is %v, not %s", a.Shape, shape)
	}
	return npz.Values[float32](a), nil
}

func setBoxLabels(r *Record, a *npz.Array) (err error) {
	r.BoxLabels, err = integers(a)
	return err
}

func setLabel(r *Record, a *npz.Array) error {
	labels, err := integers(a)
	if err != nil {
		return err
	}
	if len(labels) != 1 {
		return fmt.Errorf("its shape is %v, but a label is one number", a.Shape)
	}
	r.Label = labelOf(labels[0])
	return nil
}

// integers returns an array's elements, if they are whole numbers of up to 32 bits.
func integers(a *npz.Array) ([]int32, error) {
	for i := range a.Len() {
		if v := a.At(i); v != math.Trunc(v) || v < math.MinInt32 || v > math.MaxInt32 {
			return nil, fmt.Errorf("%v is not a whole number that fits an int32", v)
		}
	}
	return npz.Values[int32](a), nil
}
