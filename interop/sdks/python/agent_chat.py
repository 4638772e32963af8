import json
from typing import cast

import openai
from openai.types.chat import (
    ChatCompletion,
    ChatCompletionFunctionToolParam,
    ChatCompletionMessageParam,
)
from task import PROMPT, SCHEMA, STREAM, SYSTEM, read

MODEL = "gpt-6-astra"
TOOLS: list[ChatCompletionFunctionToolParam] = [
    {"type": "function", "function": {"name": "read", "parameters": SCHEMA, "strict": True}}
]


def ask(client: openai.OpenAI, history: list[ChatCompletionMessageParam]) -> ChatCompletion:
    if not STREAM:
        return client.chat.completions.create(model=MODEL, tools=TOOLS, messages=history)
    with client.chat.completions.stream(
        model=MODEL, tools=TOOLS, messages=history, stream_options={"include_usage": True}
    ) as stream:
        return stream.get_final_completion()


def main() -> None:
    client = openai.OpenAI(max_retries=0)
    history: list[ChatCompletionMessageParam] = [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": PROMPT},
    ]
    while True:
        reply = ask(client, history)
        print("tokens", reply.usage and reply.usage.total_tokens)
        message = reply.choices[0].message
        if not message.tool_calls:
            return
        history.append(cast(ChatCompletionMessageParam, message))
        for call in message.tool_calls:
            assert call.type == "function"
            content = read(json.loads(call.function.arguments))
            history.append({"role": "tool", "tool_call_id": call.id, "content": content})


try:
    main()
except openai.APIStatusError as error:
    print("status", error.status_code, openai.types.ErrorObject.model_validate(error.body).message)
