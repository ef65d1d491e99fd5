package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/cli/preview"
	"github.com/fixpix/fixpix/internal/cli/scenes"
	"github.com/fixpix/fixpix/internal/cli/sheet"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// demoRows is how many samples the demo's sheet shows.
const demoRows = 4

type demo struct {
	recipeName, out string
	seed            int64
	duration        time.Duration

	importing recipe.Options
	recipe    *recipe.Recipe
	source    *dataset.Set
}

func demoCommand() *cobra.Command {
	var d demo
	cmd := &cobra.Command{
		Use:   "demo [FOLDER]",
		Short: "Run a recipe on drawn images or on your photos, and show the result",
		Long: `Demo makes batches for a moment, prints their shapes and the speed, and writes a
contact sheet. It draws its own images, unless it is given a folder of photos.`,
		Example: `  fixpix demo
  fixpix demo photos/ --recipe imagenet-train --out sheet.png`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd.Context(), cmd.OutOrStdout(), args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&d.recipeName, "recipe", "keras", "the `RECIPE` to run: a preset, a file or a model")
	d.out = "fixpix-demo.png"
	flags.Var(option.Path(&d.out), "out", "write the contact sheet to `FILE`")
	flags.Var(option.Int(&d.seed), "seed", "the `N` that picks every random draw")
	flags.DurationVar(&d.duration, "time", time.Second, "measure the speed for this long")
	addFlags(flags, job.ImportTable(&d.importing))
	return cmd
}

func (d *demo) run(ctx context.Context, w io.Writer, folder []string) (err error) {
	if d.duration <= 0 {
		return fmt.Errorf("--time must be positive, not %v", d.duration)
	}
	if _, err := sheet.CheckPath(d.out); err != nil {
		return err
	}
	if d.recipe, err = d.importing.Load(d.recipeName); err != nil {
		return err
	}
	if _, err := d.recipe.Build(); err != nil { // before anything is drawn at its size
		return err
	}
	origin := "drawn JPEG files"
	if len(folder) == 0 {
		d.source, err = drawScenes(&d.recipe.Config)
	} else {
		origin = "from " + folder[0]
		d.source, err = openPhotos(d.recipe, folder)
	}
	if err != nil {
		return err
	}
	defer d.source.Close()
	ctx, stop := interruptible(ctx)
	defer stop()
	l, err := loader.New(d.recipe, d.source, loader.Options{Seed: d.seed, Shuffle: true, Endless: true})
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "The recipe %s turns %s (%s) into batches of:\n\n", d.recipeName, counted(d.source.Len(), "image", "images"), origin)
	printSpecs(table, l.Pipeline(), loader.DefaultBatchSize)
	if err := table.Flush(); err != nil {
		return err
	}
	if err := d.measure(ctx, l); err != nil {
		return err
	}
	fmt.Fprintf(w, "\nSpeed, decoding included: %s\n", speed(l.Stats()))
	file, _, err := preview.PNG(ctx, d.recipe, d.source, preview.Options{Title: "fixpix: the recipe " + d.recipeName, Count: demoRows, Seed: d.seed})
	if err != nil {
		return err
	}
	if err := sheet.Save(d.out, file); err != nil {
		return err
	}
	fmt.Fprintln(w, "Contact sheet:", d.out)
	return nil
}

// openPhotos opens a user's data. Photos without boxes will do to show a detector's recipe.
func openPhotos(r *recipe.Recipe, paths []string) (*dataset.Set, error) {
	var f job.Source
	set, err := f.Open(r, paths)
	if err != nil && r.Targets.Boxes != nil {
		f.Dataset.Fields = map[string]string{"boxes": ""}
		return f.Open(r, paths)
	}
	return set, err
}

// drawScenes returns the drawn images, with the size and the targets that a recipe declares.
func drawScenes(c *augment.Config) (*dataset.Set, error) {
	var records dataset.Slice
	for i, scene := range scenes.All() {
		if size, ok := c.Input.Size.Constant(); ok {
			scene.Height, scene.Width = size.H, size.W
		}
		file, err := scene.JPEG()
		if err != nil {
			return nil, err
		}
		rec := dataset.Record{Name: scene.Name + ".jpg", Encoded: file, Label: augment.Const(i), Extras: map[string]any{"caption": scene.Name}}
		if c.Targets.Mask != nil || c.Targets.Boxes != nil {
			if err := annotate(&rec, scene, c.Targets.Keypoints); err != nil {
				return nil, err
			}
		}
		records = append(records, rec)
	}
	return dataset.Concat(dataset.Labels{Classes: scenes.Classes}, records)
}

// annotate gives rec a scene's c.Targets. Joints past those that the scene has are not visible.
func annotate(rec *dataset.Record, scene scenes.Scene, joints *augment.KeypointTarget) error {
	a, err := scene.Annotate()
	if err != nil {
		return err
	}
	rec.BoxLabels, rec.BoxFormat = a.Labels, augment.XYXY
	for box := range slices.Chunk(a.Boxes, 4) {
		rec.Boxes = append(rec.Boxes, [4]float32(box))
	}
	if joints != nil {
		for drawn := range slices.Chunk(a.Keypoints, len(a.Keypoints)/len(a.Labels)) {
			points := make([][3]float32, joints.Count)
			for j := range min(len(points), len(drawn)/3) {
				points[j] = [3]float32(drawn[3*j:])
			}
			rec.Keypoints = append(rec.Keypoints, points...)
		}
	}
	size := raster.Size{H: scene.Height, W: scene.Width}
	for _, mask := range a.BoxMasks {
		pixels, err := raster.Wrap(mask, size, 1)
		if err != nil {
			return err
		}
		rec.BoxMasks = append(rec.BoxMasks, augment.BoxMask{Pixels: pixels})
	}
	rec.Mask, err = raster.Wrap(a.Mask, size, 1)
	return err
}

func (d *demo) measure(ctx context.Context, l *loader.Loader) error {
	for batch, err := range l.Batches(ctx) {
		if batch.Release(); err != nil || l.Stats().Elapsed >= d.duration {
			return err
		}
	}
	return nil
}
