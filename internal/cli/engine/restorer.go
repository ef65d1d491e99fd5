//go:build unix

package engine

import (
	"fmt"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

// A restorer takes the client's predictions back to their sources.
type restorer struct{ buffers *buffers }

// A restoring is one call of a restorer.
type restoring struct {
	Predictions []part         `json:"predictions"` // each is named as errors should call it
	Placements  []placement    `json:"placements"`  // one for each
	Layout      augment.Layout `json:"layout"`
	Fill        uint64         `json:"fill"` // a float64's bits, since JSON has no NaN

	Returned []bufferID `json:"returned"` // as in a processing
}

// A placement is an [augment.Placement].
type placement struct {
	Transform  augment.Transform `json:"transform"`
	InputSize  [2]int            `json:"input_size"`
	SourceSize [2]int            `json:"source_size"`
}

func openRestorer(bs *buffers) answerer {
	bs.varying = true
	return restorer{bs}
}

// answer lends one buffer, which has all the results.
func (r restorer) answer(c *conn, req *request) (*reply, error) {
	call := req.ToSource
	if call == nil || len(call.Predictions) == 0 || len(call.Predictions) != len(call.Placements) {
		return nil, fmt.Errorf("%w: a restorer has no such request", errProtocol)
	}
	for _, id := range call.Returned {
		r.buffers.giveBack(id, true)
	}
	rows, size, err := call.rows(c.inbox.bytes())
	if err != nil {
		return nil, err
	}
	data := r.buffers.allocate(size)
	if data == nil {
		return nil, r.buffers.lastFailure()
	}
	rep := &reply{Arrays: make([]array, len(rows))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, row := range rows {
		group.Go(func() error {
			dst := augment.Array{Data: data[row.offset:]}
			err := row.ToSource(&dst, row.prediction)
			rep.Arrays[i] = array{DType: dst.DType.String(), Shape: dst.Shape, Offset: row.offset}
			return call.Predictions[i].blame(err)
		})
	}
	if err := group.Wait(); err != nil {
		r.buffers.release(data)
		return nil, err
	}
	return rep, r.buffers.lend(data, c, rep)
}

// A restoredRow is one prediction, and where its result goes.
type restoredRow struct {
	augment.Placement
	prediction augment.Prediction
	offset     int
}

// rows also returns the bytes of all their results.
func (call *restoring) rows(memory []byte) (rows []restoredRow, size int, err error) {
	for i, at := range call.Placements {
		p := &call.Predictions[i]
		row := restoredRow{
			augment.Placement{Transform: at.Transform, InputSize: sizeOf(at.InputSize), SourceSize: sizeOf(at.SourceSize)},
			augment.Prediction{Layout: call.Layout, Fill: math.Float64frombits(call.Fill)}, size,
		}
		if row.prediction.Array, err = p.array(memory); err != nil {
			return nil, 0, err
		}
		n, err := row.SourceBytes(row.prediction)
		if err != nil {
			return nil, 0, p.blame(err)
		}
		if n > raster.MaxBytes-alignment-size {
			return nil, 0, fmt.Errorf("the results would be over the limit of %d bytes: give fewer rows at a time", int64(raster.MaxBytes))
		}
		rows, size = append(rows, row), size+(n+alignment-1)/alignment*alignment
	}
	return rows, size, nil
}

func sizeOf(sides [2]int) raster.Size { return raster.Size{H: sides[0], W: sides[1]} }

// array returns the array that a part is.
func (p *part) array(memory []byte) (augment.Array, error) {
	data, err := p.in(memory)
	for dtype := raster.Uint8; dtype.Size() > 0; dtype++ {
		if dtype.String() == p.DType {
			return augment.Array{Spec: augment.Spec{DType: dtype, Shape: p.Shape}, Data: data}, err
		}
	}
	return augment.Array{}, errProtocol
}

// blame puts the part's name, if it has one, before an error.
func (p *part) blame(err error) error {
	if err == nil || p.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.Name, err)
}
