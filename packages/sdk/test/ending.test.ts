import { createScratch, startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";

const PROGRAM = `
import { createSession } from ${JSON.stringify(new URL("../src/index.ts", import.meta.url))};
const session = await createSession({ approve: () => true });
console.log((await session.turn("Go.")).text);
`;

test("a program that forgets close() still ends, with a workspace open and a command in the background", async () => {
  const calls = [
    { name: "run_js", arguments: { code: "6 * 7" } },
    { name: "bash", arguments: { command: "sleep 600", background: true } },
  ];
  await using server = await startModelServer({ script: [{ calls }, "Done."] });
  await using scratch = createScratch({ git: false, files: { "embed.mjs": PROGRAM } });
  const run = await scratch.run(scratch.path("embed.mjs"), [], {
    server,
    env: { NODE_OPTIONS: "--conditions=@cambium/source" },
  });
  expect(run).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(server.requests[1].lastText).toMatch(/42.*background/s);
});
