package table

import (
	"maps"
	"testing"
	"unicode"
)

// The figures are the number and the sum of the code points that tiktoken
// 0.14.0's regular expressions match for each class.
func TestClassesMatchTiktoken(t *testing.T) {
	type census struct{ count, sum int64 }
	want := map[Class]census{
		Upper:    {1889, 87144871},
		Lower:    {2258, 104713123},
		Caseless: {136881, 15049071264},
		Mark:     {2501, 316771473},
		Number:   {1911, 110651895},
		Newline:  {2, 23},
		Space:    {23, 141563},
	}
	got := map[Class]census{}
	for r := range unicode.MaxRune + 1 {
		if class := ClassOf(r); class != Symbol {
			got[class] = census{got[class].count + 1, got[class].sum + int64(r)}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
