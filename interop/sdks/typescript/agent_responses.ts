import OpenAI from "openai";
import { prompt, read, schema, streamed, system } from "./task.ts";

const client = new OpenAI({ maxRetries: 0 });
const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: prompt }];
const request = {
  model: "gpt-6-astra",
  instructions: system,
  store: false,
  include: ["reasoning.encrypted_content"],
  tools: [{ type: "function", name: "read", parameters: schema, strict: false }],
  input,
} satisfies OpenAI.Responses.ResponseCreateParams;

try {
  for (;;) {
    const { output, usage }: OpenAI.Responses.Response = await (streamed
      ? client.responses.stream(request).finalResponse()
      : client.responses.create(request));
    console.log("tokens", usage?.total_tokens);
    const calls = output.filter((item) => item.type === "function_call");
    if (calls.length === 0) break;
    input.push(...(output as OpenAI.Responses.ResponseInput));
    for (const call of calls) {
      input.push({ type: "function_call_output", call_id: call.call_id, output: read(JSON.parse(call.arguments)) });
    }
  }
} catch (error) {
  if (!(error instanceof OpenAI.APIError)) throw error;
  console.log("status", error.status, (error.error as OpenAI.ErrorObject).message);
}
