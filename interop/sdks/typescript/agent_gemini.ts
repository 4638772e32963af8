import { ApiError, type GenerateContentResponse, GoogleGenAI, type Part } from "@google/genai";
import { prompt, read, schema, streamed, system } from "./task.ts";

const chat = new GoogleGenAI({}).chats.create({
  model: "gemini-3-pro-preview",
  config: {
    systemInstruction: system,
    tools: [{ functionDeclarations: [{ name: "read", parametersJsonSchema: schema }] }],
  },
});

async function ask(message: Part[]): Promise<GenerateContentResponse[]> {
  if (!streamed) return [await chat.sendMessage({ message })];
  return Array.fromAsync(await chat.sendMessageStream({ message }));
}

try {
  for (let parts: Part[] = [{ text: prompt }]; parts.length > 0; ) {
    const chunks = await ask(parts);
    console.log("tokens", chunks.at(-1)?.usageMetadata?.totalTokenCount);
    parts = chunks
      .flatMap((chunk) => chunk.functionCalls ?? [])
      .map(({ id, name, args }) => ({ functionResponse: { id, name, response: { output: read(args) } } }));
  }
} catch (error) {
  if (!(error instanceof ApiError)) throw error;
  const body: { error: { message: string } } = JSON.parse(error.message);
  console.log("status", error.status, body.error.message);
}
