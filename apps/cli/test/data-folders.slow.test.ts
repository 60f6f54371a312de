import { execFileSync } from "node:child_process";
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createScratch, hasBubblewrap, startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { openRoom } from "../../../tooling/data-folders/room.ts";
import { stageOf } from "../../../tooling/data-folders/stage.ts";
import { PROGRAMS, ROOT } from "../../../tooling/pack/packages.ts";

const FOLDER = join(ROOT, "tooling/data-folders");
const KEPT = globSync("*.tar.gz", { cwd: FOLDER });
const call = (name, input) => ({ calls: [{ name, arguments: input }] });

test("this version's data folder is kept", () => {
  expect(KEPT, 'Run "npm run fixture".').toContain(`${PROGRAMS.version}.tar.gz`);
});

test.skipIf(!hasBubblewrap()).each(KEPT)("the data folder in %s opens whole", { timeout: 300_000 }, async (archive) => {
  await using server = await startModelServer({ script: [] });
  await using scratch = createScratch({ git: false });
  for (const folder of [scratch.home, scratch.project]) rmSync(folder, { recursive: true });
  execFileSync("tar", ["--no-same-owner", "-xzf", join(FOLDER, archive)], { cwd: scratch.root });
  const { cambium, operate, bot } = stageOf(scratch, server);
  const output = async (...args) => (await cambium(...args)).stdout;
  // The session remembers the address of the server that it was written with.
  const say = (prompt) => output("--session", "work", "--base-url", server.baseUrl("anthropic"), "-p", prompt);

  expect(await cambium("sessions", "list")).toMatchObject({
    stdout: expect.stringContaining("Read every page."),
    stderr: "",
  });
  expect(await output("sessions", "search", '"page0 line 7"')).toContain("r1: 7 page0 line 7");
  expect(await output("export", "work")).toContain("The test passes.");
  expect(await output("jobs", "--all")).toMatch(/done.*Name the project\./);
  await cambium("audit", "verify");
  expect(await output("trace", "prompt", "work", "2", "--raw")).toContain("page0 line 60");

  server.enqueue(call("recall", { id: "r1" }), "Recalled.");
  expect(await say("What did the first page say?")).toBe("Recalled.\n");
  const [resumed, recalled] = server.requests;
  expect(resumed.text).toContain("The test passes.");
  expect(resumed.text).not.toContain("page0 line 1");
  expect(recalled.results.at(-1).text).toContain("page0 line 1");

  // The draft was undone before the folder was kept, so the next edit to undo is the fix.
  expect([scratch.exists("draft.txt"), scratch.read("sum.js")]).toEqual([false, expect.stringContaining("a + b")]);
  await say("/undo");
  expect(scratch.read("sum.js")).toContain("a - b");
  await say("/rewind 1 --files --yes");

  const { events: letters } = await operate("dlq", "list", "--output", "json");
  expect(letters).toMatchObject([{ chat: "webhook:yard", excerpt: "How is the elm?" }]);
  await bot(async ({ say, webhook }) => {
    server.enqueue(call("tasks_list", {}), "One task.");
    await say("What is planned?", "One task.");
    const chat = server.requests.at(-1);
    expect(chat.text).toContain("Remind me about the oak.");
    expect(chat.results.at(-1).text).toContain("Count the rings.");
    expect(
      chat.tools.map(({ name }) => name),
      "The chat is still an admin's.",
    ).toContain("bash");

    expect((await webhook.replies("yard"))[0]).toMatchObject({ replyTo: "ash", content: "The ash is tall." });
    server.enqueue("The elm is well.");
    await operate("dlq", "replay", letters[0].id);
    const replayed = await waitFor(async () => (await webhook.replies("yard"))[2]);
    expect(replayed).toMatchObject({ replyTo: "elm", content: "The elm is well." });
  });
  expect(server.refusals).toEqual([]);

  expect(await output("sessions", "search", "yew")).toContain("The yew is old.");
  await using kept = await openRoom(scratch);
  expect((await kept.client.identity()).masterKey).toBe(kept.masterKey);
  expect(kept.client.room(kept.room)).toMatchObject({ encrypted: true });
  expect((await kept.client.event(kept.room, kept.event.event_id)).content.body).toBe("How is the yew?");
});
