package mcphub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/internal/sandbox"
	"github.com/weir/weir/wire"
)

// SocketVariable tells `weir mcp` that it runs in an agent's shell, and where the hub is.
const SocketVariable = "WEIR_MCP_SOCKET"

// LargestArgs bounds a call's arguments.
const LargestArgs = 16 << 20

type answer struct{ Text, Error string }

// Listen takes commands on a socket in the scratch folder until Close. It
// returns the variables by which a shell finds it, and finds weir.
func (h *Hub) Listen() (env []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(h.options.Scratch, "mcp.sock")
	env = []string{SocketVariable + "=" + path, "PATH=" + sandbox.Getenv(h.options.Env, "PATH") + string(filepath.ListSeparator) + filepath.Dir(self)}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return env, err
	}
	context.AfterFunc(h.life, func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go h.serve(conn)
		}
	}()
	return env, nil
}

func (h *Hub) serve(conn net.Conn) {
	defer conn.Close()
	var c Command
	if json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(conn, 2*LargestArgs), wire.Lenient), &c) != nil {
		return
	}
	ctx, cancel := context.WithCancel(h.life)
	defer cancel()
	go func() { // a command that is killed ends its call
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	text, err := h.Do(ctx, c)
	a := answer{Text: text}
	if err != nil {
		a.Error = err.Error()
	}
	_ = json.MarshalWrite(conn, a, wire.Lenient) // the command may have left
}

// Send gives a command to the hub at a socket, and returns as [Hub.Do] does.
func Send(socket string, c Command) (string, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return "", fmt.Errorf("the agent's MCP connections can't be reached: %w", err)
	}
	defer conn.Close()
	var a answer
	if err = json.MarshalWrite(conn, c, wire.Lenient); err == nil {
		err = json.UnmarshalRead(conn, &a, wire.Lenient)
	}
	if a.Error != "" {
		err = errors.New(a.Error)
	}
	return a.Text, err
}
