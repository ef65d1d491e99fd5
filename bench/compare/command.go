package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/bench/internal/workload"
	"github.com/fixpix/fixpix/internal/base/cpu"
)

// A lap is what one `fixpix run` reports.
type lap struct{ images, seconds float64 }

var reportPattern = regexp.MustCompile(`(?m)^([\d,]+) images? in .*, in ([\d.]+) s: (\d+) images/s`)

func parseReport(text string) (lap, error) {
	match := reportPattern.FindStringSubmatch(text)
	if match == nil {
		return lap{}, fmt.Errorf("fixpix run reported no speed: %q", text)
	}
	images, err1 := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
	seconds, err2 := strconv.ParseFloat(match[2], 64)
	rate, err3 := strconv.ParseFloat(match[3], 64)
	if rate > 1000*seconds { // it has the more digits
		seconds = images / rate
	}
	return lap{images, seconds}, errors.Join(err1, err2, err3)
}

// laterEpochs returns a turn that times the epochs after the first, as the difference between
// a long run and a run of one. They are made to last at least as long as that one, whose
// noise would otherwise swamp them, and for so many seconds.
func laterEpochs(seconds float64, run func(epochs int) (lap, error)) func() (float64, error) {
	later := 0
	return func() (float64, error) {
		first, err := run(1)
		if err != nil {
			return 0, err
		}
		least, settled := max(seconds, first.seconds), later > 0
		for later = max(later, 2); ; settled = false {
			long, err := run(1 + later)
			if err != nil {
				return 0, err
			}
			extra := long.seconds - first.seconds
			if extra >= least || settled && extra >= least/2 {
				return extra / (long.images - first.images) * 1e6, nil
			}
			later = int(float64(later)*1.5*least/max(extra, least/8)) + 1
		}
	}
}

// commandEntrant times a preset from outside, so that the loader's work counts.
func (s *session) commandEntrant(ctx context.Context, tier cpu.Tier, preset, folder, cache string) *entrant {
	return &entrant{league: ours, name: tier.String(), turn: laterEpochs(5*s.slice.Seconds(), func(epochs int) (lap, error) {
		args := []string{
			"run", preset, folder, "--discard", "--workers", "1", "--endless", "--cache", cache, "--field", "boxes=", // photos have none
			"--batch", strconv.Itoa(workload.BatchSize), "--epochs", strconv.Itoa(epochs),
		}
		text, err := output(ctx, s.inputs.dir, []string{"GOMAXPROCS=1", "FIXPIX_CPU=" + tier.String()}, s.path("fixpix"), args...)
		if err != nil {
			return lap{}, err
		}
		return parseReport(text)
	})}
}
