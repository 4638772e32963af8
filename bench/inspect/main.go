// Command inspect times `weir inspect`, `why` and `replay` on real logs, and
// their totals beside ccusage's and jq's.
//
//	go run ./bench/inspect -weir ./weir -ccusage "$(which ccusage)" ../shared/logs
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/bench/internal/report"
)

var (
	weir    = flag.String("weir", "./weir", "the `program` to time")
	ccusage = flag.String("ccusage", "", "ccusage's `program`, to time beside it")
	runs    = flag.Int("runs", 7, "how often to run each command")
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// copyOf returns a Claude Code log with ids of its own, so that no reader takes it for a repeat.
func copyOf(text []byte, n int) []byte {
	return regexp.MustCompile(`"(msg_|req_|toolu_|[0-9a-f]{8}-)`).ReplaceAll(text, fmt.Appendf(nil, `"${1}%d`, n))
}

// fill writes copies of logs as Claude Code keeps them, up to a size, and returns its folder of projects.
func fill(home string, logs [][]byte, megabytes int) string {
	dir := filepath.Join(home, ".claude", "projects", "project")
	check(os.MkdirAll(dir, 0o700))
	for n, size := 0, 0; size < megabytes*1e6; n++ {
		path := filepath.Join(dir, fmt.Sprint(n, ".jsonl"))
		if _, err := os.Stat(path); err != nil {
			check(os.WriteFile(path, copyOf(logs[n%len(logs)], n), 0o600))
		}
		size += len(logs[n%len(logs)])
	}
	return filepath.Dir(dir)
}

// measure prints a command's median time, and its peak memory as GNU time gives it.
func measure(home, name string, runs int, command ...string) {
	var times []time.Duration
	var kilobytes int
	for range runs {
		cmd := exec.Command("time", append([]string{"-f", "%M", "-o", filepath.Join(home, "peak")}, command...)...)
		cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		began := time.Now()
		check(cmd.Run())
		times = append(times, time.Since(began))
		kilobytes = max(kilobytes, must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(home, "peak"))))))))
	}
	report.Row(name, fmt.Sprint(report.Median(times).Milliseconds()), fmt.Sprint(kilobytes/1000))
}

func main() {
	flag.Parse()
	home := must(os.MkdirTemp("", "weir-bench"))
	defer os.RemoveAll(home)
	var logs [][]byte
	var largest []byte
	for _, path := range must(filepath.Glob(filepath.Join(flag.Arg(0), "cc-*.xz"))) {
		logs = append(logs, must(exec.Command("xz", "-dc", path).Output()))
		if text := logs[len(logs)-1]; len(text) > len(largest) {
			largest = text
		}
	}
	if logs == nil {
		log.Fatal("give the folder of the shared logs")
	}

	report.Header("Command", "ms", "Peak MB")
	for _, copies := range []int{1, 10} {
		var text bytes.Buffer
		for n := range copies {
			text.Write(copyOf(largest, n))
		}
		path, size := filepath.Join(home, "one.jsonl"), fmt.Sprintf(", one log of %.1f MB", float64(text.Len())/1e6)
		check(os.WriteFile(path, text.Bytes(), 0o600))
		measure(home, "weir inspect"+size, *runs, *weir, "inspect", path)
		measure(home, "weir why"+size, *runs, *weir, "why", "never touch the migrations", path)
		measure(home, "weir replay"+size, *runs, *weir, "replay", path)
	}
	projects := fill(home, logs, 100)
	measure(home, "weir inspect, 100 MB of logs", *runs, *weir, "inspect", "--json", projects)
	if *ccusage != "" {
		measure(home, "ccusage, the same", *runs, *ccusage, "claude", "session", "--json", "--offline")
	}
	measure(home, "jq, the same", 1, append([]string{"jq", "-c", `select(.type=="assistant").message|[.id,.model,.usage]`}, must(filepath.Glob(projects+"/*/*"))...)...)
	measure(home, "weir replay, the same", 1, *weir, "replay", projects)
	measure(home, "weir inspect, 1,000 MB of logs", 1, *weir, "inspect", "--json", fill(home, logs, 1000))
}
