package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/cli/survey"
	"github.com/fixpix/fixpix/internal/format/modelconfig"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/recipe"
)

// maxListed is how many classes, and how many suspect samples, are listed without --all.
const maxListed = 30

type checkFlags struct {
	source    job.Source
	recipe    string
	importing recipe.Options
	workers   int
	all       bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [RECIPE] SOURCE...",
		Short: "Decode a whole data set, and list what is unreadable or suspect",
		Long: `Check decodes every sample, and prints the formats, the sizes and the count of each class.
It fails if "fixpix run" would refuse the source or a sample: with the recipe, or without one, with
a plain recipe of all the targets that it finds. Copies, tiny or thin images, misnamed files
and empty classes are listed as suspect, and do not make it fail.`,
		Example: `  fixpix check photos/
  fixpix check detect.yaml coco/ --split val --all`,
		Args: needs(1, "at least one source"),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.recipe, "recipe", "", "the `RECIPE`, if it is not the first argument")
	cmd.Flags().Var(option.Count(&f.workers), "workers", "read and decode `N` samples at once (default one for each core)")
	cmd.Flags().BoolVar(&f.all, "all", false, "list every class and suspect sample, however many")
	addFlags(cmd.Flags(), job.ImportTable(&f.importing))
	addFlags(cmd.Flags(), f.source.Table())
	showIndexing(cmd, &f.source)
	return cmd
}

var recipeKey = regexp.MustCompile(`\b(steps|base)["']?\s*:`)

// isRecipe tells a recipe from a source, which may be YAML or JSON too.
func isRecipe(name string) bool {
	const mostBytes = 1 << 20
	info, err := os.Stat(name)
	if err != nil {
		return slices.Contains(recipe.Presets(), name)
	}
	if info.IsDir() {
		_, err = modelconfig.OpenFolder(name)
		return err == nil
	}
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) || info.Size() > mostBytes {
		return false
	}
	text, _ := os.ReadFile(name) // if it cannot be read, opening it as a source says so
	_, err = recipe.Parse(name, text)
	return err == nil || recipeKey.Match(text)
}

// open returns the source, and the recipe if there is one. It refuses what "fixpix run" would before its first sample.
func (f *checkFlags) open(ctx context.Context, paths []string) (source *dataset.Set, r *recipe.Recipe, err error) {
	if f.recipe == "" && len(paths) > 1 && isRecipe(paths[0]) {
		f.recipe, paths = paths[0], paths[1:]
	}
	needs := augment.Needs{Targets: new(augment.Targets)}
	if f.recipe == "" {
		if source, err = f.source.Open(nil, paths); err == nil && slices.Contains(source.Describe().Targets, "mask") {
			needs.Targets.Mask = new(augment.MaskTarget)
		}
	} else if r, err = f.importing.Load(f.recipe); err == nil {
		var pipeline *augment.Pipeline
		if pipeline, err = r.Build(); err == nil {
			needs = pipeline.Needs(r.Targets)
			source, err = f.source.Open(r, paths)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if err := source.Check(ctx, needs); err != nil {
		return nil, nil, errors.Join(err, source.Close())
	}
	return source, r, nil
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	source, given, err := f.open(cmd.Context(), paths)
	if err != nil {
		return err
	}
	defer source.Close()
	fmt.Fprintln(cmd.OutOrStdout(), source.Describe())
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	bar := progress{to: cmd.ErrOrStderr()}
	bar.start(int64(source.Len()))
	r, err := survey.Scan(ctx, source, given, cmp.Or(f.workers, runtime.GOMAXPROCS(0)), func() { bar.add(1) })
	if bar.finish(); err != nil {
		return err
	}
	if err := f.print(cmd.OutOrStdout(), source.Len(), r); err != nil {
		return err
	}
	if len(r.Unreadable) > 0 {
		return fmt.Errorf("%d of %s cannot be read, the first being %v", len(r.Unreadable), counted(source.Len(), "sample", "samples"), r.Unreadable[0])
	}
	return nil
}

func (f *checkFlags) print(out io.Writer, samples int, r *survey.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "samples\t%s in %s: %d unreadable, %d suspect\n",
		humanize.Comma(int64(samples)), humanize.Bytes(uint64(r.Bytes)), len(r.Unreadable), len(r.Suspect))
	if len(r.Unreadable) < samples {
		var formats []string
		for _, name := range slices.Sorted(maps.Keys(r.Formats)) {
			formats = append(formats, fmt.Sprint(r.Formats[name], " ", name))
		}
		fmt.Fprintf(w, "formats\t%s; %d turned by EXIF\n", strings.Join(formats, ", "), r.Turned)
		fmt.Fprintf(w, "heights\t%d to %d, median %d\n", r.Heights.Min, r.Heights.Max, r.Heights.Median)
		fmt.Fprintf(w, "widths\t%d to %d, median %d\n", r.Widths.Min, r.Widths.Max, r.Widths.Median)
		fmt.Fprintf(w, "classes\t%d; %s without a label\n", len(r.Classes), counted(r.Unlabelled, "sample", "samples"))
	}
	if r.Masks+r.Boxes > 0 {
		fmt.Fprintf(w, "targets\t%s, %s\n", counted(r.Masks, "mask", "masks"), counted(r.Boxes, "box", "boxes"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Extras)) {
		if l := r.Extras[name]; l.Text {
			fmt.Fprintf(w, "%s\t%s of %d to %d bytes; %d empty\n", name, counted(l.Count, "text", "texts"), l.Shortest, l.Longest, l.Empty)
		} else if l.Shortest != l.Longest {
			fmt.Fprintf(w, "%s\t%s of %d to %d numbers\n", name, counted(l.Count, "list", "lists"), l.Shortest, l.Longest)
		}
	}
	var classes []string
	for _, c := range r.Classes {
		classes = append(classes, fmt.Sprintf("%d\t%d\t%d\t%s", c.Label, c.Samples, c.Boxes, c.Name))
	}
	list(w, "  label\tsamples\tboxes\tname", classes, f.all)
	list(w, "Unreadable:", r.Unreadable, true)
	list(w, "Suspect:", r.Suspect, f.all)
	return w.Flush()
}

func list[T any](w io.Writer, heading string, items []T, all bool) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s\n", heading)
	}
	for i, item := range items {
		if i == maxListed && !all {
			fmt.Fprintf(w, "  and %d more, which --all lists\n", len(items)-i)
			return
		}
		fmt.Fprintf(w, "  %v\n", item)
	}
}
