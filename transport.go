package weir

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"

	"github.com/weir/weir/store"
	"github.com/weir/weir/wire"
)

// TroubleHeader is set on a response when Weir couldn't log or cut its request.
const TroubleHeader = "Weir-Trouble"

// A Transport is an [http.RoundTripper] that finds the conversation which a
// request continues, sends the view instead, and streams the reply back
// untouched. What it doesn't recognise passes through. It is safe for
// concurrent use.
type Transport struct {
	engine *engine
	base   http.RoundTripper
	// heavy bounds the long histories being read for the first time, as after a
	// restart. Each takes several times its size in memory, and two cores.
	heavy chan struct{}
}

// NewTransport returns a Transport that sends through base, or through
// [http.DefaultTransport] if base is nil.
func NewTransport(base http.RoundTripper, o Options) (*Transport, error) {
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	return &Transport{e, cmp.Or(base, http.DefaultTransport), make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}, nil
}

// An exchange is one request on its way through.
type exchange struct {
	*Transport
	wire.Endpoint
	request *http.Request
	body    *requestBody
	// conversation and view are nil if the request passes through, and passed says why.
	conversation *Conversation
	view         *View
	passed       string
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	endpoint, ok := wire.Route(request.URL.Path)
	if !ok || request.Method != http.MethodPost || request.Body == nil {
		return t.base.RoundTrip(request)
	}
	body, err := readBody(request)
	if errors.Is(err, errTooLarge) {
		return refuse(request, endpoint.Dialect, http.StatusRequestEntityTooLarge, err), nil
	}
	if err != nil {
		return nil, err
	}
	defer body.release()
	x := &exchange{Transport: t, Endpoint: endpoint, request: request, body: body}
	// A cut that was begun is finished even if the client leaves, so that its retry finds it.
	ctx := context.WithoutCancel(request.Context())
	if err := x.prepare(ctx); err != nil {
		t.engine.Logger.Error("no valid view can be made", "error", err)
		return refuse(request, endpoint.Dialect, http.StatusServiceUnavailable, err), nil
	}
	response, err := x.send()
	if err == nil && response.StatusCode == http.StatusBadRequest {
		response, err = x.recover(ctx, response)
	}
	if err != nil {
		return nil, err
	}
	if x.view != nil && x.view.Trouble != nil {
		response.Header.Set(TroubleHeader, "the request was sent, but not logged or cut; see Weir's log")
	}
	if response.StatusCode == http.StatusOK && x.Action != wire.Count {
		meter(response, x.reporter(ctx))
	}
	return response, nil
}

// prepare finds the request's conversation and makes its view.
func (x *exchange) prepare(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a bug in Weir: %v\n%s", p, debug.Stack())
		}
	}()
	held := false
	defer func() {
		if held {
			<-x.heavy
		}
	}()
	c, err := x.engine.parse(x.Dialect, x.body.plain, func() { x.heavy <- struct{}{}; held = true })
	if err != nil {
		x.passed = "the body is not JSON that Weir can read"
		return nil //nolint:nilerr // judging the body is the provider's job
	}
	hints := readHints(x.request.Header)
	x.Model = cmp.Or(x.Model, c.body.Model)
	c.body.Model, c.borrowed, c.session, c.compacting = x.Model, true, hints.session, hints.compacting || x.Action == wire.Compact
	switch {
	case c.body.Held != "":
		x.passed = fmt.Sprintf("the provider holds the history (%s)", c.body.Held)
		return nil
	case len(c.turns) == 0:
		x.passed = "the request has no list of messages"
		return nil
	case x.Action == wire.Count || hints.aside:
		if err = c.find(ctx, store.Never); err == nil {
			x.view, err = c.peek(ctx)
		}
	default:
		if err = c.find(ctx, store.IfUnset); err == nil {
			x.view, err = c.View(ctx)
		}
		if err == nil && x.view.Trouble == nil {
			x.view.Trouble = c.lead(ctx)
			c.warnOfSize(len(x.body.plain))
		}
	}
	c.turns.forgetDecoded()
	x.conversation = c
	return err
}

// warnOfSize speaks once. A client that sees only the view's usage never
// compacts, so its own history grows until it can't be sent.
func (c *Conversation) warnOfSize(size int) {
	if size > MaxBody/8 && !c.thread.warned.Swap(true) {
		c.Logger.Warn("the client's own history is large, and can't pass the limit: compact it (/compact) or start afresh",
			"conversation", c.ID(), "megabytes", size>>20, "limit", MaxBody>>20)
	}
}

func (x *exchange) send() (*http.Response, error) {
	out := x.request.Clone(x.request.Context())
	var body []byte
	if x.view != nil && x.view.changed && !x.engine.Shadow {
		body = x.view.Body
		out.Header.Del("Content-Encoding")
		out.Header.Del("Content-Length")
	} else {
		body = x.body.keep()
	}
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out.Body, _ = out.GetBody()
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	acceptReadable(out.Header)
	return x.base.RoundTrip(out)
}

// recover sends once more if the refusal is one that a changed view avoids.
func (x *exchange) recover(ctx context.Context, response *http.Response) (*http.Response, error) {
	if x.view == nil || x.view.head == nil || x.engine.Shadow {
		return response, nil
	}
	v, _ := x.conversation.Recover(ctx, x.view, wire.ReadRefusal(peek(response))) // else the refusal stands
	if v == nil {
		return response, nil
	}
	response.Body.Close()
	x.view = v
	return x.send()
}

// reporter returns what to do with the reply. It holds on to none of the
// request, since a stream may stay open for minutes.
func (x *exchange) reporter(ctx context.Context) func(reply []byte) {
	e, d, model, passed := x.engine, x.Dialect, x.Model, x.passed
	if x.view == nil {
		return func(reply []byte) {
			u := d.Usage(reply)
			a := e.account(model, u, u)
			a.Passed = passed
			e.tell(a)
		}
	}
	t, v := x.conversation.thread, *x.view
	v.Body, v.Messages, v.body = nil, nil, nil
	return func(reply []byte) {
		if err := e.report(ctx, t, model, &v, d.Usage(reply)); err != nil {
			e.Logger.Warn("the usage was not logged", "conversation", t.ref.ID, "error", err)
		}
	}
}

// refuse answers for the provider, in its shape.
func refuse(request *http.Request, d *wire.Dialect, status int, why error) *http.Response {
	body := d.Failure(status, why.Error())
	header := http.Header{"Content-Type": {"application/json"}}
	if status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
		header.Set("X-Should-Retry", "true")
	}
	return &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: request,
	}
}
