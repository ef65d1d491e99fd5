//go:build unix

package engine

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/camera"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A sample is one of the client's own, and its key.
type sample struct {
	Name     string `json:"name"`
	Label    *int   `json:"label"`
	Parts    []part `json:"parts"`
	Seed     int64  `json:"seed"`
	Epoch    int    `json:"epoch"`
	Index    int    `json:"index"`
	View     int    `json:"view"`
	Partners int    `json:"partners"` // how many the client has

	Texts map[string][][]byte `json:"texts"` // the extras that are text; JSON would mend bad UTF-8 in a string
}

// A part is an array or a file's bytes, in the connection's memory. The client has given
// each array a type that suits its role.
type part struct {
	Role  string `json:"role"`
	Name  string `json:"name"`  // among those of its role
	DType string `json:"dtype"` // NumPy's name, "bgr" for OpenCV's pixels, "file", or "path" for a file's name
	Shape []int  `json:"shape"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// fill makes dst the sample. It refers to memory, and copies nothing.
func (s *sample) fill(dst *augment.Sample, memory []byte) error {
	s.fillFields(dst)
	for i := range s.Parts {
		p := &s.Parts[i]
		data, err := p.in(memory)
		if err != nil {
			return err
		}
		if err := p.fill(dst, data); err != nil {
			return fmt.Errorf("%s: %w", p.title(), err)
		}
	}
	return nil
}

// fillFields gives dst all that is not a part.
func (s *sample) fillFields(dst *augment.Sample) {
	if dst.Name = s.Name; s.Label != nil {
		dst.Label = augment.Const(*s.Label)
	}
	for name, encoded := range s.Texts {
		texts := make([]string, len(encoded))
		for i, text := range encoded {
			texts[i] = string(text)
		}
		put(&dst.Extras, name, any(texts))
	}
}

// in returns the part's bytes.
func (p *part) in(memory []byte) ([]byte, error) {
	if p.Start < 0 || p.End < p.Start || p.End > len(memory) || p.Start%8 != 0 {
		return nil, errProtocol
	}
	return memory[p.Start:p.End:p.End], nil
}

func (p *part) title() string {
	if p.Name == "" {
		return p.Role
	}
	return fmt.Sprintf("%s[%q]", p.Role, p.Name)
}

func (p *part) fill(dst *augment.Sample, data []byte) (err error) {
	switch file := p.DType == "file"; {
	case p.Role == "image" && file:
		dst.Encoded = data
	case p.Role == "image":
		dst.Image, err = p.pixels(data)
	case p.Role == "mask" && file:
		dst.EncodedMask = data
	case p.Role == "mask":
		dst.Mask, err = p.pixels(data)
	case p.Role == "images" && file:
		put(&dst.EncodedImages, p.Name, data)
	case p.Role == "images":
		var pixels raster.Source
		pixels, err = p.pixels(data)
		put(&dst.Images, p.Name, pixels)
	case p.Role == "boxes":
		dst.Boxes, err = slice.Cast[[4]float32](data), p.checkRows(4, "[boxes, 4]")
	case p.Role == "keypoints":
		dst.Keypoints, err = slice.Cast[[3]float32](data), p.checkRows(3, "[boxes, joints, 3]")
	case p.Role == "box_masks":
		dst.BoxMasks, err = p.boxMasks(data)
	case p.Role == "box_labels":
		dst.BoxLabels = slice.Cast[int32](data)
	case p.Role == "args":
		put(&dst.Args, p.Name, slices.Clone(slice.Cast[float64](data))) // a partner takes the memory
		put(&dst.ArgShapes, p.Name, p.Shape)
	case p.Role == "extras" && p.DType == "int64":
		put(&dst.Extras, p.Name, any(slice.Cast[int64](data)))
	case p.Role == "extras":
		put(&dst.Extras, p.Name, any(slice.Cast[float64](data)))
	default:
		err = errProtocol
	}
	return err
}

func (p *part) pixels(data []byte) (raster.Source, error) {
	if len(p.Shape) != 2 && len(p.Shape) != 3 {
		return nil, fmt.Errorf("its shape is %v, not [height, width, channels] or [height, width]", p.Shape)
	}
	size, channels := raster.Size{H: p.Shape[0], W: p.Shape[1]}, 1
	if len(p.Shape) == 3 {
		channels = p.Shape[2]
	}
	switch p.DType {
	case "uint8":
		return raster.Wrap(data, size, channels)
	case "bgr":
		frame, err := camera.Wrap(data, camera.BGR, size)
		return &frame, err
	case "uint16":
		return raster.Wrap(slice.Cast[uint16](data), size, channels)
	case "int32":
		return raster.Wrap(slice.Cast[int32](data), size, channels)
	case "float32":
		return raster.Wrap(slice.Cast[float32](data), size, channels)
	}
	return nil, errProtocol
}

func (p *part) boxMasks(data []byte) (masks []augment.BoxMask, err error) {
	switch {
	case len(data) == 0:
		return nil, nil
	case len(p.Shape) != 3:
		return nil, fmt.Errorf("its shape is %v, not [boxes, height, width]", p.Shape)
	case p.Shape[0] < 1 || p.Shape[0] > len(data):
		return nil, errProtocol
	}
	for mask := range slices.Chunk(data, len(data)/p.Shape[0]) {
		pixels, err := raster.Wrap(mask, raster.Size{H: p.Shape[1], W: p.Shape[2]}, 1)
		if err != nil {
			return nil, err
		}
		masks = append(masks, augment.BoxMask{Pixels: pixels})
	}
	return masks, nil
}

// checkRows refuses an array that is not empty, and whose last axis has another length.
func (p *part) checkRows(length int, shape string) error {
	if p.End > p.Start && (len(p.Shape) == 0 || p.Shape[len(p.Shape)-1] != length) {
		return fmt.Errorf("its shape is %v, not %s", p.Shape, shape)
	}
	return nil
}

func put[M ~map[string]V, V any](m *M, name string, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[name] = value
}
