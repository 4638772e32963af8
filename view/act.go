package view

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/wire"
)

// An Act is what a call does, whichever client's tool it goes through.
type Act struct {
	// Summary is the call in a few words.
	Summary string
	// Command is the shell command, if the call runs one.
	Command string
	// Reads are the files whose text is the result.
	Reads []string
	// Whole is set if the read asks for all of one file.
	Whole bool
	// From is the line at which the read starts, if the call says.
	From    int
	Changes []Change
	// Reverts is set if the call may undo any change, as git reset does.
	Reverts bool

	AsksUser   bool
	LoadsSkill bool
}

// A Change is one edit of a file.
type Change struct {
	Path string
	Kind ChangeKind
	// Old and Text are what an edit replaces and what it puts there.
	Old, Text string
	All       bool
}

// A ChangeKind says how much a call shows of a change.
type ChangeKind uint8

// The kinds of change.
const (
	Edited  ChangeKind = iota
	Written            // Text is the whole file
	Altered            // in a way that the call doesn't show
)

// args finds a call's arguments by any of the names that clients give them.
type args []wire.Arg

func (as args) find(names ...string) (string, bool) {
	for _, a := range as {
		if slices.Contains(names, plain(a.Name)) && a.Value != "null" {
			return a.Value, true
		}
	}
	return "", false
}

func (as args) get(names ...string) string {
	value, _ := as.find(names...)
	return value
}

// plain is the same for file_path, filePath and FilePath.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// ActOf reads a call.
func ActOf(call wire.Block) Act {
	in := args(wire.Args(call.Text))
	tool := plain(call.Name)
	file := in.get("filepath", "path", "absolutepath", "notebookpath", "targetfile", "filename", "file")
	a := Act{
		AsksUser: slices.Contains([]string{
			"askuserquestion", "askuser", "question", "requestuserinput", "askfollowupquestion", "exitplanmode", "planexit",
		}, tool),
		LoadsSkill: slices.Contains([]string{"skill", "activateskill", "useskill", "loadskill"}, tool),
	}
	command := cmp.Or(in.get("command", "cmd", "keystrokes"), InputText(in.get("commands")))
	switch patch := in.get("input", "patch", "patchtext"); {
	case in == nil: // free text: a patch, or a script that calls the real tools
		a.script(call.Text)
	case strings.Contains(patch, beginPatch):
		a.patch("", patch)
	case tool == "applypatchcall":
		verb := map[string]string{"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}[in.get("type")]
		a.patch("", "*** "+verb+" File: "+file+"\n"+in.get("diff"))
	case file != "":
		a.fileTool(tool+" "+command, file, in)
	case command != "":
		a.shell(in.get("workdir", "cwd", "dirpath"), argv(command))
	}
	a.LoadsSkill = a.LoadsSkill || len(a.Reads) == 1 && path.Base(a.Reads[0]) == "SKILL.md" &&
		strings.Contains("/"+a.Reads[0], "/skills/") && !strings.Contains(a.Reads[0], "node_modules")

	about := cmp.Or(a.Command, in.get("pattern", "query", "url", "skill", "description", "subject"), file)
	if about == "" && a.Changes != nil {
		about = "changed " + a.Changes[0].Path
	}
	a.Summary = strings.TrimSpace(call.Name + " " + prefix(cmp.Or(about, call.Text), 600))
	return a
}

// argv returns the command of a tool that takes ["bash", "-lc", COMMAND].
func argv(command string) string {
	words := args(wire.Args(command))
	if !strings.HasPrefix(command, `["`) || words == nil {
		return command
	}
	if n := len(words); n == 3 && strings.HasSuffix(words[1].Value, "c") {
		return words[2].Value
	}
	return strings.ReplaceAll(InputText(command), "\n", " ")
}

// fileTool reads a call that names one file. verb is the tool and its subcommand.
func (a *Act) fileTool(verb, file string, in args) {
	file = resolve("", file)
	edits := []args{in}
	for _, e := range wire.Args(in.get("edits")) {
		edits = append(edits, wire.Args(e.Value))
	}
	for _, e := range edits {
		if old := e.get("oldstring", "oldstr", "oldtext"); old != "" {
			a.Changes = append(a.Changes, Change{
				Path: file, Old: old, Text: e.get("newstring", "newstr", "newtext"), All: e.get("replaceall") == "true",
			})
		}
	}
	text, writes := in.find("content", "filetext", "contents")
	switch {
	case a.Changes != nil:
	case containsAny(verb, "read", "view", "open", "cat "):
		a.Reads = []string{file}
		a.Whole = in.get("offset", "limit", "startline", "endline", "viewrange", "pages", "head", "tail") == ""
		a.From, _ = strconv.Atoi(in.get("offset", "startline"))
	case writes && !strings.Contains(verb, "append"):
		a.Changes = []Change{{Path: file, Kind: Written, Text: text}}
	case containsAny(verb, "edit", "write", "insert", "append", "delete", "replace"):
		a.Changes = []Change{{Path: file, Kind: Altered}}
	}
}

// resolve spells a path one way, as far as a call shows where it ran.
func resolve(dir, file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	if hasAnyPrefix(file, "/", "~") || strings.Contains(file, ":/") {
		return path.Clean(file)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), file)
}
