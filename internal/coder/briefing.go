package coder

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/tools/files"
)

// briefing returns what goes before a prompt: at first the environment, the hot
// documents and the memory, and later only what has changed of the first two.
func (s *Session) briefing(prompt string) []string {
	hot, err := s.documents.hot()
	if err != nil {
		s.journal.warn("the project's documents were not loaded", err)
	}
	texts := append([]string{s.environment()}, hot...)
	if s.agent.Mark() != "" {
		return s.tell(texts)
	}
	notes, left, err := s.options.memory().Select(prompt)
	if err != nil {
		s.journal.warn("the memory was not loaded", err)
	}
	if left > 0 {
		notes = append(notes, fmt.Sprintf("(%d more are in %s)", left, s.options.memory()))
	}
	if s.tell(texts); len(notes) > 0 { // an empty history needs them all, whatever the journal says
		texts = append(texts, "# Memory\nNotes from earlier conversations. They may be out of date, and the user's words come first.\n"+strings.Join(notes, "\n"))
	}
	return texts
}

// tell returns the texts that this conversation has not been given.
func (s *Session) tell(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !s.journal.tell(files.Version([]byte(text))) })
}

func (s *Session) environment() string {
	o := s.options
	lines := []string{
		"# Environment",
		"Workspace, where relative paths start: " + o.Dir,
		"Scratch folder, removed on exit: " + s.outside.policy.Scratch,
		fmt.Sprintf("System: %s/%s", runtime.GOOS, runtime.GOARCH),
		"Date: " + time.Now().Format(time.DateOnly),
	}
	if o.Engine.Project != o.Dir {
		lines = append(lines, "Project root, where the paths of documents start: "+o.Engine.Project)
	}
	if servers := s.outside.servers.Servers(); len(servers) > 0 {
		lines = append(lines, fmt.Sprintf("MCP servers, reached with `weir mcp list`: %q", servers))
	}
	if !s.Sandboxed() {
		lines = append(lines, "Commands run with no sandbox.")
	}
	if !o.Interactive {
		lines = append(lines, "No one can answer questions in this run, and whatever needs approval is denied.")
	}
	return strings.Join(lines, "\n")
}

// documents are a project's instructions for agents. They are safe for concurrent use.
type documents struct {
	root string

	mu      sync.Mutex
	context *budget.Context
	// err is why there is no context, until it has been reported.
	err error
}

func openDocuments(o Options) *documents {
	d := &documents{root: o.Engine.Project}
	project, err := budget.Open(d.root)
	if d.err = err; err == nil {
		from, _ := files.Within(d.root, o.Dir)
		d.context, d.err = project.Start("", from)
	}
	return d
}

func (d *documents) hot() (texts []string, err error) {
	if d.context == nil {
		err, d.err = d.err, nil
		return nil, err
	}
	return render(d.context.Hot()), nil
}

// touch returns the warm documents for a file, but not the file itself.
func (d *documents) touch(path string) []string {
	name, inside := files.Within(d.root, path)
	if !inside || d.context == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return render(slices.DeleteFunc(d.context.Touch(name), func(doc budget.Doc) bool { return doc.Path == name }))
}

// render gives each document a text of its own, since a cut shortens a long one.
func render(docs []budget.Doc) (texts []string) {
	var offers []budget.Doc
	for _, doc := range docs {
		if doc.Part == budget.Description {
			offers = append(offers, doc)
		} else {
			texts = append(texts, "# Project instructions\n"+budget.Render([]budget.Doc{doc}))
		}
	}
	if offers != nil {
		texts = append(texts, "# Skills\n"+budget.Render(offers))
	}
	return texts
}
