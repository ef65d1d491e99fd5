package main

import (
	"context"
	"errors"
	"log"
	"time"

	"github.com/fixpix/fixpix/internal/base/cpu"
)

const (
	generic = "generic"
	dali    = "DALI"
	pillow  = "Pillow"

	fewRounds = 3
)

func (s *session) runComparison(ctx context.Context) (*comparison, error) {
	var results []rowResult
	for _, r := range s.wantedRows() {
		start := time.Now()
		if !s.provide(r) {
			continue
		}
		result, err := s.timeRow(ctx, r)
		if err != nil {
			return nil, err
		}
		log.Printf("%s (%.1f s)", r.name, time.Since(start).Seconds())
		results = append(results, result)
	}
	switch {
	case len(s.wantedRows()) == 0:
		return nil, errors.New("--only matches no row: docs/performance.md has their names")
	case results == nil:
		return nil, errors.New("the files of those rows are made by Pillow, which comes with the peer torch")
	}
	return &comparison{s.about, results}, nil
}

func (s *session) timeRow(ctx context.Context, r row) (rowResult, error) {
	ref, err := r.reference(ctx, s.inputs)
	if err != nil {
		return rowResult{}, err
	}
	if r.set == largeSet {
		s.note("`%s` has %s.", r.name, ref.files)
	}
	entrants := s.peerEntrants(r.name, request{Row: r.nameForPeers(), Files: r.set}, ref.like)
	for _, tier := range cpu.Available() {
		entrants = append(entrants, s.ourEntrant(ctx, tier, r))
	}
	_, isHeadline := headline(r.name)
	if isHeadline {
		entrants = append(entrants, ref.traffic.floor(s.slice))
	}
	if isHeadline && s.hasGoPeers {
		entrants = append(entrants, s.goEntrants(ctx, r)...)
	}

	// Time is spent on the figures that go into a ratio, and most on the headlines'.
	err = s.race(ctx, r.name, entrants, func(e *entrant, round int) bool {
		switch {
		case round >= fewRounds && (!isHeadline || e.league == pureGo || e.league == portable):
			return false
		case e.league == ours:
			return !isAside(e.name)
		}
		return e.name != lesserPeer && (e.name == dali || e.contends(entrants))
	})
	result := rowResult{
		Name: r.name, Fixpix: figuresOf(entrants, ours), Peers: figuresOf(entrants, python), GoPeers: figuresOf(entrants, pureGo),
		CacheOverFiles: ref.cacheOverFiles,
	}
	_, result.Portable = figuresOf(entrants, portable).fastest()
	_, result.Floor = figuresOf(entrants, memory).fastest()
	return result, err
}

// isAside reports whether a tier is only listed, since the CPU has a better one.
func isAside(tier string) bool { return tier == generic && cpu.Active() != cpu.Generic }

func (s *session) ourEntrant(ctx context.Context, tier cpu.Tier, r row) *entrant {
	switch {
	case r.preset == "":
		return s.benchmarkEntrant(ctx, tier, r)
	case r.set != "" && r.set != photoSet:
		return s.commandEntrant(ctx, tier, r.preset, r.set, r.cache)
	case isAside(tier.String()):
		return s.commandEntrant(ctx, tier, r.preset, "few", r.cache)
	}
	return s.commandEntrant(ctx, tier, r.preset, photoSet, r.cache)
}
