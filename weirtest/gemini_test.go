package weirtest_test

import (
	"net/http"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestGeminiChecks(t *testing.T) {
	const (
		words    = `{"text":"hi"}`
		call     = `{"functionCall":{"name":"ls"}}`
		skipped  = `{"functionCall":{"name":"ls"},"thoughtSignature":"skip_thought_signature_validator"}`
		response = `{"function_response":{"name":"ls","response":{"output":"a\nb"}}}`
	)
	body := func(contents ...string) string { return `{"contents":[` + join(contents...) + `]}` }
	user := func(parts ...string) string { return `{"role":"user","parts":[` + join(parts...) + `]}` }
	model := func(parts ...string) string { return `{"role":"model","parts":[` + join(parts...) + `]}` }
	ask, answer := user(words), user(response)
	p := always(thinksAndCalls)
	signed := string(field[jsontext.Value](t, items(t, post(p, geminiPath, body(ask)), "candidates")[0], "content"))

	judge(t, p, geminiPath, []verdict{
		{"new prefix", body(user(words, words), signed, answer), ""},
		{"only the first call is signed", body(ask, model(words), model(skipped, call), user(response, response)), ""},
		{"earlier turn unsigned", body(ask, model(call), answer, model(words), ask), ""},
		{"missing signature", body(ask, signed, answer, model(call), answer), "missing a thought_signature"},
		{"corrupt signature", body(ask, model(`{"functionCall":{"name":"ls"},"thoughtSignature":"AAAA"}`), answer), "Corrupted thought signature."},
		{"too few responses", body(ask, model(skipped, call), answer, answer), "number of function response parts"},
		{"no response", body(ask, signed, ask), "number of function response parts"},
		{"call first", body(signed, answer), "function call turn comes immediately after"},
		{"no call", body(ask, model(words), answer), "function response turn comes immediately after"},
		{"model last", body(ask, model(words)), "end with a user role"},
		{"no parts", body(ask, model(), ask), "must not be empty"},
		{"empty part", body(user(`{}`)), "required oneof field"},
		{"string response", body(ask, signed, user(`{"functionResponse":{"name":"ls","response":"x"}}`)), "protobuf.Struct"},
		{"system role", body(`{"role":"system","parts":[` + words + `]}`), "valid role"},
		{"opaque parts", body(user(`{"inlineData":{"data":"AAAA"}}`, `{"novel":1}`)), ""},
	})

	expect(t, post(p, geminiPath, body(ask, signed, answer)), http.StatusOK)
	if r := last(p); r.Model != "m" || r.Results()[0].Text != "a\nb" {
		t.Errorf("model %q, results %v", r.Model, r.Results())
	}
}
