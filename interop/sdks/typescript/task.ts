// What the four agents share. Each takes one argument, "stream" or "whole".
import { readFileSync } from "node:fs";

export const streamed: boolean = process.argv[2] === "stream";
export const system = "You read files.";
export const prompt = "Read the notes.";
export const schema = { type: "object", properties: { path: { type: "string" } } } as const;

export function read(input: unknown): string {
  return readFileSync((input as { path: string }).path, "utf8");
}
