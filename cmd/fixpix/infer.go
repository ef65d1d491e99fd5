package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// batchDelay is long, so that only the last batch of a folder is short.
const batchDelay = 200 * time.Millisecond

type inferFlags struct {
	infer.Options
	server    serverFlags
	source    job.Source
	importing recipe.Options
	ranking   ranking
	batch     int
	onError   job.OnError

	reading *recipe.Recipe // with the targets that are read from the source
}

func inferCommand() *cobra.Command {
	f := inferFlags{Options: infer.Options{InFlight: infer.DefaultInFlight, Delay: batchDelay}, ranking: ranking{top: 5}}
	cmd := &cobra.Command{
		Use:   "infer RECIPE SOURCE... --server URL --model NAME",
		Short: "Classify images through an inference server, and print JSON lines",
		Long: `Infer takes every image through a recipe, with its random steps off, and through a server's
model. It prints each image's highest scores as a line of JSON, in the source's order.

A --model that ends in .tflite is a file. It fills in or checks the recipe's output and
dequantises the scores, and its base name is the model's unless another is given.`,
		Example: `  fixpix infer imagenet-eval photos/ --server grpc://localhost:8001 --model resnet50
  fixpix infer r.yaml photos/ --server grpc://localhost:8500 --protocol tfserving --model m --labels names.txt`,
		Args: needs(2, "a recipe and at least one source"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.server.register(flags)
	flags.Var(option.Count(&f.ranking.top), "top", "print the `K` highest scores")
	flags.Var(option.Path(&f.ranking.labelFile), "labels", "name the model's classes as in `FILE`, one on each line")
	flags.StringVar(&f.ranking.output, "output", "", "the `NAME` of the output that holds the scores, if there are several")
	flags.StringToStringVar(&f.Inputs, "input", nil, "as `INPUT=ARRAY`, the array that feeds an input, if the model has several or the server lists none")
	flags.Var(option.Count(&f.batch), "batch", "at most `N` images in a batch (default the model's size, or 32)")
	flags.IntSliceVar(&f.Sizes, "batch-sizes", nil, "pad each batch to one of these `SIZES`, such as 1,8,32")
	flags.Var(option.Count(&f.InFlight), "in-flight", "keep `N` batches with the server")
	flags.Var(option.Count(&f.Workers), "workers", "decode on `N` cores (default all)")
	flags.Var(option.OneOf(&f.onError, job.Fail, job.Skip), "on-error", "what a bad image does, as `fail|skip`; a skipped one's line has an error")
	addFlags(flags, job.ImportTable(&f.importing))
	addFlags(flags, f.source.Table())
	showIndexing(cmd, &f.source)
	return cmd
}

func (f *inferFlags) run(cmd *cobra.Command, recipeName string, paths []string) error {
	if f.batch > 0 && len(f.Sizes) > 0 {
		return errors.New("--batch and --batch-sizes cannot go together")
	}
	if err := f.server.settle(); err != nil {
		return err
	}
	r, err := f.importing.Load(recipeName)
	if err != nil {
		return err
	}
	if _, err := r.Build(); err != nil && f.server.file == "" {
		return err
	}
	file, err := job.FitModel(r, f.server.file)
	if err != nil {
		return err
	}
	if f.ranking.output != "" {
		f.server.Outputs = []string{f.ranking.output}
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	model, err := f.server.dial(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := f.ranking.settle(model.Signature().Outputs, file); err != nil {
		return err
	}
	f.settleSizes(model.Signature().Inputs)
	declared, fed := namedTargets(&r.Targets), targetsOf(fedArrays(model.Signature().Inputs, f.Inputs), r.Branches)
	joints := r.Targets.Keypoints
	r, f.reading = forInference(*r, fed)
	if f.source.Dataset.PerBox { // these say what its boxes mean, and which are samples
		f.reading.Targets.Boxes, f.reading.Targets.Keypoints = r.Targets.Boxes, joints
	}
	batcher, err := infer.NewBatcher(r, model, f.Options)
	if err != nil {
		return err
	}
	defer batcher.Close(ctx)
	source, err := f.openSource(paths, declared, fed)
	if err != nil {
		return err
	}
	defer source.Close()
	return f.classifyAll(ctx, json.NewEncoder(cmd.OutOrStdout()), batcher, source)
}

// settleSizes lets --batch repeat a compiled size, and makes the queue just long enough to
// keep the server and the workers busy.
func (f *inferFlags) settleSizes(inputs []augment.Spec) {
	f.MaxSize = f.batch
	largest := cmp.Or(f.batch, infer.DefaultMaxSize)
	for _, in := range inputs {
		if len(in.Shape) == 4 && in.Shape[0] > 0 {
			if largest = in.Shape[0]; f.batch > 0 {
				f.MaxSize, f.Sizes = 0, []int{f.batch}
			}
		}
	}
	for _, size := range f.Sizes {
		largest = max(largest, size)
	}
	f.Queue = max(1, (f.InFlight+1)*largest+cmp.Or(f.Workers, runtime.GOMAXPROCS(0)))
}

// A verdict is a line of output.
type verdict struct {
	File  string        `json:"file"`
	Top   []guess       `json:"top,omitempty"`
	Crops []cropVerdict `json:"crops,omitzero"`
	Error string        `json:"error,omitempty"`

	fatal error
}

type cropVerdict struct {
	Transform augment.Transform `json:"transform"`
	Top       []guess           `json:"top"`
}

// classifyAll keeps a queue's worth of images under way, and prints them in order.
func (f *inferFlags) classifyAll(ctx context.Context, out *json.Encoder, batcher *infer.Batcher, source dataset.Source) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out.SetEscapeHTML(false)
	var pending []chan verdict
	outcome := loader.ErrAllSkipped
	for next := 0; next < source.Len() || len(pending) > 0; pending = pending[1:] {
		for ; next < source.Len() && len(pending) < f.Queue; next++ {
			i, done := next, make(chan verdict, 1)
			running.Go(func() { done <- f.classify(ctx, batcher, source, i) })
			pending = append(pending, done)
		}
		v := <-pending[0]
		if err := cmp.Or(ctx.Err(), v.fatal); err != nil {
			return err
		}
		if err := out.Encode(v); err != nil {
			return fmt.Errorf("%s: %w", v.File, err)
		}
		if v.Error == "" {
			outcome = nil
		}
	}
	return outcome
}

func (f *inferFlags) classify(ctx context.Context, batcher *infer.Batcher, source dataset.Source, i int) verdict {
	var rec dataset.Record
	rec.Reset()
	if err := source.Read(ctx, i, &rec); err != nil {
		return f.badImage(rec.Name, err)
	}
	sample, err := opener.New(f.reading).Open(&rec, nil)
	if err != nil {
		return f.badImage(rec.Name, err)
	}
	sample.Image = rec.Image // the batcher's decoders have their scratch already
	result, err := batcher.Do(ctx, infer.Request{Sample: sample, Encoded: rec.Encoded})
	if bad := new(augment.SampleError); errors.As(err, &bad) {
		return f.badImage(rec.Name, bad.Err)
	}
	if err != nil {
		return verdict{fatal: err}
	}
	if result.Crops == nil {
		top, err := f.ranking.rank(result)
		return verdict{File: rec.Name, Top: top, fatal: err}
	}
	v := verdict{File: rec.Name, Crops: []cropVerdict{}}
	for _, crop := range result.Crops {
		top, err := f.ranking.rank(&crop)
		v.Crops, v.fatal = append(v.Crops, cropVerdict{crop.Transform, top}), cmp.Or(v.fatal, err)
	}
	return v
}

func (f *inferFlags) badImage(name string, err error) verdict {
	if f.onError == job.Skip {
		return verdict{File: name, Error: setting.Command.Message(err)}
	}
	return verdict{fatal: fmt.Errorf("%s: %w", name, err)}
}
