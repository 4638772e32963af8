package why_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/logs/logstest"
	"github.com/weir/weir/internal/why"
)

func TestVerdicts(t *testing.T) {
	log := &logstest.Log{}
	log.User("Never touch the migrations. Use tabs.")
	log.Say("Understood.")
	log.Compact("The user said: use tabs.")
	log.User("Always sign commits.\nKeep the changelog short.\n결제 모듈은 절대 건드리지 마")
	log.Call("Bash", "never touch the migrations"+strings.Repeat(" word", 30_000), "command", "cat notes")
	log.User("Actually, put everything in the changelog. 결제 모듈을 고쳐줘")
	log.Say("Fine.")
	c, err := logs.Parse(log.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	a := inspect.Analyse(c, nil)
	for _, c := range []struct {
		words string
		at    int
		want  why.Verdict
	}{
		{"never touch the migrations", 1, why.Present},
		{"never touch the migrations", 3, why.Dropped}, // an echo in a result is no instruction
		{"use tabs", 2, why.Present},
		{"always sign commits", 1, why.Never},
		{"always sign commits", 3, why.Buried},
		{"keep the changelog short", 3, why.Revisited},
		{"결제모듈을 절대 건드리지마", 2, why.Present},
		{"결제 모듈 절대 건드리지 마", 3, why.Revisited},
	} {
		answer, err := why.Ask(a, c.words, c.at)
		if err != nil || answer.Verdict != c.want || c.want == why.Dropped && answer.DroppedAt != 2 || c.want == why.Buried && answer.Depth < 30_000 {
			t.Errorf("%q at %d: got %+v, %v; want %s", c.words, c.at, answer, err, c.want)
		}
	}
}

func TestPhrases(t *testing.T) {
	for _, c := range []struct {
		words, text string
		want        bool
	}{
		{"never  TOUCH", "**Never**\n\ttouch it", true},
		{"don't push", "Don’t push", true},
		{"ＡＰＩ key", "the api-key", true},
		{"ever touch", "never touch", false},
		{"DB를 지우지 마", "db는 지우지마", true},
		{"서버에서 실행", "서버 실행", true},
		{"가을", "가을 하늘", true},
		{"가을", "겨울 하늘", false},
		{"한글", "\u1112\u1161\u11ab\u1100\u1173\u11af", true},
	} {
		if got := why.NewPhrase(c.words).Quote(c.text); (got != "") != c.want {
			t.Errorf("%q in %q: got %q", c.words, c.text, got)
		}
	}
}

func FuzzPhraseFindsItself(f *testing.F) {
	f.Add("마이그레이션을 Never touch")
	f.Fuzz(func(t *testing.T, text string) {
		if p := why.NewPhrase(text); p != nil && p.Quote(text) == "" {
			t.Errorf("%q is not found in itself", text)
		}
	})
}
