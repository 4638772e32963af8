package online

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/gateway"
	"github.com/weir/weir/internal/sandbox"
)

var (
	//go:embed browser.md
	browserDescription string
	//go:embed controls.js
	controlsScript string
)

// A Browser is one tab of a headless Chromium with an empty profile, started
// when first used. It must be closed.
type Browser struct {
	guard  *Guard
	policy sandbox.Policy
	asker  asker
	tab    context.Context
	stop   func()
}

// Browser returns a browser that can also open the policy's workspace.
func (g *Guard) Browser(p sandbox.Policy) *Browser {
	return &Browser{guard: g, policy: p, stop: func() {}}
}

// Close ends Chromium.
func (b *Browser) Close() { b.stop() }

type browserInput struct {
	Action   string `json:"action"`
	URL      string `json:"url,omitzero"`
	Selector string `json:"selector,omitzero"`
	Text     string `json:"text,omitzero"`
}

// Tool returns the tool named browser.
func (b *Browser) Tool() agent.Tool {
	return agent.NewTool("browser", browserDescription, func(ctx context.Context, in browserInput) (agent.Result, error) {
		steps, err := b.steps(in)
		if err == nil && (b.tab == nil || b.tab.Err() != nil) {
			err = b.start()
		}
		if err != nil {
			return agent.Result{}, err
		}
		defer b.asker.during(ctx)()
		tab, cancel := context.WithTimeout(b.tab, patience)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		if in.Selector != "" { // or a wrong one would be waited for
			found, err := chromedp.Run(tab, chromedp.Evaluate[bool](fmt.Sprintf("document.querySelector(decodeURIComponent(%q))?.getClientRects().length > 0", url.PathEscape(in.Selector))))
			if err != nil || !found {
				return agent.Result{}, errors.Join(fmt.Errorf("nothing visible matches %s", in.Selector), err)
			}
		}
		if err := chromedp.Do(tab, steps...); err != nil {
			return agent.Result{}, err
		}
		if in.Action == "screenshot" {
			png, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
			return picture("The page as it looks now.", "image/png", png), err
		}
		return read(tab)
	})
}

func (b *Browser) steps(in browserInput) ([]chromedp.Action[chromedp.Void], error) {
	settle := chromedp.Sleep(300 * time.Millisecond) // for what the page does in answer
	switch selector := chromedp.CSS(in.Selector); {
	case in.Action == "open" && in.URL != "":
		address, err := b.address(in.URL)
		return []chromedp.Action[chromedp.Void]{chromedp.Navigate(address), settle}, err
	case in.Action == "click" && in.Selector != "":
		return []chromedp.Action[chromedp.Void]{chromedp.Click(selector), settle}, nil
	case in.Action == "type" && in.Selector != "":
		return []chromedp.Action[chromedp.Void]{chromedp.SendKeys(selector, strings.ReplaceAll(in.Text, "\n", "\r")), settle}, nil
	case in.Action == "read" || in.Action == "screenshot":
		return nil, nil
	}
	return nil, errors.New("give open with a url, click or type with a selector, read, or screenshot")
}

func (b *Browser) address(given string) (string, error) {
	if strings.HasPrefix(given, "http://") || strings.HasPrefix(given, "https://") {
		return given, nil
	}
	path := strings.TrimPrefix(given, "file://")
	if filepath.IsAbs(path) {
		path, _ = filepath.Rel(b.policy.Workspace, path) // failing, it is not local
	}
	if _, err := os.Stat(filepath.Join(b.policy.Workspace, path)); err != nil || !filepath.IsLocal(path) {
		return "", fmt.Errorf("%s is neither an http(s) URL nor a file in the workspace", given)
	}
	return (&url.URL{Scheme: "http", Host: workspaceHost, Path: filepath.ToSlash(path)}).String(), nil
}

func read(tab context.Context) (agent.Result, error) {
	html, err := chromedp.Run(tab, chromedp.OuterHTML(chromedp.CSS("html")))
	if err != nil {
		return agent.Result{}, err
	}
	address, addressErr := chromedp.Run(tab, chromedp.Location())
	controls, controlsErr := chromedp.Run(tab, chromedp.Evaluate[string](controlsScript))
	text, err := markdown(html[:min(len(html), largestPage)], address)
	if controls != "" {
		text += "\n\nControls:\n" + controls
	}
	return agent.Result{Text: address + "\n\n" + text}, errors.Join(err, addressErr, controlsErr)
}

func (b *Browser) start() error {
	b.stop()
	program, err := findChromium()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: proxy(b.guard.transport(b.asker.ask), b.policy), ReadHeaderTimeout: time.Minute}
	go server.Serve(gateway.OwnerOnly(listener)) //nolint:errcheck // it ends with Close
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1280, 900),
		chromedp.ProxyServer(listener.Addr().String()), chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // root can't have one
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	tab, stopTab := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	b.tab, b.stop = tab, func() {
		stopTab()
		stopAllocator()
		server.Close()
	}
	if err := chromedp.Do(tab); err != nil {
		b.stop()
		return fmt.Errorf("starting %s: %w", program, err)
	}
	return nil
}

func findChromium() (string, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("there is no chromium or google-chrome on the PATH; use fetch, or ask the user to install one")
}
