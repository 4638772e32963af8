package weir_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir"
	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

// The properties are seeded and quick by default. -rapid.seed and -rapid.checks search further.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "12"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A branch is one history among those that a random run keeps going.
type branch struct {
	*agent
	words, results []string
	// earlier are the states that it can be rewound to.
	earlier []branch
}

func (b branch) copy() branch {
	return branch{b.fork(), slices.Clone(b.words), slices.Clone(b.results), slices.Clone(b.earlier)}
}

// wander takes agents through random work, with all that clients do on the way,
// and calls after with each history that was just sent.
func wander(t *rapid.T, r *rig, after func(b branch, sent []byte)) {
	d := rapid.SampledFrom(dialects).Draw(t, "dialect")
	branches := []branch{{agent: r.agent(d, "Mend the weir.")}}
	for range rapid.IntRange(20, 45).Draw(t, "steps") {
		b := &branches[rapid.IntRange(0, len(branches)-1).Draw(t, "branch")]
		n := int(r.ids.Add(1))
		switch rapid.IntRange(0, 19).Draw(t, "event") {
		case 0:
			r.restart()
		case 1:
			r.clock.Add(7200)
		case 2: // a retry
			b.fork().step("Lost on the way.")
		case 3:
			if len(b.earlier) > 0 {
				*b = rapid.SampledFrom(b.earlier).Draw(t, "rewind").copy()
			}
		case 4:
			branches = append(branches, b.copy())
			b = &branches[len(branches)-1]
		case 5: // another conversation with the same opening
			branches = append(branches, branch{agent: r.agent(d, "Mend the weir.")})
			b = &branches[len(branches)-1]
		case 6, 7, 8:
			words := fmt.Sprintf("Rule %d: %s.", n, rapid.SampledFrom([]string{"keep <b> & \"quotes\"", "테스트를 지우지 마세요", "不要改迁移\n\t第二行"}).Draw(t, "words"))
			b.say(words)
			b.words = append(b.words, words)
		}
		before, sent := b.copy(), b.body()
		var uses []use
		for i := range rapid.IntRange(1, 3).Draw(t, "calls") {
			size := rapid.SampledFrom([]int{0, 20, 400, 900, 1500, 4000}).Draw(t, "size")
			uses = append(uses, bash(fmt.Sprint("make ", n, i), filler(10*n+i, size)))
		}
		b.step("Working.", uses...)
		after(*b, sent)
		b.earlier = append(b.earlier, before)
		for _, u := range uses {
			b.results = append(b.results, u.result)
		}
	}
}

func property(t *testing.T, check func(*rapid.T)) {
	t.Parallel()
	rapid.Check(t, check)
}

func TestPromiseUntouched(t *testing.T) {
	property(t, func(t *rapid.T) {
		r := newRig(t)
		touched := false
		wander(t, r, func(b branch, sent []byte) {
			touched = touched || r.cuts() > 0 || strings.Contains(b.got.Text(), "[Weir kept")
			if !touched && !bytes.Equal(b.got.Body, sent) {
				t.Fatalf("the body changed:\n%s\n%s", sent, b.got.Body)
			}
		})
	})
}

func TestPromiseAppendOnly(t *testing.T) {
	property(t, func(t *rapid.T) {
		r := newRig(t)
		digest := func(request *weirtest.Request) string {
			return regexp.MustCompile(`(?s)<weir-data>.*are out of view.*?guess`).FindString(request.Text())
		}
		announced, cuts := map[string]bool{}, 0
		wander(t, r, func(b branch, _ []byte) {
			now := digest(b.got)
			announced[now] = announced[now] || r.cuts() > cuts
			cuts = r.cuts()
			switch {
			case b.before == nil:
			case now == digest(b.before) && !b.continues():
				t.Fatalf("a request between cuts doesn't extend the last")
			case now != digest(b.before) && !announced[now]:
				t.Fatalf("the digest changed with no cut")
			}
		})
	})
}

func TestPromiseValid(t *testing.T) {
	property(t, func(t *rapid.T) {
		r := newRig(t, func(r *rig) {
			r.options.KeepHalf = rapid.Bool().Draw(t, "keep half")
			r.options.Recall = rapid.SampledFrom([]weir.Recall{weir.RecallFiles, weir.RecallMCP, weir.RecallNone}).Draw(t, "recall")
		})
		wander(t, r, func(branch, []byte) {
			if totals := r.provider.Totals(); totals.Rejected > 0 || totals.Dropped > 0 {
				t.Fatalf("the provider objected: %+v", totals)
			}
		})
	})
}

// pointedTo returns the text of all that a view names in the store.
func pointedTo(t tb, r *rig, shown string) string {
	var b strings.Builder
	for _, path := range regexp.MustCompile(regexp.QuoteMeta(r.dir)+`[\w/\\.-]*\w`).FindAllString(shown, -1) {
		for _, text := range files(t, path) {
			b.WriteString(text)
		}
	}
	return b.String()
}

func TestPromiseNothingLost(t *testing.T) {
	property(t, func(t *rapid.T) {
		r := newRig(t)
		wander(t, r, func(b branch, _ []byte) {
			reachable := b.got.Text() + pointedTo(t, r, b.got.Text())
			for _, result := range b.results {
				// Gemini's results are shown as the JSON that wraps them.
				if !strings.Contains(reachable, result) && !strings.Contains(reachable, strings.ReplaceAll(result, "\n", `\n`)) {
					t.Fatalf("%.20q is neither in view nor in a file that the view names", result)
				}
			}
		})
	})
}

func TestPromiseVoice(t *testing.T) {
	property(t, func(t *rapid.T) {
		wander(t, newRig(t), func(b branch, _ []byte) {
			inOrder(t, b.spoken(), append([]string{"Mend the weir."}, b.words...)...)
			lacks(t, b.spoken(), "output ")
		})
	})
}

// flaky is a store whose disk fills.
type flaky struct {
	store.Store
	full, buggy atomic.Bool
}

func (f *flaky) Append(ctx context.Context, ref store.Ref, at store.Cursor, durable bool, entries ...*store.Entry) error {
	switch {
	case f.buggy.Load() && entries[0].Request == nil:
		panic("oops")
	case f.full.Load():
		return syscall.ENOSPC
	}
	return f.Store.Append(ctx, ref, at, durable, entries...)
}

func (f *flaky) WriteFile(ctx context.Context, ref store.Ref, name string, data []byte) error {
	if f.full.Load() {
		return syscall.ENOSPC
	}
	return f.Store.WriteFile(ctx, ref, name, data)
}

func withFlaky(f *flaky) func(*rig) {
	return func(r *rig) { f.Store, r.options.Store = r.options.Store, f }
}

func TestPromiseOutOfTheWay(t *testing.T) {
	property(t, func(t *rapid.T) {
		var disk flaky
		r := newRig(t, withFlaky(&disk))
		// A request that went out unlogged, and is then repeated by a fork, can get another view.
		r.mayDrop = true
		wander(t, r, func(b branch, _ []byte) {
			inOrder(t, b.spoken(), b.words...)
			if r.provider.Totals().Rejected > 0 && !strings.Contains(r.logged(), "the provider refused") {
				t.Fatalf("the provider objected: %+v", r.provider.Totals())
			}
			trouble := rapid.IntRange(0, 7).Draw(t, "trouble")
			disk.full.Store(trouble == 0)
			disk.buggy.Store(trouble == 1)
		})
	})
}

func TestPromisePrivate(t *testing.T) {
	property(t, func(t *rapid.T) {
		r := newRig(t)
		numbers := regexp.MustCompile(`output \d+:|Rule \d+:`)
		wander(t, r, func(b branch, _ []byte) {
			own := strings.Join(slices.Concat(b.results, b.words, []string{"output 0:"}), "")
			for _, found := range numbers.FindAllString(b.got.Text(), -1) {
				if !strings.Contains(own, found) {
					t.Fatalf("the view holds %q, from another history", found)
				}
			}
		})
		for path, text := range files(t, r.dir) {
			lacks(t, text+r.logged(), "dummy")
			for ; path != filepath.Dir(r.dir) && runtime.GOOS != "windows"; path = filepath.Dir(path) {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
					t.Fatalf("%s is open to others: %v", path, err)
				}
			}
		}
	})
}

func TestPromiseHonest(t *testing.T) {
	property(t, func(t *rapid.T) {
		r := newRig(t)
		wander(t, r, func(b branch, _ []byte) {
			a, u := r.account(), b.got.Usage
			if a.Usage.Input != u.Prompt() || a.Usage.CacheRead != u.CacheRead || a.Usage.CacheWrite != u.CacheWrite {
				t.Fatalf("the account has %+v, and the provider reported %+v", a.Usage, u)
			}
			if want := (models.Table{}).Lookup(a.Model).Bill(a.Usage).Total(); a.Spent != want || want == 0 {
				t.Fatalf("spent %v, want %v", a.Spent, want)
			}
			if a.With == a.Without && a.Cut == view.NoCut && a.Saved != 0 {
				t.Fatalf("an unchanged request saved %v", a.Saved)
			}
		})
	})
}

// The estimate is checked against the same work done with no gateway.
func TestSavingMatchesARunWithoutWeir(t *testing.T) {
	for _, shadow := range []bool{false, true} {
		t.Run(fmt.Sprint("shadow=", shadow), func(t *testing.T) {
			t.Parallel()
			run := func(change func(*rig)) (r *rig, spent, saved float64) {
				r = newRig(t, defaults, change)
				r.agent(wire.Anthropic, "Mend the weir.").work(120)
				for _, a := range r.accounts {
					spent, saved = spent+a.Spent, saved+a.Saved
				}
				return r, spent, saved
			}
			with, spentWith, saved := run(func(*rig) {})
			without, spentWithout, wouldSave := run(func(r *rig) { r.options.Shadow = true })
			if shadow {
				saved = wouldSave
			}
			if truth := spentWithout - spentWith; truth <= 0 || math.Abs(saved-truth) > truth/10 {
				t.Errorf("estimated a saving of %.3f, and it was %.3f", saved, truth)
			}
			if shown, cut := without.provider.Totals().Peak, with.provider.Totals().Peak; shown < 120_000 || cut > 50_000 {
				t.Errorf("the peak was %d in shadow, and %d for real", shown, cut)
			}
			if i := slices.IndexFunc(with.accounts, func(a weir.Account) bool { return a.Cut != view.NoCut }); with.accounts[i].Saved >= 0 && with.accounts[i].Usage.CacheWrite > 2500 {
				t.Errorf("the first cut wrote %d tokens and claims to have saved %v", with.accounts[i].Usage.CacheWrite, with.accounts[i].Saved)
			}
		})
	}
}
