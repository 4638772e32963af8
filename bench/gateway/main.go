// Gateway measures `weir serve` as its own process, with requests built from
// recorded conversations, and prints a Markdown table. Run it in the repository.
//
//	go run ./bench/gateway latency RECORDING...  round trips between cuts, beside a bare proxy
//	go run ./bench/gateway cut RECORDING...      the time of a cut
//	go run ./bench/gateway memory RECORDING...   peak resident memory (Linux)
//	go run ./bench/gateway disk RECORDING...     the store's size against the conversation's
//	go run ./bench/gateway start                 the time of weir --version
//
// bench/peers/latency.sh runs the peers command, which adds other proxies.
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
	"strings"
	"syscall"
	"time"

	"github.com/weir/weir/bench/internal/recording"
)

const (
	kb = 1000
	mb = 1000 * kb
)

// A bench holds what every measurement needs.
type bench struct {
	// dir holds the programs under test and their homes.
	dir        string
	recordings []recording.Recording
	peers      []contestant
	// conversations counts those begun, so that no two are alike.
	conversations int
}

var commands = map[string]func(*bench, context.Context) error{
	"latency": (*bench).latency, "peers": (*bench).peerLatency,
	"cut": (*bench).cut, "memory": (*bench).memory, "disk": (*bench).disk, "start": (*bench).start,
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	var b bench
	flag.Func("peer", "another proxy, as `name=command` with {port} and {upstream}; may be repeated", func(peer string) error {
		name, line, _ := strings.Cut(peer, "=")
		if strings.TrimSpace(line) == "" {
			return errors.New("it has no command")
		}
		b.peers = append(b.peers, contestant{name, strings.Fields(line)})
		return nil
	})
	limit := flag.Duration("timeout", 30*time.Minute, "give up after this long")
	flag.Parse()
	measure := commands[flag.Arg(0)]
	if measure == nil {
		return errors.New("usage: gateway [flags] latency|peers|cut|memory|disk|start RECORDING [RECORDING]")
	}
	if flag.Arg(0) != "start" {
		if b.recordings, err = recording.Load(flag.Args()[1:]); err != nil {
			return err
		}
	}
	if b.dir, err = os.MkdirTemp("", "weir-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	const module = "github.com/weir/weir"
	build := exec.Command("go", "build", "-o", b.dir, module+"/cmd/weir", module+"/bench/bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, output)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *limit)
	defer cancel()
	return measure(&b, ctx)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func ratio[T ~int | ~int64](a, b T) string { return fmt.Sprintf("%.3f", float64(a)/float64(b)) }

func byteSize(n int) string {
	if n < mb {
		return fmt.Sprintf("%d KB", n/kb)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/mb)
}
