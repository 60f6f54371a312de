import { addUsage, type Command, modelKey, UNKNOWN_USAGE, type Usage } from "@cambium/protocol";

const SPENDERS: Record<string, string> = { cut_off: "replies asked for again" };

export const costCommand: Command = {
  name: "cost",
  aliases: ["usage"],
  description: "Show the tokens and money spent: last request, last turn, each model and the whole session.",
  immediate: true,
  async run(_args, { session }) {
    const { usage: total, turn: running } = session.state;
    const shares = new Map<string, Usage>();
    let request = UNKNOWN_USAGE;
    let turn = UNKNOWN_USAGE;
    let unpriced = 0;
    for await (const entry of session.history(["reply", "spend", "turn_end"])) {
      if (entry.type === "turn_end") {
        turn = entry.usage;
        continue;
      }
      if (entry.type === "reply") request = entry.usage;
      if (entry.usage.cost_usd === null) unpriced++;
      const [cause = ""] = entry.type === "spend" ? entry.cause.split(" ") : [];
      const name = entry.type === "reply" ? modelKey(entry.model) : (SPENDERS[cause] ?? cause);
      shares.set(name, addUsage(shares.get(name) ?? UNKNOWN_USAGE, entry.usage));
    }
    turn = running?.usage ?? turn;
    const data = { request: { ...request }, turn: { ...turn }, session: { ...total } };
    if (shares.size === 0 && total.input_tokens === null) return { text: "Nothing has been spent yet.", data };

    const lines = [
      `Last request: ${describe(request)}`,
      `${running ? "This" : "Last"} turn: ${describe(turn)}`,
      `Session: ${describe(total)}`,
      ...(shares.size > 1 ? [...shares].map(([name, usage]) => `  ${name}: ${describe(usage)}`) : []),
    ];
    if (unpriced > 0) {
      const count = unpriced === 1 ? "One request has" : `${unpriced} requests have`;
      lines.push(`${count} no known cost. A model's price can be set in the "models" setting.`);
    }
    return { text: lines.join("\n"), data };
  },
};

function describe({ input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd }: Usage): string {
  const count = (tokens: number | null): string => tokens?.toLocaleString("en-US") ?? "unknown";
  const cache = [
    ...(cache_read_tokens ? [`${count(cache_read_tokens)} read from the cache`] : []),
    ...(cache_write_tokens ? [`${count(cache_write_tokens)} written to the cache`] : []),
  ];
  const cost = cost_usd === null ? "cost unknown" : `$${cost_usd.toFixed(cost_usd < 1 ? 4 : 2)}`;
  return `${cost}, ${count(input_tokens)} tokens in${cache[0] ? ` (${cache.join(", ")})` : ""}, ${count(output_tokens)} out`;
}
