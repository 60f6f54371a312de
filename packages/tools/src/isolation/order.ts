import type { ToolOutput } from "@cambium/protocol";
import type { FetchInput } from "../web/fetch-url.ts";
import type { SearchService } from "../web/search.ts";
import type { WebOptions } from "../web/settings.ts";

type Web = Pick<WebOptions, "settings" | "env">;

/** All that a worker is told. It reads no configuration of its own. */
export type Order =
  | { kind: "fetch"; input: FetchInput; web: Web }
  | { kind: "search"; input: { query: string; count: number }; service: SearchService; web: Web }
  | { kind: "write"; file: string; bytes: Uint8Array };

export type Report = { output: ToolOutput } | { error: string };
