package weir_test

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/scripted"
	"github.com/weir/weir/view"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func TestFullDisk(t *testing.T) {
	t.Parallel()
	var disk flaky
	r := newRig(t, withFlaky(&disk))
	a := r.agent(wire.Anthropic, "Work.").workUntil(1)
	disk.full.Store(true)
	for range 8 {
		if a.step("", bash("make", filler(int(r.ids.Add(1)), 3000))); !a.continues() {
			t.Fatal("a request left the last committed view")
		}
	}
	lacks(t, a.got.Text(), "[Weir kept")
	if response, _ := a.post(a.body()); response.Header.Get(weir.TroubleHeader) == "" {
		t.Error("the response doesn't say so")
	}
	inOrder(t, r.logged(), "no space left")
	disk.full.Store(false)
	if a.work(1); r.account().Cut == view.NoCut {
		t.Error("no cut once there was room")
	}
}

func TestTwoGatewaysShareAStore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	urls := []string{r.url, serve(t, r.gateway())}
	a := r.agent(wire.Anthropic, "Work.")
	for range 30 {
		// Both get the same request at once, and must send the same view.
		racers := []*agent{a.fork(), a.fork()}
		var wg sync.WaitGroup
		for i, racer := range racers {
			racer.URL = urls[i]
			wg.Go(func() {
				if err := racer.try("", bash("make", filler(int(r.ids.Add(1)), 1000))); err != nil {
					t.Error(err)
				}
			})
		}
		if wg.Wait(); t.Failed() || !bytes.Equal(racers[0].got.Body, racers[1].got.Body) {
			t.Fatal("the gateways disagree")
		}
		a = racers[r.ids.Load()/4%2]
	}
	if r.cuts() < 3 {
		t.Errorf("only %d cuts", r.cuts())
	}
}

func TestTornLastLine(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Anthropic, "Work.").workUntil(1)
	log, err := os.OpenFile(r.logPath(), os.O_APPEND|os.O_WRONLY, 0)
	check(t, err)
	_, err = log.WriteString(`{"turn":{"id":"12` + strings.Repeat("3", 50_000))
	check(t, errors.Join(err, log.Close()))
	for range 2 {
		r.restart()
		if a.work(1); !a.continues() {
			t.Fatal("the cut was lost")
		}
	}
}

func TestDamagedLogGivesARetryable503(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t)
		a := r.agent(d, "Work.").workUntil(1)
		whole := files(t, r.logPath())[r.logPath()]
		check(t, os.WriteFile(r.logPath(), []byte(strings.Replace(whole, `{"cut":`, `{"cut"?`, 1)), 0o600))
		r.restart()
		before := r.provider.Totals().Requests
		response, text := a.post(a.body())
		if response.StatusCode != http.StatusServiceUnavailable || response.Header.Get("Retry-After") == "" || r.provider.Totals().Requests != before {
			t.Fatalf("status %d: %s", response.StatusCode, text)
		}
		inOrder(t, text, `"error"`, "at byte", "damaged", "weir forget")
		check(t, os.WriteFile(r.logPath(), []byte(whole), 0o600))
		if a.work(1); !a.continues() {
			t.Error("the mended log wasn't used")
		}
	})
}

func TestDeletedStateCutsAfresh(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t)
		a := r.agent(d, "Work.").work(1).say("Keep the tests green.").workUntil(2)
		check(t, os.RemoveAll(r.dir))
		a.work(1)
		inOrder(t, a.spoken(), "Keep the tests green.")
		inOrder(t, pointedTo(t, r, a.got.Text()), "=== step 1 ===")
		r.restart()
		if a.work(1); !a.continues() {
			t.Error("the new cut was lost at a restart")
		}
	})
}

func TestWindowIsLearnedFromTheOverflow(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t, defaults, func(r *rig) { r.provider.Window = 9000 })
		a := r.agent(d, "Work.").work(15)
		r.restart()
		a.work(30)
		if totals := r.provider.Totals(); totals.Rejected != 1 {
			t.Errorf("%d overflows, want 1: %v", totals.Rejected, totals.Rejections)
		}
		inOrder(t, r.logged(), "the provider refused")
	})
}

func TestUnboundReasoningIsDroppedOnceForGood(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Anthropic, "Work.").workUntil(1).work(1)
	a.Request.System += " Today is another day."
	a.work(1)
	r.restart()
	if a.work(1); r.provider.Totals().Rejected != 1 || !a.continues() || len(a.got.All(weirtest.Thinking)) != 1 {
		t.Errorf("totals %+v, with %d thinking blocks", r.provider.Totals(), len(a.got.All(weirtest.Thinking)))
	}
}

func TestOtherErrorsAreRelayedVerbatim(t *testing.T) {
	t.Parallel()
	for _, fault := range []weirtest.Error{
		{Status: 429, Message: "slow down", Header: http.Header{"Retry-After": {"7"}}},
		{Status: 400, Message: "prompt is too long: 900 tokens > 500 maximum"},           // nothing to cut
		{Status: 400, Message: "The block is bound to a different conversation. Remove"}, // not our doing
	} {
		r := newRig(t)
		a := r.agent(wire.Anthropic, "Work.").step("", bash("ls", "a.go"))
		a.expect(weirtest.Reply{Error: &fault})
		before := r.provider.Totals().Requests
		through, text := a.post(a.body())
		sent := r.provider.Totals().Requests - before
		a.URL = r.upstream
		direct, want := a.post(a.body())
		id := func(text string) string { return strings.Split(text, `"request_id"`)[0] }
		if sent != 1 || through.StatusCode != direct.StatusCode || id(text) != id(want) || through.Header.Get("Retry-After") != direct.Header.Get("Retry-After") {
			t.Errorf("after %d requests got %d %s, want %d %s", sent, through.StatusCode, text, direct.StatusCode, want)
		}
	}
}

func TestRecoveryIsTriedOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Anthropic, "Work.").workUntil(1).work(3)
	a.expect(weirtest.Reply{Error: &weirtest.Error{Status: 400, Message: "prompt is too long"}})
	before := r.provider.Totals().Requests
	_, _, err := a.Ask(t.Context())
	if refusal := (*scripted.Refusal)(nil); !errors.As(err, &refusal) || refusal.Status != 400 || r.provider.Totals().Requests != before+2 {
		t.Errorf("after %d requests: %v", r.provider.Totals().Requests-before, err)
	}
}

func TestAStoreThatCantBeMadeIsNotInTheWay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(t, os.WriteFile(r.dir, nil, 0o600))
	r.agent(wire.Anthropic, "Work.").work(3)
	inOrder(t, r.logged(), "level=WARN", r.dir)
}

func TestALogDamagedAtItsStartCanBeForgotten(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Chat, "Work.").work(2)
	check(t, os.WriteFile(r.logPath(), []byte("?\n"), 0o600))
	infos, err := r.options.Store.List(t.Context())
	if err == nil || len(infos) != 1 {
		t.Fatalf("listed %v, %v", infos, err)
	}
	check(t, r.options.Store.Forget(t.Context(), infos[0].Ref))
	r.restart()
	a.work(1)
}
