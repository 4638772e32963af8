package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/logs/logstest"
	"github.com/weir/weir/internal/replay"
	"github.com/weir/weir/view"
)

// run replays a conversation of some steps, with more after them.
func run(t *testing.T, steps int, more func(*logstest.Log)) replay.Result {
	t.Helper()
	log := &logstest.Log{}
	log.User("Build it.")
	for n := range steps {
		log.Call("Bash", fmt.Sprintf("this is the line of step %d\n%s", n, strings.Repeat("all is well here\n", 700)), "command", fmt.Sprint("make ", n))
	}
	more(log)
	c, err := logs.Parse(log.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	result, err := replay.Run(t.Context(), c, weir.Options{}, "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestShortConversationIsUntouched(t *testing.T) {
	r := run(t, 4, func(l *logstest.Log) { l.Say("Done.") })
	if r.With.Dollars != r.Without.Dollars || r.With.Dollars != r.Logged.Dollars || !slices.Equal(r.With.Growth, r.Without.Growth) || r.Cuts != nil {
		t.Errorf("got %+v", r)
	}
}

func TestLongConversationIsCutAndLooksUp(t *testing.T) {
	r := run(t, 60, func(l *logstest.Log) {
		l.Call("Edit", "ok", "file_path", "notes", "old_string", "this is the line of step 2", "new_string", "x")
	})
	if r.Without.Over == 0 || r.With.Over > 0 || r.With.Dollars >= r.Without.Dollars || r.Cuts == nil {
		t.Errorf("got %+v", r)
	}
	if len(r.Lookups) != 1 || r.Lookups[0].Request != 61 || r.Lookups[0].Needs[0] != "lines of notes" {
		t.Errorf("got look-ups %+v", r.Lookups)
	}
}

func TestTimestampsDecideAColdCut(t *testing.T) {
	r := run(t, 9, func(l *logstest.Log) { l.Idle(); l.Say("Done.") })
	if want := []replay.Cut{{Request: 10, Reason: view.ColdCache}}; !slices.Equal(r.Cuts, want) {
		t.Errorf("got %+v", r.Cuts)
	}
}
