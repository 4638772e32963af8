import anthropic
from anthropic.types import Message, MessageParam, ToolResultBlockParam
from anthropic.types.message_create_params import MessageCreateParamsBase
from task import PROMPT, SCHEMA, STREAM, SYSTEM, read


def ask(client: anthropic.Anthropic, history: list[MessageParam]) -> Message:
    request: MessageCreateParamsBase = {
        "model": "claude-opus-5-5",
        "max_tokens": 1000,
        "system": SYSTEM,
        "thinking": {"type": "adaptive"},
        "cache_control": {"type": "ephemeral"},
        "tools": [{"name": "read", "input_schema": SCHEMA}],
        "messages": history,
    }
    if not STREAM:
        return client.messages.create(**request)
    with client.messages.stream(**request) as stream:
        return stream.get_final_message()


def main() -> None:
    client = anthropic.Anthropic(max_retries=0)
    history: list[MessageParam] = [{"role": "user", "content": PROMPT}]
    while True:
        reply = ask(client, history)
        usage = reply.usage
        cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        print("tokens", usage.input_tokens + cached + usage.output_tokens)
        results: list[ToolResultBlockParam] = [
            {"type": "tool_result", "tool_use_id": block.id, "content": read(block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        if not results:
            return
        history.append({"role": "assistant", "content": reply.content})
        history.append({"role": "user", "content": results})


try:
    main()
except anthropic.APIStatusError as error:
    print(
        "status",
        error.status_code,
        anthropic.types.ErrorResponse.model_validate(error.body).error.message,
    )
