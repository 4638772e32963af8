// Package mcphub lets an agent use MCP servers from its shell, so that they add
// nothing to its tool list. The agent's process holds the connections: servers
// keep their state, and the shell needs no network.
package mcphub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Options configure a Hub.
type Options struct {
	// Workspace is where servers run, and Scratch where their pictures are saved.
	Workspace, Scratch string
	Env                []string
	// Approve asks the user before a repository's own server starts.
	Approve func(question string) bool
}

// A Hub connects to each server when it is first needed. It must be closed.
type Hub struct {
	options Options
	servers map[string]server
	// unread is what was wrong with the files.
	unread error
	// life ends with Close.
	life context.Context
	end  context.CancelFunc

	mu       sync.Mutex
	sessions map[string]*mcp.ClientSession
}

// New reads the lists of servers, once: a command can't add one later.
func New(o Options) *Hub {
	h := &Hub{options: o, sessions: map[string]*mcp.ClientSession{}}
	h.servers, h.unread = readServers(o.Workspace)
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Servers returns their names.
func (h *Hub) Servers() []string { return slices.Sorted(maps.Keys(h.servers)) }

// Close ends every server.
func (h *Hub) Close() {
	h.end()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, session := range h.sessions {
		session.Close()
	}
}

// Trust approves the repository's servers as they are now defined, and describes them.
func (h *Hub) Trust() (approved []string, err error) {
	for _, name := range h.Servers() {
		if s := h.servers[name]; s.repository != "" {
			approved, err = append(approved, name+" "+s.String()), errors.Join(err, s.trust())
		}
	}
	return approved, errors.Join(err, h.unread)
}

func (h *Hub) session(name string) (*mcp.ClientSession, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if session := h.sessions[name]; session != nil {
		return session, nil
	}
	s := h.servers[name]
	if !s.trusted() {
		if !h.options.Approve(fmt.Sprintf("Start this repository's MCP server %q, outside the sandbox?\n%s", name, s)) {
			return nil, errors.New("it is the repository's own, and needs the user's approval: they can run `weir mcp trust`")
		}
		_ = s.trust() // unsaved, it is asked again next time
	}
	var stderr tail
	transport, err := s.transport(h.options.Workspace, h.options.Env, &stderr)
	if err != nil {
		return nil, err
	}
	// A stream of events lasts as long as this context, so only a slow start ends it.
	ctx, cancel := context.WithCancel(h.life)
	defer time.AfterFunc(time.Minute, cancel).Stop()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "weir"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("it did not start: %w %s", err, stderr.String())
	}
	h.sessions[name] = session
	go func() { // a server that ends is started again when next needed
		_ = session.Wait()
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.sessions, name)
	}()
	return session, nil
}

// A tail keeps the end of what a server prints.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-1000):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
