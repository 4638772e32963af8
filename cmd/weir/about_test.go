package main

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weir/weir/internal/gateway"
	"github.com/weir/weir/weirtest"
)

// runAbout runs a script with an embeddings endpoint at $EMBEDDINGS. In it,
// `embedded N` checks the size of the last batch.
func runAbout(t *testing.T, script, url string, last *atomic.Int64) {
	provider := httptest.NewServer(&weirtest.Provider{Script: alwaysCalls})
	t.Cleanup(provider.Close)
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/about/" + script}, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "PROVIDER="+provider.URL, "EMBEDDINGS="+url, "HOME="+env.WorkDir+"/home")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status,
			"embedded": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := fmt.Sprint(last.Load()); got != args[0] {
					ts.Fatalf("the last batch had %s texts", got)
				}
			},
		},
	})
}

// The endpoint here embeds a text as the bag of its words.
func TestAbout(t *testing.T) {
	type datum struct {
		Index     int          `json:"index"`
		Embedding [256]float32 `json:"embedding"`
	}
	var last atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request map[string][]string
		if err := json.UnmarshalRead(r.Body, &request); err != nil {
			t.Error(err)
		}
		data := make([]datum, len(request["input"]))
		last.Store(int64(len(data)))
		for i, text := range request["input"] {
			data[i].Index = i
			for word := range strings.FieldsSeq(strings.ToLower(strings.Trim(text, "."))) {
				data[i].Embedding[byte(crc32.ChecksumIEEE([]byte(word)))] = 1
			}
		}
		if err := json.MarshalWrite(w, map[string][]datum{"data": data}); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	runAbout(t, "rank.txtar", server.URL, &last)
}

func TestAboutWithLlama(t *testing.T) {
	program, model := os.Getenv("WEIR_TEST_LLAMA_SERVER"), os.Getenv("WEIR_TEST_MINILM")
	if program == "" || model == "" {
		t.Skip("set WEIR_TEST_LLAMA_SERVER to llama-server, and WEIR_TEST_MINILM to the model that bench/inspect/minilm.py writes")
	}
	free, err := gateway.Listen("0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	free.Close()
	server := exec.CommandContext(t.Context(), program, "-m", model, "--embeddings", "-t", "1", "--port", strings.TrimPrefix(address, "127.0.0.1:"))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it was killed
	for range 600 {
		if response, err := http.Get("http://" + address + "/health"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			runAbout(t, "meaning.txtar", "http://"+address, nil)
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("llama-server didn't start")
}
