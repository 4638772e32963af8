package why

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// particles are Korean's, the longer first. They attach to words, and spacing
// varies, so they are dropped wherever they occur, from question and text alike.
var particles = sync.OnceValue(func() []string {
	return strings.Fields("에서 에게 께서 한테 부터 까지 처럼 보다 으로 이랑 은 는 이 가 을 를 의 에 도 로 와 과 만 랑")
})

// fold appends text to dst without its case, spacing, punctuation and
// particles. If at is not nil, it gets the offset in text of each byte.
func fold(dst []byte, text string, at *[]int, keepParticles bool) []byte {
	skip := 0
	for i, r := range text {
		if r >= '가' && i >= skip && !keepParticles {
			if p := slices.IndexFunc(particles(), func(p string) bool { return strings.HasPrefix(text[i:], p) }); p >= 0 {
				skip = i + len(particles()[p])
			}
		}
		if i < skip || !isWord(r) {
			continue
		}
		dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
		for at != nil && len(*at) < len(dst) {
			*at = append(*at, i)
		}
	}
	return dst
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// A Phrase finds words whatever their case, spacing, punctuation and particles.
// It is not safe for concurrent use.
type Phrase struct {
	folded string
	// short is set if little would be left without what look like particles.
	short  bool
	buffer []byte
}

// NewPhrase returns the phrase, or nil if it has no letter or digit.
func NewPhrase(words string) *Phrase {
	words = norm.NFKC.String(words)
	p := &Phrase{folded: string(fold(nil, words, nil, false))}
	if p.short = utf8.RuneCountInString(p.folded) < 2; p.short {
		p.folded = string(fold(nil, words, nil, true))
	}
	if p.folded == "" {
		return nil
	}
	return p
}

// Quote returns the first match in text with the rest of its line, or "".
func (p *Phrase) Quote(text string) string {
	text = norm.NFKC.String(text)
	p.buffer = fold(p.buffer[:0], text, nil, p.short)
	folded := string(p.buffer)
	if !strings.Contains(folded, p.folded) {
		return ""
	}
	var at []int
	fold(nil, text, &at, p.short)
	for from := 0; ; from++ {
		i := strings.Index(folded[from:], p.folded)
		if i < 0 {
			return ""
		}
		from += i
		// "ever touch" is not in "never touch". Scripts without spaces have no such edge.
		start := at[from]
		if before, _ := utf8.DecodeLastRuneInString(text[:start]); !isWord(before) || before > unicode.MaxLatin1 || text[start] >= utf8.RuneSelf {
			return around(text, start, at[from+len(p.folded)-1])
		}
	}
}

// around returns the lines of text that hold a span, clipped where they are long.
func around(text string, start, end int) string {
	const margin = 120
	before, after := text[:start], text[end:]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	if len(before) > margin {
		before = "…" + before[len(before)-margin:]
	}
	if len(after) > margin {
		after = after[:margin] + "…"
	}
	return strings.TrimSpace(strings.ToValidUTF8(before+text[start:end]+after, ""))
}

// common are the words that say what to do with a subject, not what it is.
const common = " a about all also always an and any anything are as at avoid be before but by can change could did do does don dont edit ever " +
	"for from go had has have i if in instead into is it its just keep let make may me modify must my need never no not now of on only or our please " +
	"run s should so sure t than that the them then there these they this to touch up us use was we were what when will with without would you your " +
	"절대 항상 반드시 제발 마 마라 마세요 말것 말고 말아줘 것 하지 해 해줘 하세요 해주세요 건드리지 수정하지 쓰지 사용하지 "

// subject returns the stems of the words that a text is about.
func subject(text string) (stems []string) {
	endings := append([]string{"ing", "ed", "es", "s", "e"}, particles()...)
	for word := range strings.FieldsFuncSeq(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool { return !isWord(r) }) {
		if strings.Contains(common, " "+word+" ") {
			continue
		}
		for _, ending := range endings {
			least := 3
			if ending[0] >= utf8.RuneSelf {
				least = 2
			}
			if stem, ok := strings.CutSuffix(word, ending); ok && utf8.RuneCountInString(stem) >= least {
				word = stem
				break
			}
		}
		stems = append(stems, word)
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// closest returns the sentence of text that has the most of the stems, and how many.
func closest(text string, stems []string) (quote string, most int) {
	for line := range strings.Lines(text) {
		for sentence := range strings.SplitAfterSeq(line, ". ") {
			words := subject(sentence)
			shared := slices.DeleteFunc(slices.Clone(stems), func(stem string) bool {
				// Korean, Chinese and Japanese run words together.
				return !slices.Contains(words, stem) && (stem[0] < 0xe0 || !strings.Contains(strings.Join(words, ""), stem))
			})
			if len(shared) > most {
				at := min(max(0, strings.Index(strings.ToLower(sentence), shared[0])), len(sentence))
				quote, most = around(sentence, at, at), len(shared)
			}
		}
	}
	return quote, most
}
