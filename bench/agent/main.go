// Agent measures `weir run` as its own process against the offline provider, and
// prints a Markdown table. It needs Linux. Run it in the repository.
//
//	go run ./bench/agent [-steps N] [-model PROVIDER/NAME] long RECORDING...
//	bench/peers/offline.sh go run ./bench/agent launch NODE_MODULES
//
// long is one conversation of thousands of steps. launch is the time to the first
// request and the memory by then, beside the clients that `interop/run clients` installs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A bench is a folder that holds the program under test, its homes and its project.
type bench string

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	steps := flag.Int("steps", 5000, "the length of the long conversation")
	model := flag.String("model", "anthropic/claude-opus-5-5", "its model, as `PROVIDER/NAME`")
	runs := flag.Int("runs", 9, "how often to launch each client")
	flag.Parse()
	if flag.NArg() < 2 || *steps < 10 || *runs < 1 || flag.Arg(0) != "long" && flag.Arg(0) != "launch" {
		return errors.New("usage: agent [flags] long RECORDING... | launch NODE_MODULES")
	}
	dir, err := os.MkdirTemp("", "wb-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := bench(dir)
	for _, command := range [][]string{{"go", "build", "-o", b.path("weir"), "./cmd/weir"}, {"git", "clone", "--quiet", ".", b.path("project")}} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command[0], err, output)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if flag.Arg(0) == "long" {
		return b.long(ctx, *model, *steps, flag.Args()[1:])
	}
	return b.launch(ctx, flag.Arg(1), *runs)
}

func (b bench) path(names ...string) string { return filepath.Join(string(b), filepath.Join(names...)) }

// command runs a client in the project, with a home of its own and dummy keys.
func (b bench) command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	home := b.path("home-" + filepath.Base(program))
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = b.path("project"), time.Second
	cmd.Env = []string{"HOME=" + home, "TMPDIR=" + b.path("tmp"), "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "ANTHROPIC_API_KEY=dummy", "CODEX_API_KEY=dummy"}
	return cmd, errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(b.path("tmp"), 0o700))
}

// resident returns the bytes of memory that a process holds, or 0 if it has ended.
// With descendants, a page that several share counts once.
func resident(pid int, descendants bool) (size int) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, line, _ := strings.Cut(string(rollup), "\nPss:")
	_, _ = fmt.Sscan(line, &size)
	size <<= 10
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if _, err := fmt.Sscan(child, &pid); err == nil && descendants {
				size += resident(pid, true)
			}
		}
	}
	return size
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(n int) string { return fmt.Sprintf("%.0f MB", float64(n)/1e6) }
