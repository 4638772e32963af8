package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Listen listens on a loopback address. A bare port, or one after a colon, is on 127.0.0.1.
func Listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q is not an address such as 127.0.0.1:8484", address)
	case host == "":
		host = "127.0.0.1"
	case !isLoopback(host):
		return nil, fmt.Errorf("%s is not a loopback address, and anyone who reached it could use this server", host)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// Serve serves until ctx ends, and then lets open streams finish for up to grace.
func Serve(ctx context.Context, l net.Listener, h http.Handler, grace time.Duration) error {
	server := &http.Server{Handler: h, ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// LocalOnly refuses a request that a web page could have made: one from another
// origin, or to a name that was pointed at this machine.
func LocalOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			fail(w, r, http.StatusForbidden, "Weir answers only to a loopback Host, such as 127.0.0.1")
		case origin != "" && origin != "http://"+r.Host:
			fail(w, r, http.StatusForbidden, "Weir refuses requests from web pages of another Origin")
		default:
			next.ServeHTTP(w, r)
		}
	})
}
