//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

// A feature is something that a trial may have.
type feature struct {
	name  string
	oneIn int    // how many trials have it by chance
	needs string // what a source must give for it
	flags string
}

var soakFeatures = []feature{
	// Of the recipe.
	{"bucket", 6, "", ""}, {"branches", 8, "", ""}, {"crops", 20, "arguments", ""}, {"sliding-window", 16, "", ""},
	{"tiles", 20, "", ""}, {"patches", 20, "", ""}, {"model", 16, "", ""}, {"mix", 4, "", ""}, {"distortion", 4, "", ""},
	{"views", 4, "", ""}, {"reduce", 4, "", ""}, {"mask", 4, "mask", ""}, {"boxes", 8, "boxes", ""}, {"box-masks", 8, "outlines", ""},
	{"eval", 12, "", "--eval"},
	// Of the source.
	{"parquet", 12, "parquet", ""}, {"remote", 4, "", ""}, {"skip", 2, "", "--on-error skip"}, {"per-box", 12, "boxes", "--per-box"},
	{"holdout", 5, "", "--holdout 0.3 --split train"}, {"where", 8, "columns", "--where fold!=1"},
	{"balance", 10, "label", "--balance"}, {"weights", 10, "columns", "--weight-column weight"}, {"shares", 10, "", "--mix 3,1"},
	// Of the loader.
	{"shuffle", 2, "", "--shuffle"}, {"window", 4, "", ""}, {"epoch-length", 10, "", ""}, {"hosts", 2, "", ""}, {"sticky", 8, "", "--sticky"},
	{"endless", 4, "", "--endless"}, {"drop", 5, "", "--drop"}, {"packed", 4, "", ""},
}

const soakEpochs = 3

// A trial is a recipe, a source and options, drawn from all the features.
type trial struct {
	*rand.Rand
	has  map[string]bool
	bare bool // it has only the features that were asked for, and sources that suit them

	recipe       string   // its path
	local, paths []string // the source on disk, and as it is to be read
	flags        []string
	hosts        int
	proxy        buckettest.Proxy // before the paths that are addresses
}

func among[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// drawTrial writes a trial that has some features, and unless it is bare others by chance.
func drawTrial(t *testing.T, files *mixer, features string, bare bool) *trial {
	t.Helper()
	tr := &trial{Rand: files.Rand, has: map[string]bool{}, bare: bare, hosts: 1}
	for name := range strings.FieldsSeq(features) {
		tr.has[name] = true
	}
	for _, f := range soakFeatures {
		if !bare && !tr.has[f.name] && tr.IntN(f.oneIn) == 0 {
			tr.has[f.name] = true
			tr.has[f.name] = tr.formats() != nil
		}
	}
	dir := t.TempDir()
	tr.drawSource(t, files, dir)
	tr.drawOptions()
	text := tr.drawRecipe(t)
	tr.recipe = dir + "/r.yaml"
	put(t, tr.recipe, text)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%d hosts on %v, with %v:\n%s", tr.hosts, tr.paths, tr.flags, text)
		}
	})
	return tr
}

func (tr *trial) hasAll(features []string) bool {
	return !slices.ContainsFunc(features, func(name string) bool { return !tr.has[name] })
}

// formats returns those that give what the trial's features need.
func (tr *trial) formats() (fit []storedAs) {
	for _, format := range soakFormats {
		gives := append(strings.Fields(format.gives), "", format.name)
		if tr.has["per-box"] {
			gives = append(gives, "arguments", "label")
		}
		if !slices.ContainsFunc(soakFeatures, func(f feature) bool { return tr.has[f.name] && !slices.Contains(gives, f.needs) }) {
			fit = append(fit, format)
		}
	}
	return fit
}

// drawSource writes one data set or two. Now and then one lacks what the trial needs.
func (tr *trial) drawSource(t *testing.T, files *mixer, dir string) {
	t.Helper()
	tr.proxy.To = buckettest.Files(os.DirFS(dir))
	roots := buckettest.Roots(buckettest.Serve(t, &tr.proxy))
	format := among(tr.Rand, tr.formats()...)
	for _, folder := range []string{"first", "second"} {
		if !tr.bare && !tr.has["parquet"] && tr.IntN(30) == 0 {
			format = among(tr.Rand, soakFormats...)
		}
		format.write(t, path.Join(dir, folder), files.specimens(t, tr.has["skip"]))
		root := dir
		if tr.has["remote"] {
			if root = among(tr.Rand, roots...); !strings.Contains(format.gives, "web") {
				root = among(tr.Rand, roots[:2]...)
			}
		}
		name := path.Join(folder, format.path)
		tr.local, tr.paths = append(tr.local, dir+"/"+name), append(tr.paths, root+"/"+name)
		if !tr.has["shares"] && (tr.bare || tr.IntN(5) > 0) {
			break
		}
		if !tr.bare && tr.IntN(2) == 0 {
			format = among(tr.Rand, tr.formats()...)
		}
	}
}

func (tr *trial) drawOptions() {
	add := func(words ...any) { tr.flags = append(tr.flags, strings.TrimSpace(fmt.Sprintln(words...))) }
	add("--epochs", soakEpochs, "--seed", tr.Int64(), "--batch", 1+tr.IntN(8))
	for _, f := range soakFeatures {
		if tr.has[f.name] && f.flags != "" {
			add(f.flags)
		}
	}
	if tr.has["window"] {
		add("--shuffle-window", 1+tr.IntN(20))
	}
	if tr.has["epoch-length"] {
		add("--epoch-length", 4+tr.IntN(50))
	}
	if tr.has["hosts"] || tr.has["sticky"] {
		tr.has["hosts"], tr.hosts = true, 2+tr.IntN(3)
	}
	if tr.has["packed"] {
		add("--cache packed")
	} else {
		add(tr.tuning())
	}
}

// tuning draws flags that may change no byte.
func (tr *trial) tuning() string {
	return fmt.Sprint("--cache ", among(tr.Rand, "none", "encoded", "packed", "decoded"), " --cache-size ", 1<<(14+tr.IntN(12)),
		" --workers ", 1+tr.IntN(4), " --prefetch ", 1+tr.IntN(4))
}

func (tr *trial) shard(host int) string { return fmt.Sprintf("--shard %d/%d", host, tr.hosts) }
