package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fixpix/fixpix/recipe"
)

// addCompletion has shells complete what the help calls a RECIPE, a DIR or `one|of|these`.
// All else completes to files.
func addCompletion(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if strings.HasPrefix(cmd.Use, cmd.Name()+" RECIPE") {
			cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
				if len(args) > 0 {
					return nil, cobra.ShellCompDirectiveDefault
				}
				return completeRecipe(cmd, args, prefix)
			}
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if complete := completerOf(f); complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // the flag exists, and has none yet
			}
		})
	}
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // it has just been added
	completion.Example = `  source <(fixpix completion bash)
  fixpix completion fish > ~/.config/fish/completions/fixpix.fish`
}

func completerOf(f *pflag.Flag) cobra.CompletionFunc {
	switch placeholder, _ := pflag.UnquoteUsage(f); {
	case placeholder == "RECIPE":
		return completeRecipe
	case placeholder == "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case wordsOf(f) != nil:
		return cobra.FixedCompletions(wordsOf(f), cobra.ShellCompDirectiveNoFileComp)
	}
	return nil
}

var alternatives = regexp.MustCompile(`\w+(\|\w+)+`)

// wordsOf returns the values that a flag's help lists, as a|b|c, if it does.
func wordsOf(f *pflag.Flag) []string {
	if words := alternatives.FindString(f.Usage); words != "" {
		return strings.Split(words, "|")
	}
	return nil
}

// completeRecipe offers presets, and the recipes in the current folder. A shell offers other
// paths only if none of those fits.
func completeRecipe(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names := recipe.Presets()
	for _, pattern := range []string{"*.yaml", "*.yml", "*.json"} {
		files, _ := filepath.Glob(pattern) // it is well formed
		names = append(names, files...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), cobra.ShellCompDirectiveDefault
}
