//go:build unix

package engine

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"runtime"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/job/option"
	samples "github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

const (
	// An array up to this size travels in the reply, so that keeping it keeps no buffer.
	maxInlineBytes = 1 << 12

	maxShared  = 32 // arrays of one call, each of which sends a descriptor
	maxWorkers = 1 << 12
)

// A processor makes a model's inputs of the client's images.
type processor struct {
	*fixpix.Processor
	buffers *buffers
}

// A model is what the client must know of a processor's recipe.
type model struct {
	Channels   int                     `json:"channels"`
	Floats     bool                    `json:"floats"`
	Background []int                   `json:"background"` // red, green and blue, if it is set
	Nested     bool                    `json:"nested"`
	Facts      map[string]augment.Fact `json:"facts"` // by the array's name
}

// A processing is one call of a processor.
type processing struct {
	Images  []part `json:"images"`
	Arrays  bool   `json:"arrays"`  // are wanted
	Extents bool   `json:"extents"` // are wanted

	Returned []bufferID `json:"returned"` // buffers handed back here, since the pipe would wake the engine once more
}

// An extent is an [augment.Extent].
type extent struct {
	Size   [2]int `json:"size"`
	Grid   [2]int `json:"grid"`
	Cells  int    `json:"cells"`
	Tokens int    `json:"tokens"`
}

func openProcessor(o *opening, bs *buffers) (answerer, *reply, error) {
	var static bool
	var workers int
	r, err := o.read([]option.Option{{Flag: "static", Value: option.Switch(&static)}, {Flag: "workers", Value: option.Count(&workers)}})
	if err != nil {
		return nil, nil, err
	}
	m := &model{Channels: channelsOf(r), Floats: r.Input.DType == raster.Float32, Facts: map[string]augment.Fact{}}
	rep := &reply{Recipe: r.Fingerprint(), Model: m}
	if static {
		r.Eval, r.Output.Join, r.Output.Nested = true, augment.JoinStack, false
		if _, err := r.Build(); err != nil { // as a loader would, for want of a budget
			return nil, nil, err
		}
	}
	p, err := fixpix.New(r)
	if err != nil {
		return nil, nil, err
	}
	if m.Nested = r.Output.Nested; r.Decode.Background != nil {
		red, green, blue, _ := r.Decode.Background.RGBA()
		m.Background = []int{int(red >> 8), int(green >> 8), int(blue >> 8)}
	}
	for _, a := range r.Output.Arrays {
		m.Facts[a.Name] = a.From
	}
	runtime.GOMAXPROCS(min(workers, maxWorkers)) // which 0 leaves as it is
	bs.varying = true
	return &processor{p, bs}, rep, nil
}

func (p *processor) answer(c *conn, req *request) (rep *reply, err error) {
	call := req.Process
	if call == nil {
		return nil, fmt.Errorf("%w: a processor has no such request", errProtocol)
	}
	for _, id := range call.Returned {
		p.buffers.giveBack(id, true)
	}
	rep = new(reply)
	inputs := make([]fixpix.Input, len(call.Images))
	for i := range inputs {
		if inputs[i], err = call.Images[i].input(c.inbox.bytes()); err != nil {
			return nil, &augment.SampleError{Index: i, Err: err}
		}
	}
	if call.Extents {
		rep.Extents, err = p.measure(inputs)
	}
	if call.Arrays && err == nil {
		err = p.process(c, inputs, rep)
	}
	return rep, err
}

func (p *processor) measure(inputs []fixpix.Input) ([]extent, error) {
	extents := make([]extent, len(inputs))
	for i, in := range inputs {
		e, err := p.Measure(in)
		if err != nil {
			return nil, samples.AtIndex(i, err)
		}
		extents[i] = extent{[2]int{e.Size.H, e.Size.W}, [2]int{e.Grid.H, e.Grid.W}, e.Cells, e.Tokens}
	}
	return extents, nil
}

// process has each large array written straight into a buffer, which it lends to the client.
func (p *processor) process(c *conn, inputs []fixpix.Input, rep *reply) error {
	var shared [][]byte
	var lacking error
	arrays, err := p.ArraysIn(inputs, func(spec augment.Spec) []byte {
		size := bytesOf(spec)
		if size <= maxInlineBytes || len(shared) == maxShared {
			return slice.Aligned(size)
		}
		data := p.buffers.allocate(size)
		if data == nil {
			lacking = p.buffers.lastFailure()
			return nil
		}
		shared = append(shared, data)
		return data
	})
	if err != nil {
		for _, data := range shared {
			p.buffers.release(data)
		}
		return cmp.Or(lacking, err)
	}
	for _, a := range arrays {
		described := array{Name: a.Name, DType: a.DType.String(), Shape: a.Shape}
		if len(a.Data) > maxInlineBytes && len(rep.Loans) < len(shared) {
			err = errors.Join(err, p.buffers.lend(a.Data, c, rep))
		} else {
			described.Data = &a.Data
		}
		rep.Arrays = append(rep.Arrays, described)
	}
	return err
}

// input returns the image that a part is.
func (p *part) input(memory []byte) (fixpix.Input, error) {
	data, err := p.in(memory)
	switch {
	case err != nil:
		return fixpix.Input{}, err
	case p.DType == "file":
		return fixpix.Bytes(data), nil
	case p.DType == "path":
		return fixpix.File(string(data)), nil
	case p.Role == "shape":
		return fixpix.Source(blank(slice.Cast[int32](data))), nil
	}
	pixels, err := p.pixels(data)
	return fixpix.Source(pixels), err
}

// A blank is an image that is only to be measured: its height, its width and its channels.
type blank []int32

func (b blank) Info() (raster.Info, error) {
	if len(b) != 3 {
		return raster.Info{}, errProtocol
	}
	return raster.Info{Size: raster.Size{H: int(b[0]), W: int(b[1])}, Channels: int(b[2]), DType: raster.Uint8}, nil
}

func (blank) Read(*raster.Image, image.Point) error { return errProtocol }
