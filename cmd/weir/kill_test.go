package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/scripted"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func startGateway(t *testing.T, args ...string) (*exec.Cmd, string) {
	cmd := exec.CommandContext(t.Context(), "weir", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	first, _ := bufio.NewReader(stderr).ReadString('\n')
	go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the process
	return cmd, regexp.MustCompile(`http://[\d.:]+`).FindString(first)
}

func TestKilledAtAnyPoint(t *testing.T) {
	t.Parallel()
	provider := &weirtest.Provider{Script: alwaysCalls}
	upstream := httptest.NewServer(provider)
	defer upstream.Close()
	dir, random, c, step := t.TempDir(), rand.New(rand.NewPCG(1, 2)), newTestClient(""), 0
	for kills := 0; kills < 25 || step < 40; kills++ {
		gateway, url := startGateway(t, "--upstream", upstream.URL, "--store", dir, "--recall", "files", "--ceiling", "8k")
		c.URL = url
		time.AfterFunc(time.Duration(random.IntN(40_000+2000*kills))*time.Microsecond, func() { _ = gateway.Process.Kill() })
		for {
			calls, _, err := c.Ask(t.Context())
			if errors.As(err, new(*scripted.Refusal)) {
				t.Fatal(err)
			}
			if err != nil {
				break
			}
			step++
			c.Answer(calls, func(wire.Block) string { return output(step) })
		}
		_ = gateway.Wait() // it was killed
	}
	if totals := provider.Totals(); totals.Rejected > len(totals.Rejections) || totals.Peak > 9000 {
		t.Errorf("totals %+v", totals)
	}
	for _, why := range provider.Totals().Rejections {
		if !regexp.MustCompile(`(?i)EOF|body`).MatchString(why) { // a request that the kill cut short
			t.Error(why)
		}
	}
	kept := archive.Archive{Store: store.Folder(dir)}
	infos, err := kept.List(t.Context())
	if err != nil || len(infos) != 1 {
		t.Fatal(infos, err)
	}
	for _, n := range []int{1, step / 2, step - 1} {
		if text, err := kept.Recall(t.Context(), archive.Handle{ID: infos[0].ID, Step: n, Result: 1}); text != output(n) {
			t.Error(fmt.Sprint("step ", n, " was lost: ", err))
		}
	}
}
