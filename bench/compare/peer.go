package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
)

// A peer is a Python process that stays for the whole run. bench/peers/peer.py has the protocol.
type peer struct {
	versions map[string]string

	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	stderr   bytes.Buffer
}

type request struct {
	Row     string  `json:"row,omitempty"`
	Files   string  `json:"files,omitempty"`
	Make    string  `json:"make,omitempty"`
	Cell    *cell   `json:"cell,omitempty"`
	Encode  *cell   `json:"encode,omitempty"`
	Time    string  `json:"time,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

type answer struct {
	Versions map[string]string
	Outputs  map[string]picture
	Errors   map[string]string
	Micros   float64 `json:"us"`
}

func startPeer(ctx context.Context, python, script, inputs string) (p *peer, err error) {
	p = &peer{cmd: exec.CommandContext(ctx, python, "-B", script, inputs)}
	p.cmd.Stderr = &p.stderr
	p.cmd.Env = append(p.cmd.Environ(), "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "RAYON_NUM_THREADS=1")
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.answers = bufio.NewReader(stdout)
	hello, err := p.read()
	p.versions = hello.Versions
	maps.DeleteFunc(p.versions, func(_, version string) bool { return version == "" })
	return p, err
}

func (p *peer) ask(r request) (answer, error) {
	_ = json.NewEncoder(p.requests).Encode(r) // if the peer has stopped, read says why
	return p.read()
}

func (p *peer) read() (a answer, err error) {
	for {
		line, err := p.answers.ReadBytes('\n')
		if err != nil {
			p.close()
			lines := strings.Split(strings.TrimSpace(p.stderr.String()), "\n")
			return a, fmt.Errorf("%s has stopped: %s", p.cmd.Path, lines[len(lines)-1])
		}
		if line[0] == '{' { // libraries print things too
			err := json.Unmarshal(line, &a)
			return a, err
		}
	}
}

func (p *peer) close() {
	_ = p.cmd.Process.Kill() // it keeps nothing, and would take seconds to unload
	_ = p.cmd.Wait()
}

// peerEntrants returns the libraries that can do a row or a cell, and notes those whose output is not like ours.
func (s *session) peerEntrants(name string, r request, like func(picture) error) (all []*entrant) {
	for _, p := range slices.Clone(s.running) {
		a, err := p.ask(r)
		if err != nil {
			s.fault(err, "%s: stopped at `%s`, and missing from there on.", strings.Join(slices.Sorted(maps.Keys(p.versions)), ", "), name)
			s.running = slices.DeleteFunc(s.running, func(other *peer) bool { return other == p })
		}
		for library, text := range a.Errors {
			s.fault(errors.New(text), "%s failed at `%s`.", library, name)
		}
		for _, library := range slices.Sorted(maps.Keys(a.Outputs)) {
			if err := like(a.Outputs[library]); err != nil {
				s.fault(err, "%s's output for `%s` is not like ours.", library, name)
			}
			all = append(all, &entrant{league: python, name: library, turn: func() (float64, error) {
				a, err := p.ask(request{Time: library, Seconds: s.slice.Seconds()})
				if text, failed := a.Errors[library]; failed {
					err = errors.New(text)
				}
				return a.Micros, err
			}})
		}
	}
	return all
}
