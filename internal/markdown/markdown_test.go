package markdown

import (
	"strings"
	"testing"
)

// Whatever is found is where its offset says.
func FuzzScan(f *testing.F) {
	f.Add("---\nglobs: *.ts\n---\n# A\n[x](<a b.md>) `[y](z)`\n```\n# B\n```\n<!-- c -->\n# C\n[r]: d.md\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range Links(text) {
			if !strings.HasPrefix(text[link.Offset:], link.Target) {
				t.Errorf("%+v is misplaced", link)
			}
		}
		var tail strings.Builder
		for _, s := range Sections(text) {
			tail.WriteString(s.Text)
		}
		if !strings.HasSuffix(text, tail.String()) || len(WithoutComments(text)) > len(text) {
			t.Error("text was invented")
		}
		if fields, err := Front(text); err != nil && fields != nil {
			t.Error("broken front matter gave fields")
		}
	})
}
