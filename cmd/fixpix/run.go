package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

type runFlags struct {
	job.Options
	importing       recipe.Options
	out             string
	discard, resume bool
}

func runCommand() *cobra.Command {
	f := runFlags{Options: job.Defaults()}
	f.Loader.Epochs = 1
	cmd := &cobra.Command{
		Use:   "run RECIPE SOURCE... (--out DIR | --discard)",
		Short: "Make batches of a data set, and write them as .npz files",
		Long: `Run takes every sample through a recipe, and writes batch-000000.npz, batch-000001.npz, ...

RECIPE is a YAML or JSON file, a preset's name (see "fixpix presets"), or a model (see "fixpix import").
SOURCE is an image, a folder of images or of class folders, an .npz of one sample, a CSV or JSON Lines
list, Parquet, TFRecord or tar shards, a COCO, YOLO, VOC or LabelMe data set, a zip file, or a pattern for those.
It may be an address, such as s3://bucket/train-*.tar.`,
		Example: `  fixpix run imagenet-train photos/ --shuffle --epochs 3 --out batches/
  fixpix run train.yaml photos/ --shuffle --shard 0/4 --out host0/ --resume
  fixpix run train.yaml val/ --eval --classes classes.txt --out val-batches/
  fixpix run keras photos/ --cache encoded --epochs 10 --discard`,
		Args: needs(2, "a recipe and at least one source"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(option.Path(&f.out), "out", "write the batches into `DIR`")
	flags.BoolVar(&f.discard, "discard", false, "do all the work, write nothing, and report the speed")
	flags.BoolVar(&f.resume, "resume", false, "go on after the last batch that DIR holds")
	addFlags(flags, job.ImportTable(&f.importing))
	addFlags(flags, f.Table())
	showIndexing(cmd, &f.Source)
	return cmd
}

// settle checks the flags against each other, and fills in what they imply.
func (f *runFlags) settle(cmd *cobra.Command) error {
	switch {
	case f.out == "" && !f.discard:
		return errors.New("run needs --out DIR to write the batches, or --discard to only time them")
	case f.out != "" && f.discard:
		return errors.New("--out and --discard cannot go together")
	case f.resume && f.discard:
		return errors.New("--resume needs --out DIR, the folder to go on in")
	}
	switch {
	case cmd.Flags().Changed("epochs"):
	case f.Loader.Endless:
		f.Loader.Epochs = 0
	default:
		f.Loader.Epochs = max(f.Loader.StartEpoch, 0) + 1
	}
	return nil
}

func (f *runFlags) run(cmd *cobra.Command, recipeName string, paths []string) error {
	if err := f.settle(cmd); err != nil {
		return err
	}
	r, err := f.importing.Load(recipeName)
	if err != nil {
		return err
	}
	bar := &progress{to: cmd.ErrOrStderr()}
	l, source, err := f.Open(r, paths, func(err *augment.SampleError) { bar.println("fixpix: skipped", setting.Command.Message(err)) })
	if err != nil {
		return err
	}
	defer source.Close()
	if bar.onTerminal() {
		bar.println(source.Describe())
	} else { // after the report, whose first line scripts read
		defer fmt.Fprintln(cmd.OutOrStdout(), source.Describe())
	}
	var out *batchFolder
	if !f.discard {
		if err := checkOutsideClasses(f.out, paths, source.Describe().Classes); err != nil {
			return err
		}
		o := f.Loader
		if out, err = openBatchFolder(f.out, l, layout{o.BatchSize, o.Shard.Index, o.Shard.Count, o.Drop, o.Endless}, f.resume); err != nil {
			return err
		}
	}
	if l.Remaining() == 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "nothing to do: the run in %s is complete\n", f.out)
		return nil
	}
	if err := f.drain(cmd, l, out, bar); err != nil {
		return err
	}
	report(cmd.OutOrStdout(), l.Stats(), f.out)
	return nil
}

// drain takes every batch, and writes it if there is a folder.
func (f *runFlags) drain(cmd *cobra.Command, l *loader.Loader, out *batchFolder, bar *progress) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	bar.start(l.Remaining() * int64(f.Loader.BatchSize))
	defer bar.finish()
	for batch, err := range l.Batches(ctx) {
		if err == nil && out != nil {
			err = out.write(batch)
		}
		if err != nil {
			return err
		}
		bar.add(batch.Len())
		batch.Release()
	}
	return nil
}

func report(w io.Writer, s loader.Stats, folder string) {
	fmt.Fprintf(w, "%s in %s", counted(s.Samples, "image", "images"), counted(s.Batches, "batch", "batches"))
	if s.Skipped > 0 {
		fmt.Fprintf(w, " (%s skipped)", humanize.Comma(s.Skipped))
	}
	if folder != "" {
		fmt.Fprintf(w, ", written to %s", folder)
	}
	fmt.Fprintf(w, ", in %.3f s: %s\n%v\n", s.Elapsed.Seconds(), speed(s), job.Summary(s, setting.Command))
	if s.BoxesLost > 0 {
		fmt.Fprintf(w, "%s did not fit: raise the recipe's targets.boxes.max to keep them all\n", counted(s.BoxesLost, "box", "boxes"))
	}
	if s.CacheBytes > 0 {
		fmt.Fprintln(w, "the cache holds", humanize.IBytes(uint64(s.CacheBytes)))
	}
}

// speed words a loader's rate, and what it ran on. The number has no commas, for scripts' sake.
func speed(s loader.Stats) string {
	return fmt.Sprintf("%.0f images/s (%s, %s)", float64(s.Samples)/max(s.Elapsed, 1).Seconds(),
		counted(s.Workers, "worker", "workers"), kernels.InstructionSet())
}
