// Package term formats what the commands print.
package term

import (
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Columns returns the width of w's terminal, or 100 if it has none.
func Columns(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return 100
}

// A Style colours text, or leaves it alone if it is false.
type Style bool

// StyleOf colours only on a terminal, and never under NO_COLOR.
func StyleOf(w io.Writer) Style {
	return Style(Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// A Look is an SGR parameter.
type Look string

// The looks.
const (
	Bold   Look = "1"
	Dim    Look = "2"
	Red    Look = "31"
	Green  Look = "32"
	Yellow Look = "33"
	Cyan   Look = "36"
)

// In returns text in a look.
func (s Style) In(look Look, text string) string {
	if !s || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

// Safe spells out the control characters of text from a log or a model, so
// that a terminal shows them and doesn't obey them. Newlines and tabs stay.
func Safe(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line makes text safe, flattens it, and clips it to a number of columns.
func Line(text string, columns int) string {
	text = Safe(strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), 16*columns)], "")), " "))
	for i, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns--; columns < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

// Number writes n with thousands separators.
func Number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Tokens writes a count in a few characters: 950, 9.5k, 128k, 1.2M.
func Tokens(n int) string {
	switch size := math.Abs(float64(n)); {
	case size >= 999_500:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case size >= 9_950:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	case size >= 1_000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return strconv.Itoa(n)
}

// Dollars writes an amount with enough digits to show a small one.
func Dollars(amount float64) string {
	sign, size := "", math.Abs(amount)
	if amount <= -0.00005 {
		sign = "-"
	}
	if size >= 0.00005 && size < 0.01 {
		return fmt.Sprintf("%s$%.4f", sign, size)
	}
	return fmt.Sprintf("%s$%.2f", sign, size)
}

// Count writes n with its noun: 1 cut, 2 cuts.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
