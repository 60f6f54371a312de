import {
  type Attempt,
  type Content,
  type EntryBody,
  extendView,
  type Message,
  type ModelRef,
  type ModelReply,
  type ModelRequest,
  type ReplyBlock,
  type ToolSpec,
  type Transient,
} from "@cambium/protocol";
import { type ModelServer, type ModelServerOptions, PROVIDER_OF, startModelServer, type Wire } from "@cambium/testkit";
import { onTestFinished } from "vitest";
import { type Connection, createProvider, type ModelProvider, PROVIDERS, parseProviderSettings } from "../src/index.ts";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
export const IMAGE: Content = { type: "image", mediaType: "image/png", blob: "png" };
export const READ: ToolSpec = {
  name: "read",
  description: "Reads a file.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};

export interface RigOptions extends ModelServerOptions {
  provider?: string;
  model?: string;
  settings?: Parameters<typeof parseProviderSettings>[0];
  connection?: Partial<Connection>;
  renewedKey?: string;
  env?: Record<string, string>;
  tools?: ToolSpec[];
}

/** A conversation with a real provider and a strict server, kept as the loop would keep it. */
export class Rig {
  readonly provider: ModelProvider;
  readonly server: ModelServer;
  readonly events: Transient[] = [];
  readonly attempts: Attempt[] = [];
  readonly controller = new AbortController();
  model: ModelRef;
  tools: ToolSpec[];
  messages: readonly Message[] = [];
  readonly entries: EntryBody[] = [];
  #labels = 0;

  constructor(server: ModelServer, wire: Wire, options: RigOptions) {
    this.server = server;
    this.model = { provider: options.provider ?? PROVIDER_OF[wire], model: options.model ?? "scripted" };
    this.tools = options.tools ?? [READ];
    this.provider = createProvider({
      settings: parseProviderSettings({ retry_delay_ms: 0, ...options.settings }),
      env: options.env ?? {},
      async connect({ provider }, { renew } = {}) {
        const spoken = PROVIDERS[provider]?.wire ?? wire;
        const baseUrl = spoken === "debug" ? "" : server.baseUrl(spoken);
        return { wire: spoken, baseUrl, apiKey: (renew && options.renewedKey) || "test-key", ...options.connection };
      },
    });
  }

  label(kind: string): string {
    return `${kind}${++this.#labels}`;
  }

  append(entry: EntryBody): void {
    this.entries.push(entry);
    // Through JSON, as a journal would keep it.
    this.messages = extendView(this.messages, JSON.parse(JSON.stringify(entry)));
  }

  say(...content: (string | Content)[]): this {
    const blocks = content.map((part): Content => (typeof part === "string" ? { type: "text", text: part } : part));
    const origin = { door: "test", sender: "me", role: "admin" } as const;
    this.append({ type: "input", label: this.label("u"), key: "", origin, content: blocks });
    return this;
  }

  /** Asks the model, and records its reply and, unless `result` is null, a result for each call. */
  async ask(
    extra: Partial<ModelRequest> = {},
    result: Content[] | null = [{ type: "text", text: "ok" }],
  ): Promise<ModelReply> {
    if (this.#labels === 0) this.say("Hello");
    const { model, tools, messages } = this;
    const readBlob = async (id: string): Promise<Uint8Array> => (id === "lost" ? Promise.reject(new Error(id)) : PNG);
    const reply = await this.provider.complete(
      { session: "s1", model, system: "Be brief.", tools, messages, readBlob, ...extra },
      {
        signal: this.controller.signal,
        emit: (event) => this.events.push(event),
        onAttempt: (attempt) => this.attempts.push(attempt),
      },
    );
    const blocks = reply.blocks.map(
      (block): ReplyBlock => (block.type === "call" ? { ...block, label: this.label("r") } : block),
    );
    this.append({ ...reply, type: "reply", label: this.label("m"), blocks });
    for (const block of blocks) {
      if (block.type !== "call" || !result) continue;
      this.append({ type: "result", call: block.label, name: block.name, outcome: "ok", content: result });
    }
    return reply;
  }

  get notices(): string[] {
    return this.events.flatMap((event) => (event.type === "notice" ? [event.text] : []));
  }

  /** The text that a screen would be left with. */
  get shown(): string {
    const kept = this.events.slice(this.events.findLastIndex(({ type }) => type === "discard") + 1);
    return kept.map((event) => (event.type === "delta" && event.kind === "text" ? event.text : "")).join("");
  }

  get sent(): ModelServer["requests"][number] {
    const request = this.server.requests.at(-1);
    if (!request) throw new Error("Nothing was sent.");
    return request;
  }
}

export async function rig(wire: Wire, options: RigOptions = {}): Promise<Rig> {
  const server = await startModelServer({ script: () => "Done.", ...options });
  onTestFinished(() => server.close());
  return new Rig(server, wire, options);
}

export function callsIn({ blocks }: ModelReply): Extract<ModelReply["blocks"][number], { type: "call" }>[] {
  return blocks.filter((block) => block.type === "call");
}
