from google import genai
from google.genai import errors, types
from task import PROMPT, SCHEMA, STREAM, SYSTEM, read


def main() -> None:
    tool = types.FunctionDeclaration(name="read", parameters_json_schema=SCHEMA)
    config = types.GenerateContentConfig(
        system_instruction=SYSTEM, tools=[types.Tool(function_declarations=[tool])]
    )
    client = genai.Client()
    chat = client.chats.create(model="gemini-3-pro-preview", config=config)
    parts: list[types.PartUnionDict] = [PROMPT]
    while parts:
        chunks = list(chat.send_message_stream(parts)) if STREAM else [chat.send_message(parts)]
        usage = chunks[-1].usage_metadata
        print("tokens", usage and usage.total_token_count)
        parts = [
            types.Part(
                function_response=types.FunctionResponse(
                    id=call.id, name=call.name, response={"output": read(call.args or {})}
                )
            )
            for chunk in chunks
            for call in chunk.function_calls or []
        ]


try:
    main()
except errors.APIError as error:
    print("status", error.code, error.message)
