package augment

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// build makes a pipeline of a config. Unless static is set, the output's size may vary.
func build(c Config, static bool) (*Pipeline, error) {
	p := &Pipeline{schema: new(batch.Schema), program: render.Program{Reduce: c.Input.Reduce}}
	b := &builder{
		pipeline: p, config: &c, static: static, samples: 1, err: cpu.Err(),
		checked: map[string]bool{}, streams: map[rng.StreamID]bool{}, names: map[string]bool{}, byChance: map[string]bool{},
	}
	b.views = constantOf(b, "views", c.Views.Or(1), between(1, plan.MaxViews))
	ops, own := split(b.outermost(c.Steps, "steps"), &c)
	b.path = "input"
	c.Input.build(b)
	if b.err == nil {
		p.program.Layers = c.Targets.buildLayers(b)
		p.program.Steps = b.steps(ops, rng.StreamID{}, nil)
	}
	if b.err == nil {
		b.addOutputs(own)
	}
	if b.err == nil {
		b.finish()
	}
	if b.err == nil && !c.Eval && b.leftOut != nil {
		b.err = checkEvalOnly(c, b.leftOut)
	}
	if b.err != nil {
		return nil, b.err
	}
	return p, nil
}

// split returns the steps that crops share, or tiles with their thumbnail, and then those that each takes by itself.
func split(ops []listed, c *Config) (shared, own []listed) {
	i := slices.IndexFunc(ops, func(l listed) bool {
		if nameOf(l.op) == "" {
			return false
		}
		t, ok := l.op.(interface{ splits() bool })
		return ok && t.splits()
	})
	if i < 0 || len(c.Branches) > 0 {
		return ops, nil
	}
	return ops[:i], ops[i:]
}

// checkEvalOnly finds a fault in the steps that only evaluation takes, before training has been
// paid for. The reverse is not checked, so that serving needs none of training's functions.
func checkEvalOnly(c Config, paths []string) error {
	c.Eval = true
	_, err := build(c, false)
	var failure *ConfigError
	if errors.As(err, &failure) && slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(failure.Path, path) }) {
		return err
	}
	return nil
}

// finish adds the arrays that belong to no output, and hands the pipeline what the steps have told the builder.
func (b *builder) finish() {
	p, columns := b.pipeline, &b.pipeline.program.Columns
	p.program.Extras = b.addExtras("targets.extras", b.config.Targets.Extras, wholeSample)
	if slots := b.samples - 1; slots > 0 {
		b.path = "output"
		columns.PartnerIndex = b.addArray("partner_index", raster.Int64, batch.MinusOne(raster.Int64), slots)
		columns.PartnerLabel = b.addArray("partner_label", raster.Int32, batch.MinusOne(raster.Int32), slots)
		columns.PartnerWeight = b.addArray("partner_weight", raster.Float32, nil, slots)
		b.addPartnerExtras(slots)
	}
	if b.config.Output.Names {
		b.path = "output.names"
		columns.Name = b.addArray("name", raster.Text, nil, maxNameBytes)
	}
	for _, l := range p.program.Layers {
		if l.Scale {
			l.ColorOnlyFill = b.ColorOnlyFill
		}
	}
	b.requireSignOfOneBox()
	slices.Sort(b.argNames)
	p.argNames, p.program.ArgChecks = slices.Compact(b.argNames), b.argChecks
	p.views, p.oneBoxRefusal = b.views, b.oneBoxRefusal
	if b.config.Eval {
		p.views = 1
	}
}

// maxNameBytes is the room for a sample's name.
const maxNameBytes = 1024

// addArray adds an array to the pipeline's batches. blank is an element of a cleared row, or nil for zero.
func (b *builder) addArray(name string, dtype raster.DType, blank []byte, shape ...int) batch.Column {
	schema := b.pipeline.schema
	if _, taken := schema.Find(name); taken {
		b.failf("", "another array is named %q", name)
	}
	if b.err != nil { // the shape may be the fault
		return batch.Column{}
	}
	column := schema.Add(name, dtype, blank, shape...)
	if schema.MaxRows() < 1 { // after each array, so that the sum cannot overflow
		b.failf("", "a row takes at least %d bytes with the array %q, over the limit of %d", schema.RowBytes(), name, int64(raster.MaxBytes))
	}
	return column
}

var validName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)

// The names of our own arrays, whether or not a pipeline has them.
var reservedNames = []string{
	"image", "valid", "index", "label", "transform", "source_size", "mask", "boxes", "box_labels", "box_valid", "boxes_lost",
	"keypoints", "partner_index", "partner_label", "partner_weight",
}

// checkName checks the name that a user gives to a branch, a further image or an extra.
func (b *builder) checkName(field, name string) {
	if !validName.MatchString(name) {
		b.failf(field, "must be 1 to 64 letters, digits and underscores, not %.80q", name)
	}
	if _, taken := b.pipeline.schema.Find(name); taken || b.names[name] || slices.Contains(reservedNames, name) {
		b.failf(field, "another array is named %q", name)
	}
	b.names[name] = true
}
