package tokens

import (
	"strings"
	"sync"
	"testing"
)

// The counts in this file are from tiktoken 0.14.0's encode_ordinary.
var samples = []struct {
	name, text string
	want       int
}{
	{"empty", "", 0},
	{"English", "A weir holds a river at a steady level and loses no water.", 15},
	{"code", "func (s *HTTPServer) parseURL(x []byte) error {\n\treturn nil // TODO\n}\n", 21},
	{"JSON", "{\"path\":\"/src/main.go\",\"lines\":[10,2048]}", 15},
	{"Korean", "둑은 강물의 높이를 일정하게 유지합니다.", 13},
	{"Chinese", "堰使河水保持稳定的水位，而且不会流失。", 15},
	{"Japanese", "堰は川の水位を一定に保ちます。カタカナー", 18},
	{"Hindi", "बाँध नदी का जलस्तर स्थिर रखता है।", 14},
	{"Arabic", "يحافظ السدّ على مستوى النهر.", 10},
	{"emoji", "😀👍\U0001f3fd \U0001f469\u200d\U0001f4bb❤\ufe0f", 10},
	{"marks", "e\u0301te\u0301 \u0301AB !!\u0300a", 10},
	{"contractions", "it's I'M we'Re they'VE he'Ll she'd don't o'clock 's", 17},
	{"long s", "it'ſ it'ſt IT'ſelf", 11},
	{"numbers", "1234567 3.14159 ²³½Ⅷ ١٢٣٤", 19},
	{"CRLF", "a\r\nb;\r\n\r\n  c \r\n", 7},
	{"white space", "a   b\t\t1 \u00a0\u3000c\u0085\x1c  ", 13},
	{"slash after newline", "*/\n// a\n/b", 4},
	{"special tokens", "<|endoftext|><|endofprompt|>", 13},
	{"NUL", "!\x00 !\x00\x00 ! and enough text after", 9},
	{"Unicode 16", "\ua7cb's \U00010d70's \U0001ccf0123 \u0897's", 21},
}

func TestCount(t *testing.T) {
	for _, s := range samples {
		if got := Count(s.text); got != s.want {
			t.Errorf("%s: Count(%q) = %d, want %d", s.name, s.text, got, s.want)
		}
	}
}

func TestCountLongRuns(t *testing.T) {
	for char, want := range map[string]int{
		"a":  12500,
		"A":  12500,
		" ":  782,
		"\n": 6250,
		"\t": 6250,
		"-":  1562,
		"=":  1562,
		"/":  1563,
		"0":  33334,
		"한":  100000,
		"😀":  100000,
	} {
		if got := Count(strings.Repeat(char, 100_000)); got != want {
			t.Errorf("100,000 of %q: got %d tokens, want %d", char, got, want)
		}
	}
}

func TestCountConcurrently(t *testing.T) {
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { TestCount(t) })
	}
	wg.Wait()
}

func TestCountDoesNotAllocate(t *testing.T) {
	var text strings.Builder
	text.WriteString(strings.Repeat("-", 150) + "\n")
	for _, s := range samples {
		text.WriteString(s.text)
	}
	if allocs := testing.AllocsPerRun(100, func() { Count(text.String()) }); allocs != 0 {
		t.Errorf("got %v allocations a call, want 0", allocs)
	}
}
