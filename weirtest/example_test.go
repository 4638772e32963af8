package weirtest_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/weir/weir/weirtest"
)

func Example() {
	provider := &weirtest.Provider{Script: func(r *weirtest.Request) weirtest.Reply {
		fmt.Printf("%s asks: %s\n", r.Dialect, r.Prompt())
		return weirtest.Reply{Calls: []weirtest.Call{weirtest.Use("shell", map[string]string{"command": "ls"})}}
	}}
	server := httptest.NewServer(provider)
	defer server.Close()

	for _, input := range []string{
		`"List the files."`,
		`[{"type":"function_call_output","call_id":"call_1","output":"a.go"}]`,
	} {
		body := strings.NewReader(`{"model":"gpt-6.2-sol","input":` + input + `}`)
		req, err := http.NewRequest(http.MethodPost, server.URL+"/v1/responses", body)
		if err != nil {
			log.Panic(err)
		}
		req.Header.Set("Authorization", "Bearer dummy")
		resp, err := server.Client().Do(req)
		if err != nil {
			log.Panic(err)
		}
		resp.Body.Close()
		fmt.Println(resp.Status)
	}
	fmt.Println(provider.Totals().Rejections)
	// Output:
	// responses asks: List the files.
	// 200 OK
	// 400 Bad Request
	// [400: No tool call found for function call output with call_id call_1.]
}
