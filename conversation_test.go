package weir_test

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

// converse takes steps straight against the provider, with a as the sender.
func converse(t *testing.T, c *weir.Conversation, a *agent, steps int) {
	t.Helper()
	a.URL = a.rig.upstream
	for range steps {
		v, err := c.View(t.Context())
		check(t, errors.Join(err, v.Trouble))
		a.expect(weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{{Name: "Bash"}}})
		_, text := a.post(v.Body)
		reply := a.Dialect.Reply([]byte(text))
		if reply == nil || a.got.Dropped > 0 || a.before != nil && a.continues() != (v.Cut == view.NoCut) {
			t.Fatalf("cut %q: %s", v.Cut, text)
		}
		last := reply[len(reply)-1].Blocks
		result := wire.Answer(last[len(last)-1], filler(int(a.rig.ids.Add(1)), 1000))
		check(t, c.Report(t.Context(), v, a.Dialect.Usage([]byte(text))))
		check(t, c.Append(t.Context(), append(reply, wire.Message{Role: wire.User, Blocks: []wire.Block{result}})...))
	}
}

func TestConversationResumes(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t)
		a := r.agent(d, "")
		c, err := weir.Open(r.options, d, a.Request)
		check(t, err)
		check(t, c.Append(t.Context(), wire.Say(wire.User, "Mend the weir.")))
		converse(t, c, a, 3)
		check(t, c.Append(t.Context(), wire.Say(wire.Assistant, "Shall I go on?"), wire.Say(wire.User, "Yes, but mind the fish.")))
		for range 3 {
			converse(t, c, a, 9)
			c, err = weir.Resume(t.Context(), r.options, c.ID(), d, a.Request)
			check(t, err)
		}
		inOrder(t, a.got.Text(), "Mend the weir.", "Shall I go on?", "mind the fish")

		// The log gives again what the model got.
		log, err := weir.ReadLog(t.Context(), r.options.Store, store.Ref{ID: c.ID()})
		check(t, err)
		for _, m := range log.View(log.Requests[len(log.Requests)-1]) {
			if raw := d.Encode(m)[0]; !bytes.Contains(a.got.Body, raw) && d != wire.Anthropic {
				t.Fatalf("the model never got %.300s", raw)
			}
		}
		if len(log.Requests) != 30 || log.Cuts != r.cuts() || log.Cuts < 3 {
			t.Errorf("%d requests and %d cuts logged, of %d", len(log.Requests), log.Cuts, r.cuts())
		}
	})
}

func TestCutOnDemand(t *testing.T) {
	t.Parallel()
	r := newRig(t, defaults)
	a := r.agent(wire.Anthropic, "")
	c, err := weir.Open(r.options, a.Dialect, a.Request)
	check(t, err)
	if _, err := c.View(t.Context()); err == nil {
		t.Error("an empty conversation has a view")
	}
	check(t, c.Append(t.Context(), wire.Say(wire.User, "Mend the weir.")))
	converse(t, c, a, 8)
	v, err := c.Cut(t.Context())
	check(t, err)
	if v.Cut != view.Requested || v.Tokens > a.got.Usage.Prompt()/2 {
		t.Errorf("cut %q left %d of %d tokens", v.Cut, v.Tokens, a.got.Usage.Prompt())
	}
	converse(t, c, a, 2)

	check(t, os.RemoveAll(r.dir))
	if _, err := c.View(t.Context()); !errors.As(err, new(*weir.UnreadableError)) {
		t.Errorf("with its hidden steps deleted, the view's error is %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	o := weir.Options{Store: store.Folder(t.TempDir())}
	_, err := weir.Resume(t.Context(), o, "0123456789ab", wire.Chat, wire.Request{})
	inOrder(t, err.Error(), "no conversation 0123456789ab")
	_, err = weir.Open(o, wire.Chat, wire.Request{Tools: []wire.Tool{{Name: "t", Schema: []byte("{")}}})
	inOrder(t, err.Error(), `tool "t"`)
	o.Recall = "disk"
	_, err = weir.NewTransport(nil, o)
	inOrder(t, err.Error(), `"disk"`, "files, mcp or none")
}
