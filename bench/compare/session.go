package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fixpix/fixpix/internal/base/cpu"
)

// A session is one run: its inputs, its programs, and what it must tell the page's reader.
type session struct {
	options
	root, scratch string
	inputs        *inputs
	running       []*peer
	hasGoPeers    bool
	about         conditions
	faults        int
}

func (s *session) open(ctx context.Context, folder string) (err error) {
	if err := cpu.Err(); err != nil {
		return err
	}
	if s.scratch, err = os.MkdirTemp("", "fixpix-compare-"); err != nil {
		return err
	}
	if s.inputs, err = stage(folder, s.path("inputs"), s.photos); err != nil {
		return err
	}
	if s.large != "" && !s.sweep {
		if err := s.inputs.stageLarge(s.large); err != nil {
			return err
		}
	}
	s.about = conditions{
		Date:     time.Now().UTC().Format(time.DateOnly),
		Inputs:   s.inputs.String(),
		Method:   fmt.Sprintf("the median of its turns, of which there were at most %d", s.rounds),
		Versions: map[string]string{"Go": strings.TrimPrefix(runtime.Version(), "go")},
	}
	if _, err := output(ctx, s.root, nil, "go", "build", "-o", s.path("fixpix"), "./cmd/fixpix"); err != nil {
		return err
	}
	if !s.sweep {
		if _, err := output(ctx, s.root, nil, "go", "test", "-c", "-o", s.path("bench.test"), "./bench"); err != nil {
			return err
		}
		s.enlist(goPeers, "The Go peers", func() error { return s.buildGoPeers(ctx) })
	}
	if s.install {
		s.installPeers(ctx)
	}
	if err := pinToOneCore(ctx); err != nil {
		log.Print(err)
		s.note("The run was held to one thread, but not pinned to a core.")
	}
	for _, env := range environments {
		if !s.sweep || env.sweeps {
			s.enlist(env.name, env.libraries, func() error { return s.start(ctx, env) })
		}
	}
	return ctx.Err()
}

// enlist readies a peer, or else says that the run goes on without it.
func (s *session) enlist(name, libraries string, ready func() error) {
	if !slices.Contains(s.peers, name) {
		s.note("%s: left out of this run.", libraries)
	} else if err := ready(); err != nil {
		s.fault(err, "%s: missing from this run.", libraries)
	}
}

func (s *session) start(ctx context.Context, env environment) error {
	p, err := startPeer(ctx, s.python(env), filepath.Join(s.root, "bench", "peers", env.script), s.inputs.dir)
	if err != nil {
		return fmt.Errorf("%w: try --install, or --python %s=PATH", err, env.name)
	}
	s.running = append(s.running, p)
	maps.Copy(s.about.Versions, p.versions)
	return nil
}

func (s *session) close() {
	for _, p := range s.running {
		p.close()
	}
	os.RemoveAll(s.scratch)
}

func (s *session) path(name string) string { return filepath.Join(s.scratch, name) }

func (s *session) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.about.Notes, text) {
		s.about.Notes = append(s.about.Notes, text)
	}
}

// fault notes a peer's failure. The cause may hold the user's paths, so it stays off the page.
func (s *session) fault(cause error, format string, args ...any) {
	s.faults++
	s.note(format, args...)
	log.Printf("%s (%v)", fmt.Sprintf(format, args...), cause)
}

// output runs a program to its end, with env added to the environment.
func output(ctx context.Context, dir string, env []string, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%v: %w", cmd, errors.Join(err, errors.New(strings.TrimSpace(stdout.String()+stderr.String()))))
	}
	return strings.TrimSpace(stdout.String()), nil
}

func moduleRoot(ctx context.Context) (string, error) {
	return output(ctx, "", nil, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/fixpix/fixpix")
}
