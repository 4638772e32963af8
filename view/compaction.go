package view

import (
	"regexp"
	"sync"

	"github.com/weir/weir/wire"
)

// AsksForSummary reports whether a step ends in the client's own request to
// compact the conversation.
func (s Step) AsksForSummary() bool {
	for _, b := range blocks(s.Back) {
		if b.Name == wire.CompactionTrigger || b.Kind == wire.Text && asksForSummary(b.Text) {
			return true
		}
	}
	return false
}

func asksForSummary(text string) bool {
	return containsAny(text, "Your task is to create a detailed summary of the conversation", "CONTEXT CHECKPOINT COMPACTION",
		"generate the updated <state_snapshot>", "generate the <state_snapshot>", "Critically evaluate the <state_snapshot>")
}

// Continues reports whether an opening takes over from a conversation that its
// client compacted.
func (s Step) Continues() bool {
	for role, b := range blocks(s.Back) {
		if role == wire.User && (b.Kind == wire.Standing || b.Kind == wire.Text && (isSummary(b.Text) || summaryHeading().MatchString(prefix(b.Text, 200)))) {
			return true
		}
	}
	return false
}

// isSummary knows the openings that clients write after compacting.
func isSummary(text string) bool {
	return hasAnyPrefix(text, "This session is being continued from a previous conversation", "Another language model started to solve",
		"The conversation history before this point was compacted", "<state_snapshot>")
}

// summaryHeading knows other clients' by a heading. A request for a summary has none.
var summaryHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*((here is a |context |conversation |previous conversation )?summary( of (the|our)[\w ]* (conversation|session|work)[\w ]*)?\s*[:>\]\n.]|what did we do so far\?)`)
})
