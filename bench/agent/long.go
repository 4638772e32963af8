package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/bench/internal/recording"
	"github.com/weir/weir/bench/internal/report"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/models"
	"github.com/weir/weir/weirtest"
)

const instruction = "Work through every item, and never touch the file named `sluice.lock`. 수문은 절대 열지 마세요."

// A sample is one step's request.
type sample struct {
	usage weirtest.Usage
	// gap is the time from the last reply's end to this request's, tools and all,
	// and cpu what Weir's own process has used so far.
	gap, cpu   time.Duration
	afterShell bool
	memory     int
	// cut says that it didn't extend the last, and verbatim that it held the instruction.
	cut, verbatim bool
	failures      int
}

// A marathon is the model of a long conversation, and its observer.
type marathon struct {
	weirtest.Provider
	project string
	moves   []move
	steps   int

	mu             sync.Mutex
	pid            int
	replied        time.Time
	gap            time.Duration
	last           *weirtest.Request
	shell          bool
	samples        []sample
	notes, results int
	err            error
}

func (m *marathon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
	_, _ = body.ReadFrom(r.Body) // the provider refuses a short one
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gap += time.Since(m.replied)
	// The reply is made whole first, so that Weir does none of its work before the clock starts.
	r.Body = io.NopCloser(body)
	reply := httptest.NewRecorder()
	m.Provider.ServeHTTP(reply, r)
	w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
	w.WriteHeader(reply.Code)
	m.replied = time.Now()
	_, _ = reply.Body.WriteTo(w) // Weir reports a broken reply
}

func (m *marathon) script(r *weirtest.Request) weirtest.Reply {
	if blocks := r.Blocks; strings.Contains(blocks[len(blocks)-1].Text, `"files_changed"`) && blocks[len(blocks)-1].Kind == weirtest.Text {
		m.notes++
		return weirtest.Reply{Text: `{"goal":"Work through every item.","files_changed":[],"progress":"Many are done.","next_steps":["The next item."]}`}
	}
	s := sample{
		usage: r.Usage, gap: m.gap, cpu: cpuTime(m.pid), afterShell: m.shell, memory: resident(m.pid, false), cut: m.last != nil && !r.Extends(m.last),
		verbatim: slices.ContainsFunc(r.Blocks, func(b weirtest.Block) bool { return b.Role == weirtest.User && strings.Contains(b.Text, instruction) }),
	}
	for _, result := range r.Results() {
		if m.results++; strings.HasPrefix(result.Text, "Error: ") {
			s.failures++
		}
	}
	m.samples, m.last, m.gap = append(m.samples, s), r, 0
	step := len(m.samples)
	if step >= m.steps {
		return weirtest.Reply{Text: "All done."}
	}
	reply, shell, err := m.moves[(step-1)%len(m.moves)].play(m.project, step)
	m.shell, m.err = shell, cmp.Or(m.err, err)
	return reply
}

// cpuTime leaves out the process's children.
func cpuTime(pid int) (used time.Duration) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it is waiting for its reply
	for _, field := range strings.Fields(string(stat))[13:15] {
		ticks, _ := time.ParseDuration(field + "0ms")
		used += ticks
	}
	return used
}

func (b bench) long(ctx context.Context, model string, steps int, paths []string) error {
	recordings, err := recording.Load(paths)
	if err != nil {
		return err
	}
	m := &marathon{project: b.path("project"), moves: movesOf(recordings), steps: steps}
	if len(m.moves) == 0 {
		return errors.New("the recordings hold no call")
	}
	_, name, _ := strings.Cut(model, "/")
	m.Script, m.Scale = m.script, models.Table(nil).Lookup(name).Scale
	server := httptest.NewServer(m)
	defer server.Close()
	cmd, err := b.command(ctx, b.path("weir"), "run", "--model", model, "--base-url", server.URL, "--max-steps", fmt.Sprint(steps), "--max-dollars", "1e6", instruction)
	if err != nil {
		return err
	}
	var progress bytes.Buffer
	cmd.Stderr = &progress
	m.mu.Lock()
	if err = cmd.Start(); err == nil {
		m.pid, m.replied = cmd.Process.Pid, time.Now()
	}
	m.mu.Unlock()
	if err == nil {
		err = cmd.Wait()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := cmp.Or(err, m.err); err != nil {
		return fmt.Errorf("%w\n%s", err, progress.Bytes()[max(0, progress.Len()-2000):])
	}
	m.print()
	return nil
}

func (m *marathon) print() {
	report.Header("Steps", "Context, median", "Peak", "Cuts", "From cache", "Memory, median", "Peak", "CPU a step", "Gap, file tools", "Gap, commands")
	var cpu time.Duration
	var gaps, cuts []time.Duration
	from, verbatim, failures := 1, 0, 0
	for part := range slices.Chunk(m.samples, (len(m.samples)+4)/5) {
		var contexts, memories []int
		byShell := map[bool][]time.Duration{}
		input, cached, cutsBefore := 0, 0, len(cuts)
		for _, s := range part {
			contexts, memories = append(contexts, s.usage.Prompt()), append(memories, s.memory)
			input, cached, failures = input+s.usage.Prompt(), cached+s.usage.CacheRead, failures+s.failures
			byShell[s.afterShell] = append(byShell[s.afterShell], s.gap)
			if s.cut {
				cuts = append(cuts, s.gap)
			}
			if s.verbatim {
				verbatim++
			}
		}
		used := part[len(part)-1].cpu - cpu
		report.Row(fmt.Sprintf("%d to %d", from, from+len(part)-1), term.Tokens(report.Median(contexts)), term.Tokens(slices.Max(contexts)),
			fmt.Sprint(len(cuts)-cutsBefore), percent(cached, input), megabytes(report.Median(memories)), megabytes(slices.Max(memories)),
			millis(used/time.Duration(len(part))), millis(report.Median(byShell[false])), millis(report.Median(byShell[true])))
		from, cpu, gaps = from+len(part), cpu+used, append(gaps, byShell[false]...)
	}
	t := m.Totals()
	fmt.Printf("\nThe first instruction was verbatim in %d of %d steps. With the %d hand-over requests, %s of %s input tokens were read from the cache.\n",
		verbatim, len(m.samples), m.notes, percent(t.Usage.CacheRead, t.Usage.Prompt()), term.Tokens(t.Usage.Prompt()))
	fmt.Printf("The provider refused %d requests and dropped %d blocks of reasoning; %d of %d results were errors.\n", t.Rejected, t.Dropped, failures, m.results)
	fmt.Printf("A gap runs from a reply to the next request, and includes the tools. With file tools its 90th percentile was %s; at a cut its median was %s.\n",
		millis(report.Percentile(gaps, 90)), millis(report.Median(cuts)))
}

func percent(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }
