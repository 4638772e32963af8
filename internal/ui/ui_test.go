package ui_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/logs/logstest"
	"github.com/weir/weir/internal/ui"
	"github.com/weir/weir/store"
)

var screenshots = flag.String("screenshots", "", "write the manual's pictures to this `folder`")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve serves the logs of a new working folder.
func serve(t *testing.T) string {
	t.Helper()
	t.Chdir(t.TempDir())
	server := httptest.NewServer(ui.Handler(func(ctx context.Context) ([]logs.Source, error) {
		return logs.Finder{Store: &store.Memory{}}.Resolve(ctx, []string{"."})
	}, nil))
	t.Cleanup(server.Close)
	return server.URL
}

func write(t *testing.T, name string, log *logstest.Log) {
	t.Helper()
	check(t, os.WriteFile(name, log.Bytes(), 0o600))
}

type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.WindowSize(1280, 1000))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b.T, chromedp.Do(b.ctx, actions...))
}

// sees waits until an element's text holds want.
func (b browser) sees(selector, want string) {
	b.Helper()
	read, got := fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector), ""
	for range 300 {
		if got = result(b, chromedp.Evaluate[string](read)); strings.Contains(got, want) {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Fatalf("%s holds %.300q, want %q", selector, got, want)
}

func (b browser) number(expression string) int { return result(b, chromedp.Evaluate[int](expression)) }

func result[T any](b browser, action chromedp.Action[T]) T {
	b.Helper()
	v, err := chromedp.Run(b.ctx, action)
	check(b.T, err)
	return v
}

func (b browser) press(keys string) { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

// toSearch deletes the slash, which chromedp types even when the page has handled the key.
const toSearch = "/" + kb.Backspace

const hostile = `</script><img src=x onerror="window.owned=1"><script>window.owned=1</script><!--`

func compacted() *logstest.Log {
	log := &logstest.Log{Model: hostile}
	log.User("Never touch the migrations " + hostile)
	log.Call(hostile, "the first result "+hostile+strings.Repeat(" filler", 5000), "command", hostile)
	log.Call("Bash", "ok", "command", "make")
	log.Compact("The work so far.")
	log.Call("Bash", "still ok", "command", "make test")
	log.Say("Done.")
	return log
}

// explore goes through the conversation of compacted by keyboard.
func (b browser) explore() {
	b.Helper()
	b.sees("#request", "Request 4:")
	b.sees("#left", "Never touch the migrations")
	b.press("[")
	b.sees("#events", "compaction")
	b.press(kb.ArrowLeft)
	b.sees("#request", "Request 2:")
	b.sees("#left", "the whole history")
	b.press(toSearch)
	b.press("FIRST  result")
	b.sees("#seen mark", "first result")
	b.press(kb.Enter + kb.Enter)
	b.sees("#seen pre", hostile)
	if n := b.number("document.images.length + (window.owned ?? 0)"); n != 0 {
		b.Error("a log's text became markup")
	}
}

func TestPage(t *testing.T) {
	b, url, log := newBrowser(t), serve(t), compacted()
	b.do(chromedp.Navigate(url))
	b.sees("#list-note", "None yet")
	write(t, "a.jsonl", log)
	b.sees("#rows", hostile)
	b.press(toSearch)
	b.press("no such words")
	b.sees("#list-note", "0 conversations")
	b.do(chromedp.Navigate(url + "/#q=still+ok"))
	b.sees("#rows mark", "still ok")
	b.do(chromedp.Navigate(url + "/#"))
	b.sees("#rows", "claude-code")
	b.do(chromedp.Focus(chromedp.CSS("a.row")))
	b.press(kb.Enter)
	b.explore()

	b.do(chromedp.Navigate(url+"/#log=a.jsonl&at=4"), chromedp.EmulateViewport(380, 800))
	b.sees("#request", "Request 4:")
	log.User("One more thing.")
	log.Say("Done again.")
	write(t, "a.jsonl", log)
	b.sees("#request", "Request 5:")
	if n := b.number("document.documentElement.scrollWidth"); n > 380 {
		t.Errorf("the page is %d pixels wide on a screen of 380", n)
	}
	check(t, os.Remove("a.jsonl"))
	b.sees("#trouble", "not found")
}

func TestSavedPage(t *testing.T) {
	c, err := logs.Parse(compacted().Bytes())
	check(t, err)
	page, err := ui.Save(inspect.Analyse(c, nil), 4)
	check(t, err)
	path := filepath.Join(t.TempDir(), "page.html")
	check(t, os.WriteFile(path, page, 0o600))
	b := newBrowser(t)
	b.do(chromedp.Navigate("file://" + path))
	b.explore()
	if n := b.number("performance.getEntriesByType('resource').length"); n != 0 {
		t.Errorf("the page made %d requests", n)
	}
}

func TestLongConversation(t *testing.T) {
	b, url, log := newBrowser(t), serve(t), &logstest.Log{}
	log.User("Go on for long.")
	for n := 1; n <= 5000; n++ {
		if log.Call("Bash", strings.Repeat(fmt.Sprintln("built part", n), 40), "command", fmt.Sprint("make ", n)); n%700 == 0 {
			log.Compact("So far, so good.")
		}
	}
	write(t, "long.jsonl", log)
	b.do(chromedp.Navigate(url + "/#log=long.jsonl"))
	b.sees("#request", "Request 5000:")
	t.Logf("shown after %d ms", b.number("Math.round(performance.now())"))
	t.Logf("a step takes %d ms", b.number(`{
		const began = performance.now();
		for (let i = 0; i < 20; i++) {
			document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft"}));
			document.body.offsetHeight;
		}
		Math.round((performance.now() - began) / 20)
	}`))
	b.sees("#request", "Request 4980:")
	if n := b.number("document.querySelectorAll('*').length"); n > 3000 {
		t.Errorf("the page holds %d elements", n)
	}
	b.do(chromedp.Click(chromedp.CSS("#timeline")))
	b.sees("#request", "Request 24")
}

func TestServerKeepsToItself(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.jsonl")
	write(t, outside, compacted())
	url := serve(t)
	for _, c := range []struct {
		path, host, origin string
		want               int
	}{
		{"/", "", "", http.StatusOK},
		{"/api/conversations", "weir.example", "", http.StatusForbidden},
		{"/api/conversations", "", "http://weir.example", http.StatusForbidden},
		{"/api/conversation?log=" + outside, "", "", http.StatusNotFound},
		{"/api/texts?log=" + outside, "", "", http.StatusNotFound},
	} {
		request, err := http.NewRequest(http.MethodGet, url+c.path, nil)
		check(t, err)
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%+v: got %s: %.100s", c, response.Status, body)
		}
	}
}

// TestScreenshots pictures a made-up conversation about Weir's own source.
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("give -screenshots FOLDER")
	}
	log := &logstest.Log{}
	log.User("Add retries to the gateway, and never touch the store's format.")
	files, _ := filepath.Glob("../../[vw]i*/*.go")
	for i, path := range append(files, files[:20]...) {
		text, err := os.ReadFile(path)
		check(t, err)
		name, part := path[len("../../"):], string(text[:len(text)/3])
		log.Call("Read", string(text), "file_path", name)
		if i%3 == 1 {
			log.Call("Edit", "The file has been updated.", "file_path", name, "old_string", part, "new_string", strings.ToUpper(part))
			log.Call("Bash", "ok  \tweir/"+filepath.Dir(name), "command", "go test ./"+filepath.Dir(name))
		}
		if i%12 == 11 {
			log.Say("That part is done, and its tests pass.\n" + part)
			log.Idle()
			log.User("Good. Go on with " + filepath.Dir(name) + ".")
		}
		if i == 33 {
			log.Compact("The user asked for retries in the gateway. So far:\n" + string(text))
		}
	}
	b, url := newBrowser(t), serve(t)
	write(t, "retries.jsonl", log)
	b.do(chromedp.EmulateViewport(1280, 860), chromedp.Navigate(url+"/#log=retries.jsonl&at=85"))
	b.sees("#request", "Request 85:")
	for scheme, name := range map[string]string{"light": "ui.png", "dark": "ui-dark.png"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check(t, err)
		b.do(chromedp.Blur(chromedp.CSS("#timeline")), chromedp.Sleep(300*time.Millisecond))
		picture := result(b, chromedp.CaptureScreenshot())
		check(t, os.WriteFile(filepath.Join(*screenshots, name), picture, 0o600))
	}
}
