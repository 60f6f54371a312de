import { createScratch, startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";
import { createSession } from "../src/index.ts";

test.each(["read_file(private/**)", "read_file(private)", "grep_files(**/plan.txt)"])(
  "a search shows what %s asks about only once a person has approved it",
  async (rule) => {
    const grep = (path: string) => ({ calls: [{ name: "grep_files", arguments: { pattern: "needle", path } }] });
    await using server = await startModelServer({ script: [grep("."), grep("private/plan.txt"), "Done."] });
    const files = { "private/plan.txt": "needle hidden\n", "open.txt": "needle open\n" };
    await using scratch = createScratch({ git: false, files });
    let asked = 0;
    const session = await createSession({
      ...{
        cwd: scratch.project,
        env: scratch.env(),
        config: { tools: ["grep_files"], permissions: { [rule]: "ask" } },
      },
      ...{ provider: "openai_compatible", model: "scripted", baseUrl: server.baseUrl("chat") },
      approve: async () => ++asked > 0,
    });
    await session.turn("Search.").finally(session.close);
    const results = server.requests.at(-1)?.results.map(({ text }) => text.match(/needle \w+/g));
    expect([asked, results]).toEqual([1, [["needle open"], ["needle hidden"]]]);
  },
);
