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
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/bench/internal/report"
)

var (
	weir    = flag.String("weir", "./weir", "the `program` to time")
	ccusage = flag.String("ccusage", "", "ccusage's `program`, to time beside it")
	runs    = flag.Int("runs", 15, "how often to run each command")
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
	for _, start := range []string{`"msg_`, `"req_`, `"toolu_`, `"uuid":"`, `"parentUuid":"`, `"sessionId":"`} {
		text = bytes.ReplaceAll(text, []byte(start), fmt.Append(nil, start, n))
	}
	return text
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

// measure prints each command's median times, and its peak memory as GNU time gives it. A command
// is its name and then its words. They take turns, so that the machine's load falls on all alike.
func measure(home string, runs int, commands ...[]string) {
	type samples struct {
		wall, cpu []time.Duration
		kilobytes int
	}
	all, peak := make([]samples, len(commands)), filepath.Join(home, "peak")
	for range runs {
		for i, command := range commands {
			cmd := exec.Command("time", append([]string{"-f", "%M", "-o", peak}, command[1:]...)...)
			cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
			began := time.Now()
			check(cmd.Run())
			s := &all[i]
			s.wall, s.cpu = append(s.wall, time.Since(began)), append(s.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			s.kilobytes = max(s.kilobytes, must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(peak)))))))
		}
	}
	for i, s := range all {
		report.Row(commands[i][0], fmt.Sprint(report.Median(s.wall).Milliseconds()), fmt.Sprint(report.Median(s.cpu).Milliseconds()), fmt.Sprint(s.kilobytes/1000))
	}
}

func main() {
	flag.Parse()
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

	home := must(os.MkdirTemp("", "weir-bench"))
	defer os.RemoveAll(home)
	report.Header("Command", "ms", "CPU ms", "Peak MB")
	for _, copies := range []int{1, 10} {
		var text bytes.Buffer
		for n := range copies {
			text.Write(copyOf(largest, n))
		}
		path, size := filepath.Join(home, "one.jsonl"), fmt.Sprintf(", one log of %.1f MB", float64(text.Len())/1e6)
		check(os.WriteFile(path, text.Bytes(), 0o600))
		measure(home, *runs/copies+1,
			[]string{"weir inspect" + size, *weir, "inspect", path},
			[]string{"weir why" + size, *weir, "why", "never touch the migrations", path},
			[]string{"weir replay" + size, *weir, "replay", path})
	}
	projects := fill(home, logs, 100)
	totals := [][]string{{"weir inspect, 100 MB of logs", *weir, "inspect", "--json", projects}}
	if *ccusage != "" {
		totals = append(totals, []string{"ccusage, the same", *ccusage, "claude", "session", "--json", "--offline"})
	}
	measure(home, *runs, totals...)
	measure(home, 1,
		append([]string{"jq, the same", "jq", "-c", `select(.type=="assistant").message|[.id,.model,.usage]`}, must(filepath.Glob(projects+"/*/*"))...),
		[]string{"weir replay, the same", *weir, "replay", projects})
	measure(home, 1, []string{"weir inspect, 1,000 MB of logs", *weir, "inspect", "--json", fill(home, logs, 1000)})
}
