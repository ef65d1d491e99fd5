package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fixpix/fixpix/internal/job"
)

// A progress is a bar with the rate and the time left. It shows only on a terminal.
type progress struct {
	to  io.Writer
	bar *progressbar.ProgressBar // nil while none shows
}

func (p *progress) onTerminal() bool {
	f, ok := p.to.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// start shows the bar. A negative total is one that is not known.
func (p *progress) start(total int64) {
	if !p.onTerminal() {
		return
	}
	p.bar = progressbar.NewOptions64(max(total, -1),
		progressbar.OptionSetWriter(p.to),
		progressbar.OptionShowIts(),
		progressbar.OptionSetItsString("images"),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // or it would draw from a goroutine
		progressbar.OptionClearOnFinish(),
	)
}

// A terminal that cannot be drawn on is no reason to stop, so the bar's errors are dropped.

func (p *progress) add(n int) {
	if p.bar != nil {
		_ = p.bar.Add(n)
	}
}

// clear erases the bar until it next moves.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// println writes a line above the bar.
func (p *progress) println(words ...any) {
	p.clear()
	fmt.Fprintln(p.to, words...)
}

func (p *progress) finish() {
	p.clear()
	p.bar = nil
}

// showIndexing counts a source's shards and sizes: in place on a terminal, and else in a line now and then.
func showIndexing(cmd *cobra.Command, source *job.Source) {
	source.ShowIndexing(func(line string, finished bool) time.Duration {
		p := progress{to: cmd.ErrOrStderr()}
		switch {
		case !p.onTerminal():
			p.println("fixpix:", line)
			return 10 * time.Second
		case !finished:
			fmt.Fprint(p.to, "\r", line)
		default:
			fmt.Fprintf(p.to, "\r%*s\r", len(line), "")
		}
		return time.Second / 10
	})
}
