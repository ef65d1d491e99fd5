package main

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/cli/replay"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
)

type describe struct {
	replayFlags
	batch int
	size  raster.Size // of the stand-in; zero if not given
}

func describeCommand() *cobra.Command {
	d := describe{batch: loader.DefaultBatchSize}
	cmd := &cobra.Command{
		Use:   "describe RECIPE [SOURCE...]",
		Short: "Print a recipe's arrays and fused passes, and what it draws for a sample",
		Long: `Describe prints the arrays of a batch, the run-time arguments and the instruction set.
It then plans one sample, and prints the values drawn for it and the passes over its pixels.
The sample is the source's, as "fixpix run" takes it, or else a stand-in.`,
		Example: `  fixpix describe deit
  fixpix describe crop.yaml --size 1080,1920 --arg center=540,960
  fixpix describe train.yaml photos/ --index 1042 --seed 7 --epoch 3`,
		Args: needs(1, "a recipe"),
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(option.Count(&d.batch), "batch", "`N` rows in each batch")
	flags.Var(option.Func(d.setSize), "size", "the stand-in's `HEIGHT,WIDTH`, or one side (default the recipe's input.size, or 480,640)")
	flags.Var(option.Int(&d.key.Index), "index", "plan sample `I`, as in a batch's array of that name")
	flags.Var(option.Int(&d.key.View), "view", "plan view `N`, counting from 0")
	d.register(flags)
	showIndexing(cmd, &d.source)
	return cmd
}

func (d *describe) setSize(text string) error {
	height, width, both := strings.Cut(text, ",")
	if !both {
		width = height
	}
	var badHeight, badWidth error
	d.size.H, badHeight = strconv.Atoi(height)
	d.size.W, badWidth = strconv.Atoi(width)
	if badHeight != nil || badWidth != nil {
		return errors.New("it must be a height and a width, such as 480,640, or the side of a square")
	}
	return d.size.Validate()
}

func (d *describe) run(cmd *cobra.Command, recipeName string, paths []string) error {
	r, pipeline, err := d.load(recipeName)
	switch {
	case err != nil:
		return err
	case d.key.View >= pipeline.Views():
		return fmt.Errorf("--view %d is past the recipe's last view, %d", d.key.View, pipeline.Views()-1)
	case len(paths) > 0 && cmd.Flags().Changed("size"):
		return errors.New("--size is the stand-in's, and cannot go with a source")
	}
	if _, err := pipeline.NewPool(d.batch); err != nil { // refuses what run would, and takes no memory
		return err
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	d.printOutputs(w, pipeline)
	if len(paths) == 0 {
		return errors.Join(d.explainStandIn(w, r.Config, pipeline), w.Flush())
	}
	source, err := d.open(r, paths)
	if err != nil {
		return err
	}
	defer source.Close()
	fmt.Fprintf(w, "\nSource: %v\n", source.Describe())
	sample, err := replay.New(cmd.Context(), r, source, d.args).Get(d.key.Index)
	if err != nil {
		return err
	}
	return errors.Join(d.explain(w, pipeline, sample), w.Flush())
}

func (d *describe) printOutputs(w io.Writer, pipeline *augment.Pipeline) {
	fmt.Fprintln(w, "Arrays:")
	printSpecs(w, pipeline, d.batch)
	args := "none"
	if names := pipeline.ArgNames(); len(names) > 0 {
		args = strings.Join(names, ", ")
	}
	fmt.Fprintf(w, "\nViews of each sample: %d\nRun-time arguments: %s\nInstruction set: %s\n", pipeline.Views(), args, kernels.InstructionSet())
}

// printSpecs gives each array a row of a table. A text counts as one element, as in NumPy. An array whose
// shape follows the bucket has a row for each.
func printSpecs(w io.Writer, pipeline *augment.Pipeline, rows int) {
	var buckets [][]augment.Spec
	for _, p := range pipeline.InBuckets() {
		buckets = append(buckets, p.Specs(rows))
	}
	for i, spec := range buckets[0] {
		if last := len(spec.Shape) - 1; spec.DType == raster.Text {
			fmt.Fprintf(w, "  %s\t%v\t%v, each of up to %d bytes\n", spec.Name, spec.DType, spec.Shape[:last], spec.Shape[last])
		} else {
			fmt.Fprintf(w, "  %s\t%v\t%v\n", spec.Name, spec.DType, spec.Shape)
		}
		for _, other := range buckets[1:] {
			if !slices.Equal(other[i].Shape, spec.Shape) {
				fmt.Fprintf(w, "  \tor\t%v\n", other[i].Shape)
			}
		}
	}
}

// printTexts quotes a sample's text extras.
func printTexts(w io.Writer, sample augment.Sample) {
	for _, name := range slices.Sorted(maps.Keys(sample.Extras)) {
		switch texts := sample.Extras[name].(type) {
		case string, []string:
			fmt.Fprintf(w, "Its %s: %q\n", name, texts)
		}
	}
}

func (d *describe) explain(w io.Writer, pipeline *augment.Pipeline, sample augment.Sample) error {
	explanation, err := pipeline.Explain(sample, d.key)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nSample: %s, of size %v\nKey: --index %d --seed %d --epoch %d --view %d\n",
		sample.Name, replay.UprightSize(sample), d.key.Index, d.key.Seed, d.key.Epoch, d.key.View)
	printTexts(w, sample)
	if len(explanation.Draws) > 0 {
		fmt.Fprintln(w, "\nDraws:")
	}
	output := ""
	for _, draw := range explanation.Draws {
		if draw.Output != output {
			output = draw.Output
			fmt.Fprintf(w, " for %s:\n", output)
		}
		values := make([]string, len(draw.Values))
		for i, value := range draw.Values {
			values[i] = strconv.FormatFloat(value, 'f', -1, 64) // in full, so that it can be put in a recipe
		}
		fmt.Fprintf(w, "  %s\t%s\n", draw.Step, strings.TrimSuffix(draw.Name+" = "+strings.Join(values, ", "), " = "))
	}
	fmt.Fprintln(w, "\nPasses:")
	for i, pass := range explanation.Passes {
		fmt.Fprintf(w, "  %d. %s\n", i+1, pass)
	}
	return nil
}

func (d *describe) explainStandIn(w io.Writer, c augment.Config, pipeline *augment.Pipeline) error {
	argNames := pipeline.ArgNames()
	if i := slices.IndexFunc(argNames, func(name string) bool { return d.args[name] == nil }); i >= 0 {
		fmt.Fprintf(w, "\nTo see the passes, give a source, or each argument as in --arg %s=N,N\n", argNames[i])
		return nil
	}
	demanded, _ := c.Input.Size.Constant()
	given := cmp.Or(d.size, demanded)
	s, err := newStandIn(cmp.Or(given, usualSize), c.Targets, d.args)
	if err != nil {
		return err
	}
	err = d.explain(w, pipeline, s.sample)
	if err != nil && given == (raster.Size{}) && len(argNames) == 0 { // the size is our guess, and no fault of the recipe's
		fmt.Fprintf(w, "\nTo see the passes, give a source, or a --size that suits the recipe: %v\n", err)
		return nil
	}
	return err
}

// usualSize is that of a VGA frame.
var usualSize = raster.Size{H: 480, W: 640}

// A standIn is an image that has a size and no pixels, and a data set of two of them.
type standIn struct {
	size   raster.Size
	sample augment.Sample
}

// newStandIn returns one whose sample has every target, with no objects in it.
func newStandIn(size raster.Size, targets augment.Targets, args augment.Args) (s *standIn, err error) {
	s = &standIn{size: size}
	s.sample = augment.Sample{Name: "a stand-in", Image: s, Images: map[string]raster.Source{}, FlipPairs: [][2]int{}, Args: args, Partners: s}
	for _, target := range targets.Images {
		s.sample.Images[target.Name] = s
	}
	if targets.Mask != nil {
		channels := 1
		if len(targets.Mask.Colors) > 0 {
			channels = 3
		}
		s.sample.Mask, err = raster.New(size, channels, raster.Uint8)
	}
	return s, err
}

func (s *standIn) Info() (raster.Info, error) {
	return raster.Info{Size: s.size, Channels: 3, DType: raster.Uint8}, nil
}

func (*standIn) Read(*raster.Image, image.Point) error { return errors.New("a stand-in has no pixels") }
func (*standIn) Len() int                              { return 2 }
func (s *standIn) Partner(int) (augment.Sample, error) { return s.sample, nil }
