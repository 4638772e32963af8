import OpenAI from "openai";
import { prompt, read, schema, streamed, system } from "./task.ts";

const client = new OpenAI({ maxRetries: 0 });
const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "system", content: system },
  { role: "user", content: prompt },
];
const tools: OpenAI.ChatCompletionTool[] = [{ type: "function", function: { name: "read", parameters: schema } }];
const request = { model: "gpt-6-astra", tools, messages };

try {
  for (;;) {
    const { choices, usage }: OpenAI.ChatCompletion = await (streamed
      ? client.chat.completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : client.chat.completions.create(request));
    console.log("tokens", usage?.total_tokens);
    const { message } = choices[0];
    const calls = message.tool_calls?.filter((call) => call.type === "function") ?? [];
    if (calls.length === 0) break;
    messages.push(message);
    for (const call of calls) {
      messages.push({ role: "tool", tool_call_id: call.id, content: read(JSON.parse(call.function.arguments)) });
    }
  }
} catch (error) {
  if (!(error instanceof OpenAI.APIError)) throw error;
  console.log("status", error.status, (error.error as OpenAI.ErrorObject).message);
}
