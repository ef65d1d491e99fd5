//go:build unix

package engine

import (
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// alignment is that of each array in shared memory.
const alignment = 64

var errProtocol = errors.New("the client broke the protocol")

// A request has one field set.
type request struct {
	OpenLoader    *opening `json:"open_loader"`
	OpenPipeline  *opening `json:"open_pipeline"`
	OpenProcessor *opening `json:"open_processor"`
	OpenRestorer  bool     `json:"open_restorer"`

	Needs  *opening `json:"needs"`  // what a loader's recipe takes of each sample
	Supply []item   `json:"supply"` // an object's next samples that were wanted

	Next  *string `json:"next"`  // the batch that follows this state
	Seek  *string `json:"seek"`  // to this state
	Epoch *int    `json:"epoch"` // to the start of this one
	Stats bool    `json:"stats"`

	Preview *previewing `json:"preview"`

	Reserve int     `json:"reserve"` // this many bytes for the connection's samples
	Row     bool    `json:"row"`     // the memory of the connection's results
	Sample  *sample `json:"sample"`  // to apply the pipeline to, or the partner that was asked for

	Process  *processing `json:"process"`
	ToSource *restoring  `json:"to_source"`
}

// An opening is a job to open. Its paths are bytes, since they need not be UTF-8.
type opening struct {
	RecipeName []byte                     `json:"recipe_name"`
	RecipeText []byte                     `json:"recipe_text"` // if nil, the name is a path or a preset's
	Sources    [][]byte                   `json:"sources"`
	Object     *object                    `json:"object"`  // in the sources' place
	Options    map[string]json.RawMessage `json:"options"` // by keyword
}

// read returns the job's recipe, and sets the options of a table.
func (o *opening) read(table []option.Option) (*recipe.Recipe, error) {
	var how recipe.Options
	if err := option.Decode(slices.Concat(table, job.ImportTable(&how)), o.Options); err != nil {
		return nil, err
	}
	if o.RecipeText != nil {
		return how.Parse(string(o.RecipeName), o.RecipeText)
	}
	return how.Load(string(o.RecipeName))
}

func (o *opening) paths() []string {
	paths := make([]string, len(o.Sources))
	for i, source := range o.Sources {
		paths[i] = string(source)
	}
	return paths
}

type reply struct {
	Error  *fault `json:"error,omitempty"`
	Notice string `json:"notice,omitempty"` // for the log; the client sends an empty request, and waits on

	Arrays []array `json:"arrays,omitempty"`
	Recipe string  `json:"recipe,omitempty"` // its fingerprint
	Mixes  bool    `json:"mixes,omitempty"`  // the pipeline will ask for partners

	Bucket int `json:"bucket,omitempty"` // which of its Shapes each array of a batch or a row has

	Branches []string         `json:"branches,omitempty"`
	Names    bool             `json:"names,omitempty"` // the array "name" has the samples' names
	Extras   map[string]extra `json:"extras,omitempty"`

	Source      string   `json:"source,omitempty"` // what was read, in words
	Classes     []string `json:"classes,omitempty"`
	CategoryIDs []int64  `json:"category_ids,omitempty"`
	FirstLabel  int      `json:"first_label,omitempty"` // that of the first class
	MaskFill    *int     `json:"mask_fill,omitempty"`   // if the recipe sets one

	Position *position `json:"position,omitempty"`
	Last     bool      `json:"last,omitempty"` // the batch ends its loop
	Skipped  []*fault  `json:"skipped,omitempty"`
	Stats    *stats    `json:"stats,omitempty"`
	Sheet    []byte    `json:"sheet,omitempty"` // a PNG file

	Model   *model   `json:"model,omitempty"`
	Extents []extent `json:"extents,omitempty"`

	Loans  []loan     `json:"loans,omitempty"`  // a batch's buffer, or that of each array without data
	Forget []bufferID `json:"forget,omitempty"` // buffers that will not be sent again

	Needs  *needs `json:"needs,omitempty"`
	Wanted []int  `json:"wanted,omitempty"` // the indexes of an object's samples that the client must send

	Partner *int `json:"partner,omitempty"` // the index of a sample that the client must send

	Size  int        `json:"size,omitempty"` // of memory, or of a batch
	files []*os.File // sent along, for the client to map
}

// An array is one of a batch's, and where it lies in the batch's memory.
type array struct {
	Name   string  `json:"name"`
	DType  string  `json:"dtype"`
	Shape  []int   `json:"shape"`
	Shapes [][]int `json:"shapes,omitempty"` // in each bucket, if there are any; Shape is the largest
	Offset int     `json:"offset"`
	Data   *[]byte `json:"data,omitempty"` // if it lies in no memory
}

// A loan is a buffer that the client may keep until it hands it back. Its file comes along.
type loan struct {
	Buffer bufferID `json:"buffer"`
	Size   int      `json:"size"`
	Used   int      `json:"used"` // the bytes that hold something
}

func bytesOf(spec augment.Spec) int {
	size := spec.DType.Size()
	for _, n := range spec.Shape {
		size *= n
	}
	return size
}

func channelsOf(r *recipe.Recipe) int {
	channels, _ := r.Input.Channels.Or(3).Constant()
	return channels
}

// An extra tells the client how to send one of a recipe's extras.
type extra struct {
	Text bool  `json:"text"`
	Rows []int `json:"rows"` // the shape of each row of a list whose length may vary
}

// describe returns the reply to an opening. Arrays lie where [augment.Pool.Allocate] says.
func describe(r *recipe.Recipe, specs []augment.Spec) *reply {
	rep := &reply{Recipe: r.Fingerprint(), Names: r.Output.Names, Extras: map[string]extra{}}
	for _, branch := range r.Branches {
		rep.Branches = append(rep.Branches, branch.Name)
	}
	extras := r.Targets.Extras
	if boxes := r.Targets.Boxes; boxes != nil {
		extras = slices.Concat(extras, boxes.Extras)
	}
	for _, e := range extras {
		described := extra{Text: e.DType == raster.Text}
		if len(e.Shape) > 0 && (e.Pad.IsSet() || e.Truncate) {
			described.Rows = e.Shape[1:]
		}
		rep.Extras[e.Name] = described
	}
	if mask := r.Targets.Mask; mask != nil {
		if fill, ok := mask.Fill.Constant(); ok {
			rep.MaskFill = &fill
		}
	}
	for _, spec := range specs {
		rep.Arrays = append(rep.Arrays, array{Name: spec.Name, DType: spec.DType.String(), Shape: spec.Shape, Offset: rep.Size})
		rep.Size += (bytesOf(spec) + alignment - 1) / alignment * alignment
	}
	return rep
}

// describeBatches is describe for a pipeline's batches of some rows.
func describeBatches(r *recipe.Recipe, p *augment.Pipeline, rows int) *reply {
	rep := describe(r, p.Specs(rows))
	if p.Buckets() == nil {
		return rep
	}
	for _, bucket := range p.InBuckets() {
		for i, spec := range bucket.Specs(rows) {
			rep.Arrays[i].Shapes = append(rep.Arrays[i].Shapes, spec.Shape)
		}
	}
	return rep
}

// A fault is an error. Its kind chooses the exception.
type fault struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Index   int    `json:"index"`
	Name    string `json:"name"`
	Raised  *int   `json:"raised,omitempty"` // the index of the object's item whose exception is the cause
}

func faultOf(err error) *fault {
	f := &fault{Kind: "config", Message: setting.Python.Message(err)}
	if errors.Is(err, errProtocol) || errors.Is(err, errNoMemory) {
		f.Kind = "engine"
	} else if sample := (*augment.SampleError)(nil); errors.As(err, &sample) {
		f.Kind, f.Index, f.Name = "sample", sample.Index, sample.Name
	}
	if raised := (*raisedError)(nil); errors.As(err, &raised) {
		if f.Raised = &raised.index; errors.Is(err, dataset.ErrStorage) {
			f.Kind = "raised"
		}
	}
	return f
}
