//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/weir/weir/weirtest"
)

func replyCalling(name, input string) weirtest.Reply {
	return weirtest.Reply{Calls: []weirtest.Call{{Name: name, Input: input}}}
}

func TestTerminalShowsATurn(t *testing.T) {
	p := newPane(t,
		replyCalling("write", `{"path":"gate.txt","content":"shut\nlocked\n"}`),
		replyCalling("edit", `{"path":"gate.txt","old_string":"shut","new_string":"open"}`),
		replyCalling("shell", `{"command":"printf '\\033]2;taken\\007'; exit 3"}`),
		weirtest.Reply{Text: "## Done\n\n- **one** gate \x1b[2J\n\n| a | b |\n|---|---|\n| 수문 | 2 |"},
	).open("")
	p.say("Open the gate")
	p.await(`› Open the gate`, `✓ edit gate.txt  \+1 -1`, `- shut\n +1 \+ open`, `✗ shell`, `\\x1b\]2;taken`,
		`\n  Done\n\n  • one gate \\x1b\[2J`, `수문 │ 2`, idle, `k of 128k · \$0\.\d+ · \d+% cached · anthropic/`)
	p.until(func() string { return p.tmux("capture-pane", "-pe", "-S", "-") }, `\[32m(\x1b\[49m)?\+ open`)
	p.count("Esc to interrupt", 0)
}

func TestTerminalKeepsEveryRowOnce(t *testing.T) {
	replies := []weirtest.Reply{{Text: numbered("row %d\n", 300), Calls: replyCalling("glob", `{"pattern":"*"}`).Calls}}
	for i := range 60 {
		replies = append(replies, replyCalling("glob", `{"pattern":"step`+strconv.Itoa(i+1)+`"}`))
	}
	p := newPane(t, append(replies, weirtest.Reply{Text: "The end."})...).open("")
	p.say("Go")
	p.await(regexp.QuoteMeta(numbered("  row %d\n", 300)), numbered(`✓ glob step%d [^\n]*\n`, 60), `The end\.`, idle)
	p.count("row ", 300)
	p.count("glob", 61)

	p.tmux("resize-window", "-x", "40", "-y", "12")
	p.say("Again")
	p.await(`› Again\n\n  OK\n`, idle)
	p.count("row ", 300)
}

func TestTerminalSteersAndInterrupts(t *testing.T) {
	hold := make(chan struct{})
	p := newPane(t, weirtest.Reply{Text: "First.", Hold: hold}, weirtest.Reply{Text: "Second."},
		weirtest.Reply{Hold: make(chan struct{})}, weirtest.Reply{Text: "Third."},
		weirtest.Reply{Hold: make(chan struct{})}, weirtest.Reply{Text: "Fourth."}).open("")
	requests := func(n int) {
		p.until(func() string { return strconv.Itoa(p.provider.Totals().Requests) }, "^"+strconv.Itoa(n)+"$")
	}
	p.say("Go")
	requests(1)
	p.say("/clear")
	p.await(`works between turns`)
	p.press("C-u")
	p.say("Use oak")
	p.await(`queued: Use oak`)
	close(hold)
	p.await(`First\.`, `› Use oak`, `Second\.`, idle)

	p.say("More")
	requests(3)
	p.press("Escape")
	p.await(`Interrupted`, `Press Enter to carry on`)
	p.press("Enter")
	p.await(`Third\.`, idle)

	p.say("Yet more")
	requests(5)
	p.say("No, elm")
	p.await(`queued: No, elm`)
	p.press("Escape")
	p.await(`› No, elm`, `Fourth\.`, idle)
	if got := p.asked().Text(); strings.Count(got, "Use oak") != 1 || strings.Count(got, "No, elm") != 1 {
		t.Errorf("the model should have each steer once, and got:\n%s", got)
	}
}

func TestTerminalVoidsARetriedReply(t *testing.T) {
	p := newPane(t, weirtest.Reply{Text: numbered("broken %d ", 40), Drop: true}, weirtest.Reply{Text: "Whole."}).open("")
	p.say("Go")
	p.await(`Trying again in`, `Whole\.`, idle)
	p.count("broken 1 ", 0)
}

func TestTerminalApprovalsIgnoreTyping(t *testing.T) {
	p := newPane(t, replyCalling("shell", `{"command":"touch  denied","unsandboxed":true}`),
		replyCalling("shell", `{"command":"touch allowed\n# \u001b[1A","unsandboxed":true}`))
	p.say("weir")
	p.await(idle)
	p.say("Go")
	p.await(`┃ touch  denied\n┃ Ctrl\+Y allow`)
	p.say("y")
	p.await(`Ctrl\+Y allow`, `queued: y`)
	p.press("C-n")
	p.await(`Denied`, `┃ touch allowed\n┃ # \\x1b\[1A\n┃ Ctrl\+Y allow`)
	p.press("C-y")
	p.await(`Allowed`, `OK`, idle)
	if files, _ := os.ReadDir(p.dir); len(files) != 1 || files[0].Name() != "allowed" {
		t.Errorf("the commands made %v", files)
	}
}

func TestTerminalInput(t *testing.T) {
	p := newPane(t).open("")
	p.write("수문을 열어")
	p.press("Left")
	p.awaitFormat("#{cursor_x} #{cursor_flag}", "11 1")
	p.press("End", "C-j")
	p.say(`둘째\`)
	pasted := numbered("\tline %d\n", 30)
	p.tmux("set-buffer", pasted)
	p.tmux("paste-buffer", "-p")
	p.await(`› 수문을 열어\n  둘째\n  \[paste 1: 30 lines\]`)
	p.press("Enter")
	above, _, _ := strings.Cut(p.await(`OK`, idle), idle)
	if got, want := p.asked().Prompt(), "수문을 열어\n둘째\n"+pasted; got != want {
		t.Errorf("the model got %q, want %q", got, want)
	}
	scrolled, _ := strconv.Atoi(strings.TrimSpace(p.tmux("display-message", "-p", "#{history_size}")))
	p.awaitFormat("#{cursor_x} #{cursor_y}", "2 "+strconv.Itoa(strings.Count(above, "\n")-scrolled))

	p.say("short")
	p.await(`› short\n\n  OK`, idle)
	p.write("draft")
	p.press("Up")
	p.await(`OK\n\n› short\n  ━`)
	p.press("Down")
	p.await(`› draft\n`)
}

func TestTerminalCommands(t *testing.T) {
	replies := []weirtest.Reply{replyCalling("write", `{"path":"notes.txt","content":"`+numbered(`note %d\n`, 1500)+`"}`)}
	for range 8 {
		replies = append(replies, replyCalling("shell", `{"command":"seq 1500"}`))
	}
	p := newPane(t, append(replies, weirtest.Reply{Text: "Noted."})...).open("")
	p.say("/cut")
	p.await(`Nothing has been said`, idle)
	p.say("Never touch the migrations")
	p.await(`Noted\.`, idle)
	p.write("/c")
	p.await(`▸ /context`, `/cut`, `/clear`)
	p.press("Enter")
	p.await(`› /context`, `Findings`)
	p.say("/cut")
	p.await(`cut with your next message`, idle)
	p.say("Go on")
	p.await(`Cut the context to`, `OK`, idle)
	p.say("/why never touch")
	p.await(`› /why never touch`, `Never touch the migrations`)
	p.say("/fork")
	p.await(`now a copy`, `weir --resume`)
	p.say("/model anthropic/claude-other")
	p.await(`The model is now anthropic/claude-other`)
	p.say("Second prompt")
	p.await(`› Second prompt`, `OK`, idle)
	if r := p.asked(); r.Model != "claude-other" || !strings.Contains(r.Text(), "Never touch") {
		t.Errorf("%s got:\n%s", r.Model, r.Text())
	}

	p.say("/rewind")
	p.await(`▸ Second prompt`, `No file is restored`)
	p.press("Up", "Up")
	p.await(`▸ Never touch`, `Restores notes.txt`)
	p.press("Enter", "Down", "Enter")
	p.await(`restored 1 file`, `› Never touch the migrations\n`)
	if _, err := os.Stat(filepath.Join(p.dir, "notes.txt")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file that was written outlived the rewind: %v", err)
	}
	p.press("Enter")
	p.await(`restored 1 file`, `OK`, idle)
	p.say("/clear")
	p.await(`new conversation`)
	p.say("Afresh")
	p.await(`› Afresh\n\n  OK`)
	if got := p.asked().Text(); strings.Contains(got, "Never touch") {
		t.Errorf("after /clear the model got:\n%s", got)
	}
	p.say("/help")
	p.await(`› /help`, `/rewind`, `Ctrl\+D`)
	p.say("/nonsense")
	p.await(`no command /nonsense`)
}

func TestTerminalResumes(t *testing.T) {
	p := newPane(t, weirtest.Reply{Text: "Oak it is."}, weirtest.Reply{Text: "Elm it is."})
	for _, prompt := range []string{"Use oak", "Use elm"} {
		p.open("").say(prompt)
		p.await(`› `+prompt, `it is\.`, idle)
		p.press("C-d")
		p.await(`To carry on: weir --resume \w+`, shellPrompt)
		p.say("clear")
		p.await(`\Ash>\s*\z`)
	}
	p.open("--continue").await(`Resumed`, `› Use elm`, `Elm it is`, `in context`)
	p.press("C-c", "C-c")
	p.await(shellPrompt)

	p.say("clear; weir --resume --no-sandbox")
	p.await(`▸ Use elm`, `Use oak`)
	p.press("Down", "Enter")
	p.await(`Resumed`, `› Use oak`, `Oak it is`, idle)
	p.say("And then?")
	p.await(`OK`, idle)
	if got := p.asked().Text(); !strings.Contains(got, "Oak it is.") {
		t.Errorf("the model got:\n%s", got)
	}
}

func TestTerminalIsRestoredAfterASignal(t *testing.T) {
	p := newPane(t, weirtest.Reply{Text: "**Plain** `code`"}, weirtest.Reply{Hold: make(chan struct{})})
	p.say(`before=$(stty -g); NO_COLOR=1 sh -c 'echo pid $$; exec weir --no-sandbox'; [ $before = $(stty -g) ] && echo same`)
	pid, _ := strconv.Atoi(regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(p.await(idle))[1])
	p.say("Go")
	p.await("Plain `code`", idle)
	p.say("Go on")
	p.await(`Waiting for the model`)
	if text := p.tmux("capture-pane", "-pe"); strings.Contains(text, "\x1b") {
		t.Errorf("NO_COLOR drew %q", text)
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.await(`Interrupted`, `To carry on`, `\nsame\n`, shellPrompt)
	p.awaitFormat("#{cursor_flag}", "1")
}

func TestTerminalSaysHowToStart(t *testing.T) {
	p := newPane(t)
	p.say(`ANTHROPIC_API_KEY= weir; echo "exit $?"`)
	p.await(`ANTHROPIC_API_KEY, OPENAI`, `llama-server`, `exit 2`)
	p.say(`weir --resume; echo "exit $?"`)
	p.await(`no conversation to resume`, `exit 1`)
}

func TestRootWithoutATerminal(t *testing.T) {
	for args, want := range map[string]string{"": `weir run "TASK"`, "--resume": `weir run "TASK"`, "inspekt": "Did you mean this?\n\tinspect"} {
		cmd := exec.Command("weir", strings.Fields(args)...)
		cmd.Env = []string{"HOME=" + t.TempDir()}
		if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("weir %s: %v: %s", args, err, out)
		}
	}
}
