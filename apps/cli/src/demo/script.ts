import { type JsonObject, type ModelBlock, type ModelRequest, type Provider, UNKNOWN_USAGE } from "@cambium/protocol";

const STEPS: [text: string, tool: string, args: JsonObject][] = [
  ["I'll run the tests to see the failure.", "bash", { command: "node till.test.js" }],
  ["The discount is wrong. Where is it worked out?", "grep_files", { pattern: "function total" }],
  ["", "read_file", { path: "till.js" }],
  [
    "It takes the percentage off as if it were cents.",
    "replace_in_file",
    { path: "till.js", old_text: "sum - discount", new_text: "sum * (1 - discount / 100)" },
  ],
  ["Now the tests again.", "bash", { command: "node till.test.js" }],
];

/** Fixed replies in place of a model. Only the last one looks at a result, so that it never claims a false pass. */
export const scriptedModel: Provider = {
  describe: async () => ({ window: null, maxInputTokens: null }),
  complete: async (request) => ({
    model: request.model,
    blocks: nextBlocks(request),
    stop: "end",
    usage: UNKNOWN_USAGE,
  }),
};

function nextBlocks({ messages }: ModelRequest): ModelBlock[] {
  const done = messages.filter((message) => message.role === "assistant");
  const step = STEPS[done.length];
  if (step)
    return [
      { type: "text", text: step[0] },
      { type: "call", id: `demo_${done.length}`, name: step[1], arguments: step[2] },
    ];
  if (Object.values(done.at(-1)?.results ?? {})[0]?.outcome !== "ok") {
    throw new Error("The sample's tests did not pass. The demo needs bash and node on the PATH.");
  }
  return [
    {
      type: "text",
      text: "Fixed: total() subtracted the discount as cents instead of as a percentage. Both tests pass.",
    },
  ];
}
