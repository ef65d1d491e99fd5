// Fixpix turns images of any size into augmented batches of one shape.
//
// Try it without any data:
//
//	fixpix demo
//
// "fixpix help" lists the other commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fixpix/fixpix/internal/base/memory"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/kernels"
)

// The exit codes. An interrupted command has the one that shells give for SIGINT.
const (
	exitFailure     = 1
	exitInterrupted = 130
)

func main() {
	ctx := context.Background()
	if err := memory.Follow(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "fixpix:", err)
		os.Exit(exitFailure)
	}
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// interruptible returns a context that Ctrl-C cancels, so that a file being written is
// finished. Outside it, and when pressed again, Ctrl-C ends the process at once.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func rootCommand(stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "fixpix",
		Short: "Turn images of any size into augmented batches of one shape",
		Example: `  fixpix demo
  fixpix run imagenet-train photos/ --shuffle --out batches/
  fixpix check photos/`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand(), inferCommand(), previewCommand(), describeCommand(), demoCommand(), presetsCommand(), importCommand(), checkCommand(), engineCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %q)", err, cmd.CommandPath()+" --help")
	})
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root)
	return root
}

// execute runs a command line, and returns its exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand(stdout, stderr)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "fixpix: interrupted")
		return exitInterrupted
	default:
		fmt.Fprintln(stderr, "fixpix:", withoutCredentials(setting.Command.Message(err), args))
		return exitFailure
	}
}

// withoutCredentials redacts the web addresses among the arguments, wherever a message quotes them.
// cobra and pflag quote any command or value that is refused.
func withoutCredentials(message string, args []string) string {
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if storage.IsWeb(strings.ToLower(arg)) {
			message = strings.ReplaceAll(message, arg, storage.Redact(arg))
		}
	}
	return message
}

func version() string {
	release := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		release = build.Main.Version
	}
	return fmt.Sprintf("%s, %s %s/%s, %s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH, kernels.InstructionSet())
}

// needs refuses fewer than n arguments, by showing how the command is used.
func needs(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < n {
			return fmt.Errorf("%s needs %s: %s", cmd.Name(), what, cmd.UseLine())
		}
		return nil
	}
}
