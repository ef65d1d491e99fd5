package main

import (
	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/recipe"
)

func importCommand() *cobra.Command {
	var o recipe.Options
	cmd := &cobra.Command{
		Use:   "import MODEL",
		Short: "Print the recipe that stands for a published model's preprocessing",
		Long: `Import prints the recipe that gives a model the arrays that transformers would, to keep or to edit.
MODEL is its folder, or its preprocessor_config.json, processor_config.json or timm config.json.
Those also go wherever a recipe does. What no recipe can follow exactly is refused by name.
Of a recipe that has a base, it prints the equal one that needs none.`,
		Example: `  fixpix import clip-vit-base-patch32/
  fixpix import Qwen2.5-VL-7B-Instruct/ --backend pil --budget 1024 > qwen.yaml`,
		Args: cobra.MatchAll(needs(1, "a model's folder or config"), cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := o.Import(args[0])
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
	addFlags(cmd.Flags(), job.ImportTable(&o))
	return cmd
}
