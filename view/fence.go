package view

import "strings"

// untrusted is the tag in which Gemini CLI wraps what tools print.
const untrusted = "untrusted_context"

// fence puts text that the user didn't write between tags that it can't close
// or imitate. Escaping does this where a secret tag would not: a tool can read
// an earlier digest and learn the secret.
func fence(tag, attributes, text string) string {
	return tagged(tag, attributes, defang(text))
}

// Reminder wraps an instruction from the agent's own program, as clients do. The
// text may come from a repository, and can't break out.
func Reminder(text string) string {
	return openReminder + "\n" + defang(strings.TrimSpace(text)) + "\n" + shutReminder
}

func tagged(tag, attributes, text string) string {
	if attributes != "" {
		attributes = " " + attributes
	}
	return "<weir-" + tag + attributes + ">\n" + text + "\n</weir-" + tag + ">\n"
}

// defang escapes the start of the given tags, or of all that carry authority.
func defang(text string, tags ...string) string {
	if tags == nil {
		tags = []string{"weir-", "system-reminder", untrusted}
	}
	var b strings.Builder
	for {
		before, rest, ok := strings.Cut(text, "<")
		if b.WriteString(before); !ok {
			return b.String()
		}
		name := strings.ToLower(prefix(strings.TrimLeft(rest, "/ \t\r\n"), len(untrusted)))
		if hasAnyPrefix(name, tags...) {
			b.WriteString("&lt;")
		} else {
			b.WriteByte('<')
		}
		text = rest
	}
}
