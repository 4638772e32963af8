import Anthropic from "@anthropic-ai/sdk";
import { prompt, read, schema, streamed, system } from "./task.ts";

const client = new Anthropic({ maxRetries: 0 });
const messages: Anthropic.MessageParam[] = [{ role: "user", content: prompt }];
const request: Anthropic.MessageCreateParamsNonStreaming = {
  model: "claude-opus-5-5",
  max_tokens: 1000,
  system,
  thinking: { type: "adaptive" },
  cache_control: { type: "ephemeral" },
  tools: [{ name: "read", input_schema: schema }],
  messages,
};

try {
  for (;;) {
    const { content, usage } = await (streamed
      ? client.messages.stream(request).finalMessage()
      : client.messages.create(request));
    const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    console.log("tokens", usage.input_tokens + cached + usage.output_tokens);
    const results = content
      .filter((block) => block.type === "tool_use")
      .map((call) => ({ type: "tool_result" as const, tool_use_id: call.id, content: read(call.input) }));
    if (results.length === 0) break;
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
} catch (error) {
  if (!(error instanceof Anthropic.APIError)) throw error;
  console.log("status", error.status, (error.error as Anthropic.ErrorResponse).error.message);
}
