package agent

import (
	"cmp"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"syscall"
	"time"

	"github.com/weir/weir/wire"
)

// Retry is the policy for a request that fails. The zero value suits a hosted model.
type Retry struct {
	// Attempts defaults to 8, which with the waits between take about a minute.
	Attempts int
	// First is the first wait, which then doubles. It defaults to half a second.
	First time.Duration
}

// longestHint is the most that is waited for a provider. More means a spent quota.
const longestHint = 5 * time.Minute

// after says whether to try again after an attempt, counted from 1, and when.
func (r Retry) after(attempt int, err error) (wait time.Duration, again bool) {
	if err == nil || attempt >= cmp.Or(r.Attempts, 8) {
		return 0, false
	}
	wait = min(cmp.Or(r.First, time.Second/2)<<min(attempt-1, 16), 30*time.Second)
	wait -= rand.N(wait/4 + 1) // so that agents which failed together don't return together
	var refusal *wire.Error
	var lookup *net.DNSError
	switch {
	case errors.As(err, &refusal):
		return cmp.Or(refusal.After, wait), refusal.Temporary && refusal.After <= longestHint
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return 0, false
	case errors.Is(err, syscall.ECONNREFUSED), errors.As(err, &lookup) && lookup.IsNotFound:
		return wait, attempt < 4 // more likely a wrong address than an outage
	}
	return wait, true
}
