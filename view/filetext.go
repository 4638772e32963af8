package view

import (
	"strings"

	"github.com/weir/weir/wire"
)

// fileText takes a client's wrapping and line numbers off a file's text. first
// is the number of its first line, or 0 if they have none.
func fileText(output string) (lines []string, first int) {
	all := strings.Split(strings.TrimSuffix(unwrap(output), "\n"), "\n")
	next := 0
	for _, line := range all {
		if n, text, ok := numbered(line); ok {
			if first == 0 {
				first = n
			} else if n != next {
				lines = append(lines, gap)
			}
			lines, next = append(lines, text), n+1
		}
	}
	// Data whose rows start with a number isn't counted up line by line.
	if len(lines) >= len(all)-8 && len(lines)*2 >= len(all) && next > first && strings.Count(strings.Join(lines, "\n"), gap)*4 < len(lines) {
		return lines, first
	}
	return all, 0
}

// gap stands for lines that are not known.
const gap = "⋮"

func numbered(line string) (n int, text string, ok bool) {
	text = strings.TrimLeft(line, " ")
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	if digits == 0 || digits > 7 {
		return 0, "", false
	}
	for _, c := range text[:digits] {
		n = n*10 + int(c-'0')
	}
	for _, separator := range []string{"\t", "→", ": ", "| "} {
		if rest, ok := strings.CutPrefix(text[digits:], separator); ok {
			return n, rest, true
		}
	}
	return n, "", digits == len(text)
}

// unwrap removes what clients print around an output.
func unwrap(output string) string {
	if strings.Contains(prefix(output, 200), `"output":"`) {
		if inner := args(wire.Args(output[max(0, strings.IndexByte(output, '{')):])).get("output"); inner != "" {
			return inner
		}
	}
	for _, lead := range []string{"\nOutput:\n", "\nOutput: ", "<output>\n", "</type>\n<content>\n", "FILE CONTENT (truncated) ---\n", "total lines.\n\n---\n\n"} {
		if i := strings.Index(prefix(output, 700), lead); i >= 0 {
			output = output[i+len(lead):]
			break
		}
	}
	for _, trailer := range []string{"</output>", "\nProcess Group PGID:", "\n</" + untrusted, "\n\n[Showing lines ", "\n\n(End of file", "\n\n(Showing lines"} {
		if i := strings.LastIndex(suffix(output, 200), trailer); i >= 0 {
			output = output[:len(output)-len(suffix(output, 200))+i]
		}
	}
	if strings.Contains(suffix(output, 15), " to continue") {
		if i := strings.LastIndex(output, "\n\n["); i >= 0 {
			return output[:i]
		}
	}
	return output
}
