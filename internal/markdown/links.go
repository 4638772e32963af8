package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// A Link is a destination as it is written, without any angle brackets or quotes.
type Link struct {
	Target       string
	Offset, Line int
	// Enclosed says that the target may hold spaces.
	Enclosed bool
}

// The odd groups are enclosed destinations.
var destination = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\]\(\s*(?:<([^<>]+)>|((?:[^\s()<]|\([^\s()]*\))+)(?:\s*\)|\s+["'(]))` +
		`|^ {0,3}\[[^\]^][^\]]*\]:\s*(?:<([^<>]+)>|(\S+)(?:\s*$|\s+["'(]))` +
		`|\s(?:href|src)=["']([^"']+)["']`)
})

// Links returns the destinations of text's links, images, reference definitions
// and HTML tags, outside code.
func Links(text string) (links []Link) {
	for line := range Lines(text) {
		if line.Kind != Prose && line.Kind != HTML || !strings.ContainsAny(line.Text, "]=") {
			continue
		}
		for _, match := range destination().FindAllStringSubmatchIndex(line.Plain(), -1) {
			for group := 1; 2*group < len(match); group++ {
				if from, to := match[2*group], match[2*group+1]; from >= 0 {
					links = append(links, Link{line.Text[from:to], line.Offset + from, line.Number, group%2 == 1})
				}
			}
		}
	}
	return links
}

// Escape returns text as one line that Markdown shows as it is, in a table too.
func Escape(text string) string {
	var b strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune("\\`*_[]<>|&~$@#", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
