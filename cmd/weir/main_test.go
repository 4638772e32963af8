package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weir/weir/internal/scripted"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weir": main, "agent": testAgent, "tally": tallyServer})
}

// Each script gets a cleared environment, a scratch HOME, and the offline provider at $PROVIDER.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			provider := httptest.NewServer(&weirtest.Provider{Script: alwaysCalls})
			env.Defer(provider.Close)
			env.Setenv("PROVIDER", provider.URL)
			env.Setenv("HOME", env.WorkDir+"/home")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "field": field},
	})
}

// status runs a program that must exit with the given status: status N PROGRAM ARGS...
func status(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// field sets a variable to a word of the last output: field NAME LINE WORD, from 1.
func field(ts *testscript.TestScript, _ bool, args []string) {
	line, _ := strconv.Atoi(args[1])
	word, _ := strconv.Atoi(args[2])
	ts.Setenv(args[0], strings.Fields(strings.Split(ts.ReadFile("stdout"), "\n")[line-1])[word-1])
}

func alwaysCalls(*weirtest.Request) weirtest.Reply {
	return weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{weirtest.Use("Bash", map[string]string{"command": "make"})}}
}

func newTestClient(url string) *scripted.Client {
	c := &scripted.Client{URL: url, Dialect: wire.Anthropic, Request: wire.Request{
		Model: "claude-opus-5-5", Tools: []wire.Tool{{Name: "Bash", Schema: []byte(`{"type":"object"}`)}},
	}}
	c.Add(wire.Say(wire.User, "Mend the weir."))
	return c
}

// output is what the test agent's tool prints at a step: about 2,000 tokens.
func output(step int) string {
	return fmt.Sprintf("built part_%d\nsecond line \x1b[31mred\n수문 %d\n", step, step) + strings.Repeat("all is well here\n", 400)
}

// testAgent takes STEPS steps against $ANTHROPIC_BASE_URL, and exits with STATUS.
func testAgent() {
	steps, _ := strconv.Atoi(os.Args[1])
	exit, _ := strconv.Atoi(os.Args[2])
	c := newTestClient(os.Getenv("ANTHROPIC_BASE_URL"))
	for step := 1; step <= steps; step++ {
		calls, _, err := c.Ask(context.Background())
		if err != nil {
			fmt.Println(err)
			os.Exit(99)
		}
		c.Answer(calls, func(wire.Block) string { return output(step) })
	}
	os.Exit(exit)
}
