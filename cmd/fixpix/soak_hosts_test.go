//go:build linux

package main

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// checkHosts holds the hosts' runs to each other, and to that of one host with other batches, which drops nothing.
func (tr *trial) checkHosts(t *testing.T, hosts []takenRun, alone takenRun) {
	t.Helper()
	checkShares(t, alone, tr.has["bucket"])
	due, owners := map[takenRow]int{}, map[int]int{}
	for _, row := range tr.comparable(alone) {
		due[row]++
	}
	for host, run := range hosts {
		require.Len(t, run.steps, len(hosts[0].steps), "host %d", host)
		for i, step := range run.steps {
			require.Equal(t, hosts[0].steps[i].shapes, step.shapes, "step %d of host %d", i, host)
		}
		for _, row := range tr.comparable(run) {
			require.Positive(t, due[row], "host %d has %+v, which is not due", host, row)
			due[row]--
			if owner, owned := owners[row.index]; owned && tr.has["sticky"] {
				require.Equal(t, owner, host, "sample %d moved", row.index)
			}
			owners[row.index] = host
		}
	}
	for row, missing := range due {
		require.True(t, missing == 0 || tr.has["drop"], "no host has %+v", row)
	}
}

// comparable returns the rows that have a sample, without what may depend on the number of hosts.
func (tr *trial) comparable(run takenRun) []takenRow {
	rows := samplesOf(run)
	for i := 0; tr.has["sticky"] && tr.has["mix"] && i < len(rows); i++ { // partners come from a host's share
		rows[i].sum, rows[i].valid = "", false
	}
	return rows
}

func samplesOf(run takenRun) (rows []takenRow) {
	for _, step := range run.steps {
		rows = append(rows, step.rows...)
	}
	return slices.DeleteFunc(rows, func(row takenRow) bool { return row.index < 0 })
}

// checkShares requires each epoch to have its length, and each sample as often as its weight says, rounded either way.
func checkShares(t *testing.T, run takenRun, buckets bool) {
	t.Helper()
	length, weights := cmp.Or(run.options.Loader.EpochLength, run.source.Samples), run.source.Weights
	slack := 0.9999
	if buckets && (weights != nil || length != run.source.Samples) {
		slack++ // a bucket's share is rounded too
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, run.source.Samples)
	}
	var total float64
	for _, weight := range weights {
		total += weight
	}
	for epoch := range soakEpochs {
		rows, counts := 0, make([]int, len(weights))
		for _, row := range samplesOf(run) {
			if row.epoch == epoch {
				rows++
				counts[row.index]++
			}
		}
		require.Equal(t, length*run.views, rows, "the rows of epoch %d", epoch)
		for i, n := range counts {
			require.True(t, n%run.views == 0 && (n == 0 || weights[i] > 0), "sample %d has %d rows in epoch %d", i, n, epoch)
			require.InDelta(t, float64(length)*weights[i]/total, n/run.views, slack, "sample %d in epoch %d", i, epoch)
		}
	}
}
