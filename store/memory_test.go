package store_test

import (
	"errors"
	"testing"

	"github.com/weir/weir/store"
)

func TestMemoryKeepsCursors(t *testing.T) {
	ctx, m, ref := t.Context(), &store.Memory{}, store.Ref{ID: "a"}
	start, turn := &store.Entry{Start: &store.Start{Epoch: "one"}}, &store.Entry{Turn: &store.Turn{ID: "t"}}
	if err := m.Append(ctx, ref, store.Cursor{}, true, start, turn); err != nil {
		t.Fatal(err)
	}
	var read []*store.Entry
	for e := range m.Read(ctx, ref, start.End) {
		read = append(read, e)
	}
	if all, _ := m.List(ctx); len(read) != 1 || read[0].Turn.ID != "t" || len(all) != 1 {
		t.Errorf("read %v of %v", read, all)
	}
	if err := m.Append(ctx, ref, start.End, true, &store.Entry{}); !errors.Is(err, store.ErrConflict) {
		t.Errorf("appending at an old cursor gave %v", err)
	}
	if err := errors.Join(m.Forget(ctx, ref), m.Append(ctx, ref, turn.End, true, &store.Entry{})); !errors.Is(err, store.ErrGone) {
		t.Errorf("appending to a forgotten log gave %v", err)
	}
}

func TestMemoryLinks(t *testing.T) {
	m := &store.Memory{}
	for _, c := range []struct {
		mode        store.LinkMode
		value, want string
	}{{store.Never, "a", ""}, {store.IfUnset, "b", "b"}, {store.IfUnset, "c", "b"}, {store.Always, "d", "d"}} {
		if got, _ := m.Link(t.Context(), "p", "key", c.value, c.mode); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
