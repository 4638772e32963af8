// Package online holds the agent's tools for the web: fetch, search and browser.
package online

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/agent"
)

// A Guard makes the connections of one session's tools, and asks the user before
// the first to each private address. The zero value is ready to use.
type Guard struct {
	mu      sync.Mutex
	allowed map[string]bool
}

// transport judges the address that is dialled, not the URL, so that a redirect
// or a name that points inside gains nothing. ask must be safe for concurrent use.
func (g *Guard) transport(ask func(question string) bool) *http.Transport {
	return &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(ips, isPrivate); i >= 0 && !g.allows(address, ips[i].Unmap(), ask) {
			return nil, fmt.Errorf("%s is a private address, which needs the user's approval, and it was not given", address)
		}
		for _, ip := range ips {
			conn, dialErr := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, "tcp", net.JoinHostPort(ip.Unmap().String(), port))
			if dialErr == nil {
				return conn, nil
			}
			err = errors.Join(err, dialErr)
		}
		return nil, err
	}}
}

func (g *Guard) allows(address string, ip netip.Addr, ask func(string) bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.allowed == nil {
		g.allowed = map[string]bool{}
	}
	key := address + " " + ip.String()
	g.allowed[key] = g.allowed[key] || ask(fmt.Sprintf("Let the agent reach %s (%s), on this machine or its private network, for the rest of this session?", address, ip))
	return g.allowed[key]
}

func isPrivate(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	// Shared address space, "this network", benchmarking, and IPv4 inside IPv6.
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(
		[]string{"100.64.0.0/10", "0.0.0.0/8", "192.0.0.0/24", "198.18.0.0/15", "64:ff9b::/32", "2002::/16", "::/96"},
		func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) })
}

// An asker passes questions from any goroutine to the call that is running.
// Between calls the answer is no.
type asker struct {
	mu  sync.RWMutex
	ctx context.Context
}

// during lets ctx's call be asked until done is called.
func (a *asker) during(ctx context.Context) (done func()) {
	ctx, cancel := context.WithCancel(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ctx = ctx
	return func() {
		cancel()
		a.mu.Lock()
		defer a.mu.Unlock()
		a.ctx = nil
	}
}

func (a *asker) ask(question string) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.ctx != nil && agent.Approve(a.ctx, question)
}
