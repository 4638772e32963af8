package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weir/weir/bench/internal/recording"
	"github.com/weir/weir/view"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

// A move is a recorded step that has calls, and what came back.
type move struct {
	recording.Step
	results map[string]string
}

func movesOf(recordings []recording.Recording) (moves []move) {
	for _, r := range recordings {
		for i, step := range r[:len(r)-1] {
			m := move{step, map[string]string{}}
			for _, b := range r[i+1].Sent.Blocks {
				if b.Kind == wire.Result {
					m.results[b.CallID] = b.Text
				}
			}
			if len(m.results) > 0 {
				moves = append(moves, m)
			}
		}
	}
	return moves
}

var lineNumbers = regexp.MustCompile(`(?m)^ *\d+(\t|→)`)

// play gives a move to Weir's own tools, after leaving in the project the files
// that make them return what was recorded. No recorded command is run.
func (m move) play(project string, step int) (reply weirtest.Reply, shell bool, err error) {
	leave := func(name, text string) string {
		file := filepath.Join(project, "work", name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(strings.ReplaceAll(text, "\x00", "")), 0o600))
		return "work/" + name
	}
	reply.Thinking = m.Thinking
	for i, b := range m.Reply.Blocks {
		if b.Kind != wire.Call {
			reply.Text += b.Text
			continue
		}
		act, result, name := view.ActOf(b), m.results[b.ID], fmt.Sprintf("%d/%d-%d.txt", step/100, step, i)
		var c view.Change
		if len(act.Changes) == 1 {
			c = act.Changes[0]
		}
		tool, input := "shell", map[string]string{}
		switch {
		case c.Old != "" && c.Old != c.Text:
			tool, input["path"], input["old_string"], input["new_string"] = "edit", leave(name, c.Old), c.Old, c.Text
		case c.Kind == view.Written:
			tool, input["path"], input["content"] = "write", "work/"+name, c.Text
		case len(act.Reads) == 1:
			tool, input["path"] = "read", leave("src/"+path.Base(act.Reads[0])+".txt", lineNumbers.ReplaceAllString(result, ""))
		default:
			comment := strings.Join(strings.Fields(strings.ReplaceAll(cmp.Or(act.Command, b.Text), "\x00", "")), " ")
			shell, input["command"] = true, "cat "+leave(fmt.Sprint("output-", i), result)+" # "+comment
		}
		reply.Calls = append(reply.Calls, weirtest.Use(tool, input))
	}
	return reply, shell, err
}
