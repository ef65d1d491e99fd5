package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const recordVersion = 1

// A record is a file of bench/results: the last comparison and the last sweep on one CPU.
type record struct {
	Version    int         `json:"version"`
	CPU        string      `json:"cpu"`
	Comparison *comparison `json:"comparison,omitempty"`
	Sweep      *sweep      `json:"sweep,omitempty"`
}

// conditions are those of one run.
type conditions struct {
	Date     string            `json:"date,omitempty"`
	Inputs   string            `json:"inputs"`
	Method   string            `json:"method"`
	Versions map[string]string `json:"versions"`
	Notes    []string          `json:"notes,omitempty"`
}

type comparison struct {
	conditions
	Rows []rowResult `json:"rows"`
}

type rowResult struct {
	Name     string  `json:"name"`
	Fixpix   figures `json:"fixpix"`
	Peers    figures `json:"peers,omitempty"`
	GoPeers  figures `json:"go_peers,omitempty"`
	Portable figure  `json:"portable,omitzero"` // the generic tier, on the Go peers' inputs
	Floor    figure  `json:"floor,omitzero"`

	CacheOverFiles float64 `json:"cache_over_files,omitempty"` // the memory that the row's cache takes, over the files' size
}

type sweep struct {
	conditions
	Families []familyResult `json:"families"`
	Cliffs   []cliff        `json:"cliffs,omitempty"`
	Growth   []growth       `json:"growth,omitempty"`
	Tiny     []tinyResult   `json:"tiny,omitempty"`
}

// A familyResult has ratios to the fastest peer, which are 0 if no cell had one.
type familyResult struct {
	Name     string  `json:"name"`
	Tier     string  `json:"tier"`
	Cells    int     `json:"cells"`
	Peerless int     `json:"peerless,omitempty"`
	Worst    float64 `json:"worst"`
	Median   float64 `json:"median"`
}

// A cliff is a cell that loses to a peer, or runs as scalar code.
type cliff struct {
	Name        string  `json:"name"`
	Tier        string  `json:"tier"`
	Micros      float64 `json:"us"`
	Peer        string  `json:"peer,omitempty"`
	Ratio       float64 `json:"ratio,omitempty"`
	OverGeneric float64 `json:"over_generic,omitempty"`
	Scalar      bool    `json:"scalar,omitempty"`
}

// growth is how many times as long ten times the pixels take.
type growth struct {
	Name  string  `json:"name"`
	Tier  string  `json:"tier"`
	Times float64 `json:"times"`
}

// A tinyResult is the time of a CIFAR sample through the loader, and of as many pixels of a large image.
type tinyResult struct {
	Tier   string  `json:"tier"`
	Sample float64 `json:"sample_us"`
	Pixels float64 `json:"pixels_us"`
}

func (r record) fileName() string {
	return strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(r.CPU), -1), "-") + ".json"
}

func parseRecord(data []byte) (r record, err error) {
	switch err := json.Unmarshal(data, &r); {
	case err != nil:
		return r, err
	case r.Version != recordVersion:
		return r, fmt.Errorf("its version is %d, not %d", r.Version, recordVersion)
	case r.CPU == "":
		return r, errors.New("it names no CPU")
	}
	return r, nil
}

// encode puts each item of a list on one line, so that the file is short and its changes can be read.
func (r record) encode() ([]byte, error) {
	text, err := json.MarshalIndent(r, "", "\t")
	text = regexp.MustCompile(`\n\t{4,}|\n\t{3}(\})`).ReplaceAll(text, []byte(" $1"))
	return append(text, '\n'), err
}
