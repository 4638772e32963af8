import json
from typing import cast

import openai
from openai.types.responses import Response, ResponseInputItemParam
from openai.types.responses.response_create_params import ResponseCreateParamsBase
from task import PROMPT, SCHEMA, STREAM, SYSTEM, read


def ask(client: openai.OpenAI, history: list[ResponseInputItemParam]) -> Response:
    request: ResponseCreateParamsBase = {
        "model": "gpt-6-astra",
        "instructions": SYSTEM,
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "tools": [{"type": "function", "name": "read", "parameters": SCHEMA, "strict": False}],
        "input": history,
    }
    if not STREAM:
        return client.responses.create(**request)
    events = client.responses.create(**request, stream=True)
    return [event.response for event in events if event.type == "response.completed"][0]


def main() -> None:
    client = openai.OpenAI(max_retries=0)
    history: list[ResponseInputItemParam] = [{"role": "user", "content": PROMPT}]
    while True:
        reply = ask(client, history)
        print("tokens", reply.usage and reply.usage.total_tokens)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            return
        history += cast(list[ResponseInputItemParam], reply.output)
        for call in calls:
            output = read(json.loads(call.arguments))
            history.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": output}
            )


try:
    main()
except openai.APIStatusError as error:
    print("status", error.status_code, openai.types.ErrorObject.model_validate(error.body).message)
