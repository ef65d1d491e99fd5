package main

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// replayFlags are the flags of the commands that look at single samples.
type replayFlags struct {
	key       rng.Key
	eval      bool
	args      augment.Args
	source    job.Source
	importing recipe.Options
}

func (f *replayFlags) register(flags *pflag.FlagSet) {
	f.args = augment.Args{}
	flags.Var(option.Int(&f.key.Seed), "seed", "the `N` that picks every random draw")
	flags.Var(option.Int(&f.key.Epoch), "epoch", "draw as in epoch `N`, counting from 0")
	flags.BoolVar(&f.eval, "eval", false, "turn random steps off, or make them central")
	flags.Var(option.Func(f.addArg), "arg", "give every sample a run-time argument, as `NAME=N,N...`")
	addFlags(flags, job.ImportTable(&f.importing))
	addFlags(flags, f.source.Table())
}

func (f *replayFlags) addArg(text string) error {
	name, list, _ := strings.Cut(text, "=")
	f.args[name] = nil
	for field := range strings.SplitSeq(list, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return errors.New("it must be a name and its numbers, such as center=240,320")
		}
		f.args[name] = append(f.args[name], number)
	}
	return nil
}

// load returns a recipe and its pipeline, once the flags have been checked against them.
func (f *replayFlags) load(name string) (*recipe.Recipe, *augment.Pipeline, error) {
	if err := f.key.Validate(); err != nil {
		return nil, nil, err
	}
	r, err := f.importing.Load(name)
	if err != nil {
		return nil, nil, err
	}
	r.Eval = r.Eval || f.eval
	pipeline, err := r.Build()
	if err != nil {
		return nil, nil, err
	}
	unused := maps.Clone(f.args)
	for _, used := range pipeline.ArgNames() {
		delete(unused, used)
	}
	for arg := range unused {
		return nil, nil, fmt.Errorf("--arg: %s has no run-time argument %q, only %q", name, arg, pipeline.ArgNames())
	}
	return r, pipeline, nil
}

// open returns the samples at some paths, among which the key's must be.
func (f *replayFlags) open(r *recipe.Recipe, paths []string) (*dataset.Set, error) {
	set, err := f.source.Open(r, paths)
	if err != nil {
		return nil, err
	}
	if f.key.Index >= set.Len() {
		return nil, errors.Join(fmt.Errorf("--index %d is past the source's last sample, %d", f.key.Index, set.Len()-1), set.Close())
	}
	return set, nil
}
