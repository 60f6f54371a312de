import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type JsonObject, textOf } from "@cambium/protocol";
import type { Reply, Wire } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { callsIn, rig } from "./rig.ts";

interface Recording {
  file: string;
  wire: string;
  http_status: number | null;
  ended_with_done: boolean | null;
  expected: {
    text: string;
    reasoning: string;
    tool_calls: { id: string; name: string; arguments: JsonObject }[];
    stop_reason: string | null;
    error: { message: string } | null;
  } & Record<`${"input" | "output" | "cache_read" | "cache_write"}_tokens`, number | null>;
}

const FOLDER = join(import.meta.dirname, "../../../../shared/data/streams");
const WIRE_OF: Record<string, Wire> = { "anthropic-messages": "anthropic", "openai-responses": "responses" };
const present = existsSync(FOLDER);
const recordings: Recording[] = present ? JSON.parse(readFileSync(join(FOLDER, "index.json"), "utf8")).streams : [];

function replyOf({ file, http_status: status, ended_with_done }: Recording): Reply {
  const lines = readFileSync(join(FOLDER, file), "utf8").split("\n").filter(Boolean);
  if (status && status >= 400) return { fault: { type: "status", status, body: JSON.parse(lines.join("")) } };
  return { raw: ended_with_done ? [...lines, "[DONE]"] : lines };
}

describe.skipIf(!present)(`replies recorded from real providers${present ? "" : " (skipped: not present)"}`, () => {
  const failures = recordings.filter(({ expected }) => expected.error);

  test.for(recordings.filter((each) => !failures.includes(each)))(
    "$file is read whole and can be sent back",
    async (recording) => {
      const { expected } = recording;
      const wire = WIRE_OF[recording.wire] ?? "chat";
      const chat = await rig(wire, { script: [replyOf(recording), "Next."] });
      const reply = await chat.ask();

      expect(textOf(reply.blocks)).toBe(expected.text);
      expect(chat.shown).toBe(expected.text);
      expect(reply.blocks.map((block) => (block.type === "thinking" ? block.text : "")).join("")).toBe(
        expected.reasoning,
      );
      expect(
        callsIn(reply).map(({ id, name, arguments: input, invalid }) => ({ id, name, arguments: input, invalid })),
      ).toEqual(expected.tool_calls);
      expect(reply.stop).toBe(/length|max_tokens/.test(expected.stop_reason ?? "") ? "length" : "end");
      const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = expected;
      const cached = wire === "anthropic" ? (cache_read_tokens ?? 0) + (cache_write_tokens ?? 0) : 0;
      expect(reply.usage).toMatchObject({
        input_tokens: (input_tokens ?? 0) + cached,
        output_tokens,
        cache_read_tokens,
        cache_write_tokens,
      });

      await chat.say("Go on.").ask();
      expect(chat.server.refusals).toEqual([]);
      expect(chat.sent.extendsPrevious).toBe(true);
    },
  );

  test.for(failures)("$file is reported in the provider's words", async (recording) => {
    const chat = await rig(WIRE_OF[recording.wire] ?? "chat", { script: () => replyOf(recording) });
    const kinds = { quota: /quota/, rate_limit: /429/, stale_thinking: /orphan/, invalid_request: /./ };
    const kind = Object.entries(kinds).find(([, name]) => name.test(recording.file))?.[0];
    const message = expect.stringContaining(recording.expected.error?.message.replace(/\.$/, "") ?? "");

    await expect(chat.ask()).rejects.toMatchObject({ kind, message });
    expect(chat.attempts).toHaveLength(kind === "rate_limit" ? 5 : 1);
  });
});
