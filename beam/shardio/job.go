package shardio

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

const (
	maxRecipeBytes = 1 << 20
	maxRecordBytes = math.MaxInt32 // a protocol buffer's limit
)

// A job is all that the launcher tells the workers.
type job struct {
	Options
	RecipeText []byte
	Views      int
	Manifest   manifest // without its shards and their totals
	Launch     string   // random, so that a process opens the source anew for each launch
}

func newJob(ctx context.Context, opts Options) (*job, error) {
	err := opts.settle()
	if err != nil {
		return nil, err
	}
	j := &job{Options: opts, Launch: rand.Text()}
	if j.RecipeText, err = readRecipe(opts.Recipe); err != nil {
		return nil, err
	}
	r, pipeline, err := j.parseRecipe()
	if err != nil {
		return nil, err
	}
	j.Views = pipeline.Views()
	source, err := j.openSource(ctx, r)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	l, err := loader.NewContext(ctx, r, source, j.loaderOptions(loader.Shard{}))
	if err != nil {
		return nil, err
	}
	features, recordBytes, err := featuresOf(l.Pipeline()) // which has the array epoch, unlike the recipe's
	if err != nil {
		return nil, err
	}
	description := source.Describe()
	j.Manifest = manifest{
		Version: manifestVersion, Recipe: r.Fingerprint(), Samples: source.Len(),
		Seed: j.Seed, Epochs: j.Epochs, Shuffle: j.Shuffle, ShuffleWindow: j.ShuffleWindow,
		Classes: description.Classes, FirstLabel: description.FirstLabel,
		Features: features, RecordBytes: recordBytes,
	}
	if j.Manifest.Source, err = j.fingerprint(ctx, source); err != nil {
		return nil, err
	}
	if err := j.countShards(); err != nil {
		return nil, err
	}
	if j.Manifest.Job, err = j.chooseName(ctx, r); err != nil {
		return nil, err
	}
	begun, err := j.checkOut(ctx)
	if begun && !j.Resume {
		err = fmt.Errorf("%s already holds files of this job: resume it, or choose another folder", j.Out)
	}
	return j, err
}

// name returns the job's name, given its recipe's fingerprint.
func (j *job) name(recipe string) string {
	m := &j.Manifest
	sum := sha256.Sum256(fmt.Appendln(nil, m.Version, m.Features, recipe, m.Source, m.Seed, m.Epochs, m.Shuffle, m.ShuffleWindow, j.Shards))
	return hex.EncodeToString(sum[:6])
}

var shardPattern = regexp.MustCompile(`^([0-9a-f]{12})-\d{5}-of-\d{5}\.tfrecord$`)

// chooseName returns the name of the folder's shards, if an equivalent recipe gave it to them,
// and else a new one.
func (j *job) chooseName(ctx context.Context, r *recipe.Recipe) (string, error) {
	out, err := openFolder(ctx, j.Out)
	if err != nil {
		return "", err
	}
	defer out.Close()
	files, err := out.names(ctx)
	if i := slices.IndexFunc(files, shardPattern.MatchString); i >= 0 {
		found := shardPattern.FindStringSubmatch(files[i])[1]
		for _, fingerprint := range r.Equivalents() {
			if j.name(fingerprint) == found {
				return found, nil
			}
		}
	}
	return j.name(r.ResumeFingerprint()), err
}

// readRecipe returns the text that [recipe.Load] would parse.
func readRecipe(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		if _, err := recipe.Load(name); err != nil {
			return nil, err
		}
		if text, err := recipe.Preset(name); err == nil {
			return text, nil
		}
		return recipe.Options{}.Import(name)
	}
	if info.Mode().IsRegular() { // a pipe can be read only once
		if text, err := (recipe.Options{}).Import(name); err == nil { // so that the workers need no base
			return text, nil
		}
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxRecipeBytes+1))
}

func (j *job) parseRecipe() (*recipe.Recipe, *augment.Pipeline, error) {
	r, err := recipe.Parse(j.Recipe, j.RecipeText)
	if err != nil {
		return nil, nil, err
	}
	r.Eval = r.Eval || j.Eval
	pipeline, err := r.Build()
	if err == nil && pipeline.Buckets() != nil {
		err = errors.New("a job's records have one shape, and the recipe's bucket step has several sizes: give it one, or use a loader")
	}
	if err == nil && binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		err = errors.New("shards are little-endian, and this machine is not")
	}
	return r, pipeline, err
}

// featuresOf returns the features of a pipeline's records, and the length of one.
func featuresOf(p *augment.Pipeline) (features map[string]feature, recordBytes int64, err error) {
	features = map[string]feature{}
	for _, spec := range p.Specs(1) {
		features[spec.Name] = feature{spec.DType.String(), spec.Shape[1:]}
		if spec.DType == raster.Text { // whose last axis is one text's bytes
			features[spec.Name] = feature{"string", spec.Shape[1 : len(spec.Shape)-1]}
		}
	}
	recordBytes = int64(tfrecord.RecordBytes(columnsOf(p)))
	if recordBytes > maxRecordBytes {
		err = fmt.Errorf("a record would take %d bytes, and TensorFlow reads up to %d", recordBytes, maxRecordBytes)
	}
	return features, recordBytes, err
}

// columnsOf returns a column for each array of a pipeline's batches.
func columnsOf(p *augment.Pipeline) (columns []tfrecord.Column) {
	for _, spec := range p.Specs(1) {
		c := tfrecord.Column{Key: spec.Name, Bytes: spec.DType.Size()}
		for _, n := range spec.Shape {
			c.Bytes *= n
		}
		if spec.DType == raster.Text {
			c.TextBytes = spec.Shape[len(spec.Shape)-1]
		}
		columns = append(columns, c)
	}
	return columns
}

func (j *job) openSource(ctx context.Context, r *recipe.Recipe) (*dataset.Set, error) {
	opts := j.Dataset
	opts.Targets, opts.MaxFileBytes, opts.IgnoreOrientation = &r.Targets, r.Decode.MaxFileBytes, r.Decode.IgnoreOrientation
	return opts.OpenContext(ctx, j.Sources...)
}

// loaderOptions deals the samples of all epochs to the shards in turn, each with all its
// views, so that shards differ by one sample at most.
func (j *job) loaderOptions(shard loader.Shard) loader.Options {
	return loader.Options{
		BatchSize: j.Views, Seed: j.Seed, Epochs: j.Epochs, Endless: true, Shard: shard,
		Shuffle: j.Shuffle, ShuffleWindow: j.ShuffleWindow, Workers: j.Threads,
	}
}

// copies returns the number of samples in all epochs.
func (j *job) copies() int64 { return int64(j.Manifest.Samples) * int64(j.Epochs) }

func (j *job) countShards() error {
	shards := int64(j.Shards)
	if shards == 0 {
		each := max(j.ShardBytes/(j.Manifest.RecordBytes*int64(j.Views)), 1)
		shards = (j.copies()-1)/each + 1
	}
	switch {
	case shards > maxShards:
		return fmt.Errorf("there would be %d shards, over the limit of %d", shards, maxShards)
	case shards > j.copies():
		return fmt.Errorf("%d shards are too many for %d samples in all epochs", shards, j.copies())
	}
	j.Shards = int(shards)
	return nil
}

// rows returns how many records a shard has if no sample is skipped.
func (j *job) rows(shard int) int64 {
	return ((j.copies()-int64(shard)-1)/int64(j.Shards) + 1) * int64(j.Views)
}

func (j *job) shardName(shard int) string {
	return fmt.Sprintf("%s-%05d-of-%05d.tfrecord", j.Manifest.Job, shard, j.Shards)
}
