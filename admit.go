package weir

import (
	"context"
	"maps"
	"path"
	"path/filepath"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
)

// admit moves the last step's oversized results out of the view. Results that
// a model has seen stay, since its reasoning and the cache depend on them.
func (c *Conversation) admit(ctx context.Context, room int) error {
	last := len(c.turns) - 1
	head := c.turns[last].node
	if last == 0 || c.turns.endsInReply() || c.Recall == RecallNone || !view.MayAdmit(c.turns[last].tokens, room) ||
		head.children != nil || head.answered != nil {
		return nil
	}
	step := view.Step{N: last / 2, Reply: c.turns[last-1].messages(c.body.Dialect), Back: c.turns[last].messages(c.body.Dialect)}
	excerpts := view.Admit(step, room, c.wayBack(head, head.id.short()))
	maps.Copy(excerpts, head.excerpts)
	if len(excerpts) == len(head.excerpts) {
		return nil
	}
	for k, result := range results(step.Back) {
		if _, ok := excerpts[k+1]; ok && c.Recall == RecallFiles {
			name := path.Join(head.id.short(), view.ResultFile(step.N, k+1))
			if err := c.Store.WriteFile(ctx, c.thread.ref, name, []byte(result.Text)); err != nil {
				return err
			}
		}
	}
	return c.thread.commit(ctx, true, &store.Entry{Admit: &store.Admit{Turn: head.id.String(), Excerpts: excerpts}})
}

// wayBack leads to what the history that ends at head has stored in a folder.
func (c *Conversation) wayBack(head *node, folder string) view.WayBack {
	switch c.Recall {
	case RecallFiles:
		return view.WayBack{Dir: filepath.Join(c.Store.Dir(c.thread.ref), folder)}
	case RecallMCP:
		return view.WayBack{Handle: c.thread.ref.ID + "@" + head.id.short()}
	}
	return view.WayBack{}
}
