package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/cli/preview"
	"github.com/fixpix/fixpix/internal/cli/sheet"
	"github.com/fixpix/fixpix/internal/job/option"
)

type previewFlags struct {
	replayFlags
	out   string
	count int
}

func previewCommand() *cobra.Command {
	p := previewFlags{count: preview.DefaultCount}
	cmd := &cobra.Command{
		Use:   "preview RECIPE SOURCE...",
		Short: "Write a contact sheet of a recipe's results, with masks, boxes and keypoints drawn on",
		Long: `Preview shows some samples as they are stored, each followed by what the recipe makes
of it in successive epochs. The draws are those of "fixpix run" with the same seed.`,
		Example: `  fixpix preview deit photos/
  fixpix preview yolo-letterbox coco/ --count 12 --out boxes.png
  fixpix preview train.yaml photos/ --index 1042 --count 1 --seed 7 --epoch 3`,
		Args: needs(2, "a recipe and at least one source"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.run(cmd, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	p.out = "fixpix-preview.png"
	flags.Var(option.Path(&p.out), "out", "write the contact sheet to `FILE`")
	flags.Var(option.Count(&p.count), "count", fmt.Sprintf("show `N` samples, up to %d", preview.MaxCount))
	flags.Var(option.Int(&p.key.Index), "index", "show the samples from `I` on (default some from all over the source)")
	p.register(flags)
	showIndexing(cmd, &p.source)
	return cmd
}

func (p *previewFlags) run(cmd *cobra.Command, recipeName string, paths []string) error {
	if _, err := sheet.CheckPath(p.out); err != nil {
		return err
	}
	r, _, err := p.load(recipeName)
	if err != nil {
		return err
	}
	source, err := p.open(r, paths)
	if err != nil {
		return err
	}
	defer source.Close()

	opts := preview.Options{Count: p.count, Seed: p.key.Seed, Epoch: p.key.Epoch, Args: p.args}
	if cmd.Flags().Changed("index") {
		opts.Index = augment.Const(p.key.Index)
	}
	opts.Title = fmt.Sprintf("%s, seed %d", filepath.Base(recipeName), p.key.Seed)
	if r.Eval {
		opts.Title = filepath.Base(recipeName) + ", in evaluation"
	}
	file, shown, err := preview.PNG(cmd.Context(), r, source, opts)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	if err := sheet.Save(p.out, file); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%d of %s, shown in %s\n", shown, counted(source.Len(), "sample", "samples"), p.out)
	return ctx.Err()
}
