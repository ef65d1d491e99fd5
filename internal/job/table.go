package job

import (
	"slices"
	"strings"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// Table returns the flags and keywords that set o, in the order of the help. A new one also needs
// its type in python/src/fixpix/_options.py.
func (o *Options) Table() []option.Option {
	l := &o.Loader
	basics := []option.Option{
		{Flag: "batch", Value: option.Count(&l.BatchSize), Usage: "`N` rows in each batch"},
		{Flag: "seed", Value: option.Int(&l.Seed), Usage: "the `N` that picks every random draw"},
		{Flag: "epochs", Value: option.Count(&l.Epochs), Usage: "go over the data `N` times"},
		{Flag: "start-epoch", Value: option.Int(&l.StartEpoch), Usage: "start at epoch `N`, counting from 0, to go on with another recipe"},
	}
	loading := []option.Option{
		{Flag: "shuffle", Value: option.Switch(&l.Shuffle), Usage: "give each epoch an order of its own"},
		{Flag: "shuffle-window", Value: option.Count(&l.ShuffleWindow), Usage: "shuffle whole files, then `N` samples at a time, to spare seeks"},
		{Flag: "shard", Value: option.Share(&l.Shard.Index, &l.Shard.Count), Usage: "take the share of host `I/N`, counting from 0"},
		{Flag: "sticky", Value: option.Switch(&l.Sticky), Usage: "keep the same share in every epoch, so that the cache need hold only that"},
		{Flag: "drop", Value: option.Switch(&l.Drop), Usage: "drop a last step that is not full, in place of padding it"},
		{Flag: "endless", Value: option.Switch(&l.Endless), Usage: "fill batches across epochs; without --epochs, never stop"},
		{Flag: "on-error", Value: option.OneOf(&o.OnError, Fail, Skip), Usage: "what a bad sample does, as `fail|skip`; a skipped one's row is not valid"},
		{Flag: "cache", Value: option.OneOf(&l.Cache, loader.CacheNone, loader.CacheEncoded, loader.CachePacked, loader.CacheDecoded), Usage: "keep `none|encoded|packed|decoded` samples in memory"},
		{Flag: "cache-size", Value: option.Size(&l.CacheBytes, loader.DefaultCacheBytes), Usage: "the cache's budget, as a `SIZE`; the default shrinks where memory is short"},
		{Flag: "workers", Value: option.Count(&l.Workers), Usage: "decode and augment on `N` cores (default all)"},
		{Flag: "prefetch", Value: option.Count(&l.Prefetch), Usage: "make `N` batches ahead (default 2, or 8 samples a worker)"},
		{Flag: "reads", Value: option.Count(&l.Reads), Usage: "keep up to `N` reads in flight on slow storage (default 256 a worker, up to 1024)"},
	}
	c := &o.Source.Dataset.Choice
	weighing := []option.Option{
		{Flag: "balance", Value: option.Switch(&c.Balance), Usage: "draw every class equally often"},
		{Flag: "weight-column", Value: option.String(&c.WeightColumn), Usage: "draw each sample as often as its cell in the column `NAME` says"},
		{Flag: "weights", Value: option.NumberFile(&c.Weights), Usage: "or as often as `FILE` says, which has a number for each sample"},
		{Flag: "mix", Value: option.Numbers(&c.Mix), Usage: "give the sources these shares of an epoch, as `N,N...`"},
		{Flag: "epoch-length", Value: option.Count(&l.EpochLength), Usage: "draw `N` samples an epoch, on all hosts together (default as many as there are)"},
	}
	return slices.Concat(basics, o.Recipe.Table(), loading, o.Source.Table(), weighing)
}

// Table returns the flags and keywords that set o.
func (o *Recipe) Table() []option.Option {
	return []option.Option{
		{Flag: "eval", Value: option.Switch(&o.Eval), Usage: "turn random steps off, or make them central"},
		{Flag: "model", Value: option.Path(&o.Model), Usage: "fill in or check the recipe's output from a .tflite `FILE`"},
	}
}

// ImportTable returns the flags and keywords that say how a recipe or a model is read.
func ImportTable(o *recipe.Options) []option.Option {
	return []option.Option{
		{Flag: "backend", Value: option.OneOrNone(&o.Backend, "torchvision", "pil"), Usage: "give a model the bits of transformers' `torchvision|pil` back end (default as transformers picks)"},
		{Flag: "budget", Value: option.Counts(&o.Budget), Usage: "pad patches or tiles to `N`, or to one of N,N...; or whole images to HEIGHT,WIDTH"},
	}
}

// Table returns the flags and keywords that set o.
func (o *Source) Table() []option.Option {
	d := &o.Dataset
	return []option.Option{
		{Flag: "classes", Value: option.Path(&o.ClassFile), Usage: "number the classes as in `FILE`, which has one name on each line"},
		{Flag: "label-offset", Value: option.Int(&d.Offset), Usage: "add `N` to every label; -1 for labels that start at 1"},
		{Flag: "num-classes", Value: option.Count(&d.NumClasses), Usage: "refuse a label of `N` or more"},
		{Flag: "split", Value: option.String(&d.Split), Usage: "take the part `NAME` of a data set that has several (default train)"},
		{Flag: "where", Value: option.Each(&d.Where, dataset.ParseCondition), Usage: "take the rows that meet a `CONDITION`, such as fold=0,1 or fold!=2"},
		{Flag: "holdout", Value: option.Fraction(&d.Holdout), Usage: "set this `SHARE` of each class aside as the split val, whatever the seed"},
		{Flag: "per-box", Value: option.Switch(&d.PerBox), Usage: "make a sample of each box, with its class as the label and the run-time argument box"},
		{Flag: "indexes", Value: option.NumberFile(&d.Indexes), Usage: "take the samples whose indexes `FILE` lists, in that order"},
		{Flag: "format", Value: option.String(&d.Format), Usage: "read the files as `FORMAT`, and pass over what that leaves unexplained: " + strings.Join(dataset.Formats(), "|")},
		{Flag: "encoding", Value: option.String(&d.Encoding), Usage: "read text files in the encoding `NAME`, such as gbk or windows-1252 (default UTF-8)"},
		{Flag: "field", Value: option.Roles(&d.Fields), Usage: "as `ROLE=NAME`, the column, feature or extension that holds the image, label, mask, boxes, split or an extra"},
		{Flag: "images", Value: option.String(&d.Images), Usage: "find the images that a list or annotations name in `DIR`"},
		{Flag: "masks", Value: option.String(&d.Masks), Usage: "find each image's mask by its name in `DIR`"},
		{Flag: "allow-outside", Value: option.Switch(&d.AllowOutside), Usage: "let a list or annotations name files outside the data set's folder"},
		{Flag: "disk-cache-size", Value: option.Size(&d.CacheBytes, dataset.DefaultCacheBytes), Usage: "the budget for copies of gzip shards and others that cannot seek, as a `SIZE`"},
	}
}
