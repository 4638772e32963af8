package clients

import (
	"fmt"

	"github.com/weir/weir/weirtest"
)

// call formats a tool's input. For the text in these tests, %q gives JSON.
func call(tool, input string, args ...any) weirtest.Call {
	return weirtest.Call{Name: tool, Input: fmt.Sprintf(input, args...)}
}

// grepWith searches through an agent's shell tool.
func grepWith(shell func(command string) weirtest.Call) func(dir, pattern string) weirtest.Call {
	return func(dir, pattern string) weirtest.Call { return shell(fmt.Sprintf("grep -rn '%s' %s", pattern, dir)) }
}

type mcpInput struct {
	Handle  string `json:"handle"`
	Pattern string `json:"pattern,omitempty"`
	Lines   string `json:"lines,omitempty"`
}

// mcpNamed calls the tools of Weir's server by the prefix that an agent gives them.
func mcpNamed(prefix string) func(tool string, in mcpInput) weirtest.Call {
	return func(tool string, in mcpInput) weirtest.Call { return weirtest.Use(prefix+tool, in) }
}
