//go:build linux

package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// soakPairs are the features that a soak must try together. Each run is also broken and resumed.
var soakPairs = []string{
	"branches bucket", "sticky balance", "sticky weights", "sticky epoch-length", "sticky window", "sticky bucket endless",
	"packed views mix", "remote parquet skip", "model mask",
	"bucket mix box-masks", "bucket balance hosts", "bucket window remote", "bucket holdout views", "bucket per-box",
	"crops mask", "crops per-box", "sliding-window box-masks mix", "tiles mask", "patches mask views",
	"per-box holdout packed", "per-box balance box-masks", "distortion box-masks branches",
	"where weights parquet", "shares window hosts", "epoch-length endless hosts", "sticky mix packed",
}

// soakRefused are those of them that are always refused.
var soakRefused = []string{"sticky balance", "sticky weights", "sticky epoch-length", "bucket per-box"}

// A tally counts the trials that had each pair, and the reasons why any was refused.
type tally struct{ worked, refused, reasons map[string]int }

func newTally() *tally { return &tally{map[string]int{}, map[string]int{}, map[string]int{}} }

// particulars are the paths and the numbers in an error.
var particulars = regexp.MustCompile(`\S*/\S*|\d+`)

func (y *tally) add(tr *trial, refusal error) {
	outcomes := y.worked
	if refusal != nil {
		outcomes = y.refused
		y.reasons[particulars.ReplaceAllString(refusal.Error(), "_")]++
	}
	for _, pair := range soakPairs {
		if tr.hasAll(strings.Fields(pair)) {
			outcomes[pair]++
		}
	}
}

// report logs the counts. Every pair must have come up if it had a turn.
func (y *tally) report(t *testing.T, rounds int) {
	t.Helper()
	var table strings.Builder
	for _, pair := range soakPairs {
		fmt.Fprintf(&table, "%6d %7d  %s\n", y.worked[pair], y.refused[pair], pair)
		if rounds >= len(soakPairs) && !t.Failed() {
			assert.Positive(t, y.worked[pair]+y.refused[pair], "%q never came up", pair)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(y.reasons)) {
		fmt.Fprintf(&table, "%14d  %s\n", y.reasons[reason], reason)
	}
	t.Logf("\nworked refused\n%s", &table)
}
