package weirtest

import "slices"

// A mispairing is a way in which calls and results fail to match.
type mispairing int

const (
	paired mispairing = iota
	unanswered
	unasked
	repeatedCall
	repeatedResult
)

// pair checks that every call has a unique id and one result, and that nothing
// but results and the rest of the call's own turn comes between the two. It
// returns the first fault and the blocks to blame.
func pair(blocks []Block) (mispairing, []Block) {
	var open []Block
	called := map[string]bool{}
	for _, b := range blocks {
		switch {
		case b.Kind == ToolResult:
			i := slices.IndexFunc(open, func(call Block) bool { return call.ID == b.ID })
			if i < 0 && called[b.ID] {
				return repeatedResult, []Block{b}
			}
			if i < 0 {
				return unasked, []Block{b}
			}
			open = slices.Delete(open, i, i+1)
		case len(open) > 0 && b.turn != open[0].turn:
			return unanswered, open
		case b.Kind == ToolCall && called[b.ID]:
			return repeatedCall, []Block{b}
		case b.Kind == ToolCall:
			called[b.ID] = true
			open = append(open, b)
		}
	}
	if len(open) > 0 {
		return unanswered, open
	}
	return paired, nil
}

func ids(blocks []Block) []string {
	list := make([]string, len(blocks))
	for i, b := range blocks {
		list[i] = b.ID
	}
	return list
}

// turns groups blocks by turn, leaving out the system's.
func turns(blocks []Block) [][]Block {
	var all [][]Block
	start := 0
	for i, b := range blocks {
		if i+1 < len(blocks) && blocks[i+1].turn == b.turn {
			continue
		}
		if b.Role != System {
			all = append(all, blocks[start:i+1])
		}
		start = i + 1
	}
	return all
}

// openSteps returns the assistant's turns since the user last spoke, which is
// the last user turn that holds no tool result.
func openSteps(blocks []Block) [][]Block {
	var steps [][]Block
	for _, turn := range turns(blocks) {
		if turn[0].Role == Assistant {
			steps = append(steps, turn)
		} else if only(turn, ToolResult) == nil {
			steps = nil
		}
	}
	return steps
}
