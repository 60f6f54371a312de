import { estimatePrompt, estimateText, textOf, UNKNOWN_USAGE } from "@cambium/protocol";
import type { Adapter } from "./adapter.ts";

/** Says back the last thing that a person said. It needs no key and no network, and its counts are estimates. */
export const adapter: Adapter = {
  async encode(plan) {
    const said = plan.messages.findLast((message) => message.role === "user" && message.source === "human");
    const text = said?.role === "user" ? textOf(said.content) : "";
    return Buffer.from(JSON.stringify({ text, tokens: estimatePrompt(plan) }));
  },
  async send(body, exchange, sink) {
    const { text, tokens }: { text: string; tokens: number } = JSON.parse(body.toString());
    exchange.url = "debug:echo";
    sink.delta("text", text);
    const usage = { ...UNKNOWN_USAGE, input_tokens: tokens, output_tokens: estimateText(text) };
    return { blocks: [{ type: "text", text }], stop: "end", usage };
  },
  list: async () => [{ id: "echo" }],
};
