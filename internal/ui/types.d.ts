// What the server sends: see ui.go, server.go and package inspect.

interface Overview {
  source: string;
  format: string;
  model: string;
  updated?: string;
  title: string;
  requests: number;
  input_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  output_tokens: number;
  peak_tokens: number;
  bill: { input: number; cache_read: number; cache_write: number; output: number };
  dollars: number;
  unpriced_models?: string[];
  guessed_prices?: string[];
  cuts: number;
  skipped_lines: { line: number; why: string }[];
  quote?: string;
}

interface Listing {
  rows: Overview[];
  trouble: string;
}

interface Inspection extends Overview {
  turns: number;
  window: { request: number };
  cut_list: { request: number; kind: string; from_tokens: number; to_tokens: number }[];
  cache_misses: { request: number; tokens: number; dollars: number; why: string }[];
  findings: { harm: string; title: string; remedy: string; evidence: { request: number; text: string }[] }[];
}

interface Frame {
  input: number;
  reported: boolean;
  cache_read: number;
  dollars: number;
  time?: string;
  turn: number;
  parts: number[];
  scale: number;
}

interface Item {
  kind: number;
  name: string;
  size: number;
  before: number;
  spans: [number, number][];
  failed?: boolean;
}

interface Conversation {
  version: string;
  report: Inspection;
  kinds: string[];
  frames: Frame[];
  items: Item[];
  texts?: string[];
}
