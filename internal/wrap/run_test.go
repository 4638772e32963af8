//go:build unix

package wrap

import (
	"strings"
	"testing"
)

// run wraps a shell script and returns its status and output.
func run(t *testing.T, script string, env ...string) (int, string) {
	t.Helper()
	l, err := Prepare([]string{"/bin/sh", "-c", script}, env, t.TempDir(), Gateway{URL: gatewayURL})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	var out strings.Builder
	status, err := l.Run(strings.NewReader("typed\n"), &out, &out)
	if err != nil {
		t.Fatal(err)
	}
	return status, out.String()
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		name, script, out string
		status            int
	}{
		{"streams", `read line; echo "$line"; echo "$OPENAI_BASE_URL" >&2`, "typed\n" + gatewayURL + "/v1\n", 0},
		{"status", "exit 3", "", 3},
		{"killed", "kill -KILL $$", "", 137},
		{"a signal for Weir goes to the program", `trap 'kill $!; exit 7' TERM; sleep 9 >&- 2>&- & kill -TERM $PPID; wait`, "", 7},
	} {
		if status, out := run(t, c.script); status != c.status || out != c.out {
			t.Errorf("%s: got %d and %q, want %d and %q", c.name, status, out, c.status, c.out)
		}
	}
}

func TestNestedWrapSkipsTheOuterGateway(t *testing.T) {
	_, out := run(t, `printf '%s=%s\0' OPENAI_BASE_URL "$OPENAI_BASE_URL" ANTHROPIC_BASE_URL "$ANTHROPIC_BASE_URL" `+outerVar+` "$`+outerVar+`"`,
		"OPENAI_BASE_URL=https://own/v1")
	inner, err := Prepare([]string{"/bin/sh"}, strings.Split(out, "\x00"), t.TempDir(), Gateway{URL: "http://127.0.0.1:7001"})
	if err != nil {
		t.Fatal(err)
	}
	if want := (Upstream{OpenAI: "https://own"}); inner.Upstream != want {
		t.Errorf("upstream is %+v, want %+v", inner.Upstream, want)
	}
}
