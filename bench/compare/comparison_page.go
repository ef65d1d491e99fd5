package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// vectorTiers returns the tiers that are held to the peers: generic only if there is no other.
func vectorTiers(timed figures) []string {
	tiers := slices.Sorted(maps.Keys(timed))
	if len(tiers) == 1 {
		return tiers
	}
	return slices.DeleteFunc(tiers, func(tier string) bool { return tier == generic })
}

func (r rowResult) ratio(tier string) float64 {
	_, best := r.Peers.fastest()
	return best.over(r.Fixpix[tier])
}

func (c *comparison) markdown() string {
	var leading, feeding, portable, others, everybody table
	var caches string
	for _, r := range c.Rows {
		if h, ok := headline(r.Name); ok {
			r.addAgainstPeer(&leading)
			caches += r.cacheNote(h)
			if h.preset != "" || h.name == "decode" {
				r.addFeeding(&feeding)
			}
		} else {
			r.addAgainstPeer(&others)
		}
		if len(r.GoPeers) > 0 {
			r.addPortable(&portable)
		}
		if slower := r.slowerPeers(); slower != "" {
			everybody.line()
			everybody.set("row", code(r.Name))
			everybody.set("µs", slower)
		}
	}
	return c.conditions.markdown() +
		leading.under("### Main rows") + caches +
		feeding.under("### The cores that feed 10,000 images a second") +
		portable.under("### The portable path, beside other Go libraries") +
		others.under("### Other rows") +
		everybody.under("### The other peers")
}

func (r rowResult) addAgainstPeer(t *table) {
	peer, best := r.Peers.fastest()
	t.line()
	t.set("row", code(r.Name))
	t.set("fastest peer", peer)
	t.set("its µs:", best.String())
	for _, tier := range vectorTiers(r.Fixpix) {
		label := tierLabel(tier)
		t.set(label+" µs:", r.Fixpix[tier].String())
		t.set(label+" ratio:", verdict(r.ratio(tier)))
		t.set(label+" over floor:", times(r.Fixpix[tier].over(r.Floor)))
	}
	t.set("floor µs:", number(r.Floor.Micros))
	t.set("generic µs:", r.Fixpix[generic].String())
}

// cacheNote says what a row's cache costs, if it has one of files.
func (r rowResult) cacheNote(h row) string {
	if r.CacheOverFiles == 0 {
		return ""
	}
	return fmt.Sprintf("%s times later epochs from a cache, `--cache %s`, which takes %.2fx the files' size in memory. The peers decode the files, from memory.\n\n",
		code(r.Name), h.cache, r.CacheOverFiles)
}

func (r rowResult) addFeeding(t *table) {
	cores := func(f figure) string { return number(significant(f.Micros*10_000/1e6, 2)) }
	t.line()
	t.set("row", code(r.Name))
	t.set("DALI µs:", r.Peers[dali].String())
	for _, tier := range vectorTiers(r.Fixpix) {
		t.set(tierLabel(tier)+" ratio:", verdict(r.Peers[dali].over(r.Fixpix[tier])))
		t.set(tierLabel(tier)+" cores:", cores(r.Fixpix[tier]))
	}
	_, best := r.Peers.fastest()
	t.set("DALI's cores:", cores(r.Peers[dali]))
	t.set("fastest peer's cores:", cores(best))
}

func (r rowResult) addPortable(t *table) {
	peer, best := r.GoPeers.fastest()
	t.line()
	t.set("row", code(r.Name))
	t.set("fastest Go peer", peer)
	t.set("its µs:", best.String())
	t.set("generic µs:", r.Portable.String())
	t.set("ratio:", verdict(best.over(r.Portable)))
}

// slowerPeers lists those of a headline that no other table has.
func (r rowResult) slowerPeers() string {
	_, isHeadline := headline(r.Name)
	if !isHeadline && !strings.HasPrefix(r.Name, "decode_") {
		return ""
	}
	var list []string
	for _, league := range []figures{r.Peers, r.GoPeers} {
		fastest, _ := league.fastest()
		for _, name := range league.ranked() {
			if name != fastest && (name != dali || !isHeadline) {
				list = append(list, fmt.Sprint(name, " ", number(league[name].Micros)))
			}
		}
	}
	return strings.Join(list, "; ")
}
