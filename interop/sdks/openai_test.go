package sdks

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
)

func (a *goAgent) openaiOptions() []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(a.url + "/v1"), option.WithHTTPClient(a.http), option.WithAPIKey("dummy"), option.WithMaxRetries(0)}
}

func (a *goAgent) openaiFailure(err error) error {
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		a.print("status", failure.StatusCode, failure.Message)
		return nil
	}
	return err
}

func (a *goAgent) responses(ctx context.Context) error {
	api := responses.NewResponseService(a.openaiOptions()...)
	request := responses.ResponseNewParams{
		Model: "gpt-6-astra", Instructions: openai.String(system), Store: openai.Bool(false),
		Include: []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
		Tools:   []responses.ToolUnionParam{responses.ToolParamOfFunction("read", schema, false)},
	}
	history := &request.Input.OfInputItemList
	*history = append(*history, responses.ResponseInputItemParamOfMessage(prompt, responses.EasyInputMessageRoleUser))
	for {
		reply, err := a.askResponses(ctx, api, request)
		if err != nil {
			return a.openaiFailure(err)
		}
		a.print("tokens", reply.Usage.TotalTokens)
		var results responses.ResponseInputParam
		for _, item := range reply.Output {
			*history = append(*history, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(item.RawJSON())))
			if item.Type == "function_call" {
				call := item.AsFunctionCall()
				result := responses.ResponseInputItemParamOfFunctionCallOutput(a.read([]byte(call.Arguments)))
				result.OfFunctionCallOutput.CallID = openai.String(call.CallID)
				results = append(results, result)
			}
		}
		if results == nil {
			return nil
		}
		*history = append(*history, results...)
	}
}

func (a *goAgent) askResponses(ctx context.Context, api responses.ResponseService, request responses.ResponseNewParams) (*responses.Response, error) {
	if !a.stream {
		return api.New(ctx, request)
	}
	var last responses.Response
	stream := api.NewStreaming(ctx, request)
	defer stream.Close()
	for stream.Next() {
		last = stream.Current().Response
	}
	return &last, stream.Err()
}

func (a *goAgent) chat(ctx context.Context) error {
	api := openai.NewChatCompletionService(a.openaiOptions()...)
	request := openai.ChatCompletionNewParams{
		Model:    "gpt-6-astra",
		Tools:    []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "read", Parameters: schema})},
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system), openai.UserMessage(prompt)},
	}
	for {
		reply, err := a.askChat(ctx, api, request)
		if err != nil {
			return a.openaiFailure(err)
		}
		a.print("tokens", reply.Usage.TotalTokens)
		message := reply.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return nil
		}
		request.Messages = append(request.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			request.Messages = append(request.Messages, openai.ToolMessage(a.read([]byte(call.Function.Arguments)), call.ID))
		}
	}
}

func (a *goAgent) askChat(ctx context.Context, api openai.ChatCompletionService, request openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	if !a.stream {
		return api.New(ctx, request)
	}
	request.StreamOptions.IncludeUsage = openai.Bool(true)
	var reply openai.ChatCompletionAccumulator
	stream := api.NewStreaming(ctx, request)
	defer stream.Close()
	for stream.Next() {
		reply.AddChunk(stream.Current())
	}
	return &reply.ChatCompletion, stream.Err()
}
