package shell

import (
	"fmt"
	"strings"
	"sync"
)

// keep is how many bytes are kept from each end of a command's unread output.
const keep = 4 << 20

// An output holds what a command has printed and the model has not yet read.
type output struct {
	mu         sync.Mutex
	head, tail []byte
	dropped    int
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(p), keep-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if extra := len(o.tail) - keep; extra > 0 {
		o.tail, o.dropped = o.tail[extra:], o.dropped+extra
	}
	return len(p), nil
}

// take empties o, and returns its text as whole lines.
func (o *output) take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped > 0 {
		o.head = fmt.Appendf(o.head, "\n[%d bytes dropped; send output this long to a file]\n", o.dropped)
	}
	text := strings.ToValidUTF8(string(o.head)+string(o.tail), "\uFFFD")
	o.head, o.tail, o.dropped = nil, nil, 0
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}
