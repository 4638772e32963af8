// Bare is the yardstick for the gateway: a reverse proxy that validates each
// body with encoding/json and forwards it whole.
//
//	bare ADDRESS UPSTREAM
package main

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: bare ADDRESS UPSTREAM")
	}
	upstream, err := url.Parse(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(upstream)
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// One allocation: growing the buffer would flatter whatever is compared with this.
		body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
		if _, err := body.ReadFrom(r.Body); err != nil || !json.Valid(body.Bytes()) {
			http.Error(w, "the body is not JSON", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(body)
		proxy.ServeHTTP(w, r)
	})))
}
