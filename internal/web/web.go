// Package web is the shell of Weir's pages. Each is one document, with its
// style and script inline, that may load nothing from anywhere else.
package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/internal/gateway"
)

var (
	//go:embed shell.css
	shellStyle string
	//go:embed shell.js
	shellScript string
)

// A Page is trusted source. Whatever a user or a model wrote reaches it as data.
type Page struct {
	Title string
	// Body, Style and Script follow the shell's own: shell.css has the colours
	// and controls, and shell.js the helpers that keep text as text.
	Body, Style, Script string
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func marshal(v any) ([]byte, error) {
	return json.Marshal(v, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
}

// Render returns the document. Its script gets data from embedded(). The policy
// is in the document itself, so that it holds for a saved copy too.
func (p Page) Render(data any) ([]byte, error) {
	encoded, err := marshal(data)
	style, script := shellStyle+p.Style, shellScript+p.Script
	policy := "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; " +
		"require-trusted-types-for 'script'; style-src " + hash(style) + "; script-src " + hash(script)
	return fmt.Appendf(nil, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<link rel="icon" href="data:image/svg+xml,%%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%%3E%%3Cpath d='M1 4h7v5h7v5H1z' fill='%%230e7490'/%%3E%%3C/svg%%3E">
<style>%s</style>
%s
<script type="application/json" id="embedded">%s</script>
<script type="module">%s</script>
</html>
`, policy, html.EscapeString(p.Title), style, p.Body, encoded, script), err
}

// Handler serves the page at / and api under /api/, to this machine's own pages alone.
func (p Page) Handler(api http.Handler) http.Handler {
	document, _ := p.Render(nil) // nil always encodes
	mux := http.NewServeMux()
	mux.Handle("/api/", api)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(document) // the reader has gone
	})
	return gateway.LocalOnly(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}

// ErrNotFound makes the status of an API's error 404.
var ErrNotFound = errors.New("not found")

// API answers with a function's result as JSON, or with its error as text, which ask() in shell.js throws.
func API[T any](answer func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		v, err := answer(r)
		if err == nil {
			body, err = marshal(v)
		}
		switch {
		case errors.Is(err, ErrNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(body) // the reader has gone
		}
	}
}
