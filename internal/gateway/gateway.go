// Package gateway is a reverse proxy over [weir.Transport], for any agent in
// any language.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"

	"github.com/weir/weir"
	"github.com/weir/weir/wire"
)

// New returns the gateway's handler. o.Logger must be set.
func New(up Upstreams, o weir.Options) (http.Handler, error) {
	if err := up.check(); err != nil {
		return nil, err
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.DisableCompression = true // the client's own offer passes through
	base.MaxIdleConns, base.MaxIdleConnsPerHost, base.WriteBufferSize = 0, 256, 64<<10
	transport, err := weir.NewTransport(base, o)
	if err != nil {
		return nil, err
	}
	proxy := &httputil.ReverseProxy{
		Transport:  transport,
		BufferPool: &bufferPool{},
		ErrorLog:   slog.NewLogLogger(o.Logger.Handler(), slog.LevelWarn),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = up.target(r.In), ""
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := r.In.Header[name]; values != nil {
					r.Out.Header[name] = values
				}
			}
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if !errors.Is(err, context.Canceled) {
				o.Logger.Warn("the upstream failed", "host", r.URL.Host, "error", err)
			}
			fail(w, r, http.StatusBadGateway, fmt.Sprintf("Weir got no answer from the upstream %s: %v", r.URL.Host, err))
		},
	}
	return LocalOnly(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A socket carries only new items, which leaves nothing to cut. On a
		// 426, clients fall back to HTTP at once.
		if _, ok := wire.Route(r.URL.Path); ok && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			fail(w, r, http.StatusUpgradeRequired, "Weir carries this endpoint over HTTP only")
			return
		}
		proxy.ServeHTTP(w, r)
	})), nil
}

// fail answers in the error shape that the client expects.
func fail(w http.ResponseWriter, r *http.Request, status int, text string) {
	d, _ := dialectOf(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(d.Failure(status, text)) // the client may have left
}

type bufferPool struct{ sync.Pool }

func (p *bufferPool) Get() []byte {
	if b, ok := p.Pool.Get().(*[32 << 10]byte); ok {
		return b[:]
	}
	return make([]byte, 32<<10)
}

func (p *bufferPool) Put(b []byte) { p.Pool.Put((*[32 << 10]byte)(b)) }
