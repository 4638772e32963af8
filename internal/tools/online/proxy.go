package online

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"path/filepath"

	"github.com/weir/weir/internal/sandbox"
)

// workspaceHost serves the workspace to the browser. A file: page could show
// any other file in a frame, so there are none.
const workspaceHost = "workspace.weir.invalid"

// proxy carries all that the browser loads, so that the guard sees all of it.
func proxy(transport *http.Transport, p sandbox.Policy) http.Handler {
	forward := &httputil.ReverseProxy{
		Transport: transport, Rewrite: func(*httputil.ProxyRequest) {}, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := filepath.Join(p.Workspace, filepath.FromSlash(r.URL.Path)); {
		case r.Method == http.MethodConnect:
			tunnel(w, r, transport)
		case r.Host != workspaceHost:
			forward.ServeHTTP(w, r)
		case !p.Holds(path) || p.CanRead(path) != nil:
			http.Error(w, "that is outside the workspace, or closed to the agent", http.StatusForbidden)
		default:
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("Cross-Origin-Resource-Policy", "same-origin") // no other page may load the workspace's scripts
			http.ServeFile(w, r, path)
		}
	})
}

func tunnel(w http.ResponseWriter, r *http.Request, transport *http.Transport) {
	far, err := transport.DialContext(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	// Either end's failure closes both.
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}
