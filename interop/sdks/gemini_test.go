package sdks

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"google.golang.org/genai"
)

func (a *goAgent) gemini(ctx context.Context) error {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{APIKey: "dummy", HTTPClient: a.http, HTTPOptions: genai.HTTPOptions{BaseURL: a.url}})
	if err != nil {
		return err
	}
	chat, err := client.Chats.Create(ctx, "gemini-3-pro-preview", &genai.GenerateContentConfig{
		SystemInstruction: genai.NewContentFromText(system, genai.RoleUser),
		Tools:             []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: "read", ParametersJsonSchema: schema}}}},
	}, nil)
	for parts := []*genai.Part{{Text: prompt}}; err == nil && parts != nil; {
		parts, err = a.geminiStep(ctx, chat, parts)
	}
	if failure, ok := errors.AsType[genai.APIError](err); ok {
		a.print("status", failure.Code, failure.Message)
		return nil
	}
	return err
}

// geminiStep sends parts, and returns the results of the reply's calls.
func (a *goAgent) geminiStep(ctx context.Context, chat *genai.Chat, parts []*genai.Part) (results []*genai.Part, err error) {
	chunks := func(yield func(*genai.GenerateContentResponse, error) bool) { yield(chat.Send(ctx, parts...)) }
	if a.stream {
		chunks = chat.SendStream(ctx, parts...)
	}
	var usage *genai.GenerateContentResponseUsageMetadata
	for chunk, err := range chunks {
		if err != nil {
			return nil, err
		}
		usage = chunk.UsageMetadata
		for _, call := range chunk.FunctionCalls() {
			input, err := json.Marshal(call.Args)
			if err != nil {
				return nil, err
			}
			result := genai.NewPartFromFunctionResponse(call.Name, map[string]any{"output": a.read(input)})
			result.FunctionResponse.ID = call.ID
			results = append(results, result)
		}
	}
	a.print("tokens", usage.TotalTokenCount)
	return results, nil
}
