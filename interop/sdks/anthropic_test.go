package sdks

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

func (a *goAgent) anthropic(ctx context.Context) error {
	api := anthropic.NewMessageService(option.WithBaseURL(a.url), option.WithHTTPClient(a.http), option.WithAPIKey("dummy"), option.WithMaxRetries(0))
	request := anthropic.MessageNewParams{
		Model: "claude-opus-5-5", MaxTokens: 1000,
		System:       []anthropic.TextBlockParam{{Text: system}},
		Thinking:     anthropic.ThinkingConfigParamUnion{OfAdaptive: &anthropic.ThinkingConfigAdaptiveParam{}},
		CacheControl: anthropic.NewCacheControlEphemeralParam(),
		Tools:        []anthropic.ToolUnionParam{anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: properties}, "read")},
		Messages:     []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(prompt))},
	}
	for {
		reply, err := a.askAnthropic(ctx, api, request)
		if failure, ok := errors.AsType[*anthropic.Error](err); ok {
			var body anthropic.ErrorResponse
			err = body.UnmarshalJSON([]byte(failure.RawJSON()))
			a.print("status", failure.StatusCode, body.Error.Message)
			return err
		} else if err != nil {
			return err
		}
		u := reply.Usage
		a.print("tokens", u.InputTokens+u.CacheReadInputTokens+u.CacheCreationInputTokens+u.OutputTokens)
		var results []anthropic.ContentBlockParamUnion
		for _, block := range reply.Content {
			if block.Type == "tool_use" {
				results = append(results, anthropic.NewToolResultBlock(block.ID, a.read(block.Input), false))
			}
		}
		if results == nil {
			return nil
		}
		request.Messages = append(request.Messages, reply.ToParam(), anthropic.NewUserMessage(results...))
	}
}

func (a *goAgent) askAnthropic(ctx context.Context, api anthropic.MessageService, request anthropic.MessageNewParams) (*anthropic.Message, error) {
	if !a.stream {
		return api.New(ctx, request)
	}
	var reply anthropic.Message
	stream := api.NewStreaming(ctx, request)
	defer stream.Close()
	for stream.Next() {
		if err := reply.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &reply, stream.Err()
}
