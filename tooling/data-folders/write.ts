// Uses both programs, and keeps what they wrote as <version>.tar.gz, which every later version has to open.

import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { createScratch, SAMPLE_FIX, type Step, startModelServer, waitFor } from "@cambium/testkit";
import { obtainSynapse } from "../matrix/obtain.ts";
import { register, startPerson } from "../matrix/people.ts";
import { startSynapse } from "../matrix/synapse.ts";
import { command } from "../pack/command.ts";
import { PROGRAMS, ROOT } from "../pack/packages.ts";
import { keepRoom, ROOM_FILE } from "./room.ts";
import { stageOf } from "./stage.ts";

const { version } = PROGRAMS;
if (await command(["git", "tag", "--list", `v${version}`])) {
  console.error(`${version} is released, so its data folder stays as it is. Version the packages first.`);
  process.exit(1);
}

/** Nothing may expire while the folder waits for later versions. */
const DAYS = 100_000;
const call = (name: string, input: Record<string, string>): Step => ({ calls: [{ name, arguments: input }] });
const page = (name: string): string =>
  Array.from({ length: 60 }, (_, line) => `${name} line ${line + 1} `.padEnd(80, "-")).join("\n");
const pages = Array.from({ length: 30 }, (_, at) => `page${at}`);

await using server = await startModelServer({ script: [] });
await using scratch = createScratch({
  files: Object.fromEntries(pages.map((name) => [`${name}.txt`, page(name)])),
  config: {
    approval_mode: "allow",
    pruner: { mode: "extreme" },
    undo: { keep_days: DAYS },
    webhook: { reply_ttl_ms: DAYS * 86_400_000 },
  },
});
const { cambium, bot } = stageOf(scratch, server);
const say = (prompt: string, ...script: Step[]): Promise<unknown> => {
  server.enqueue(...script);
  return cambium("--session", "work", "-p", prompt);
};

await say("Read every page.", ...pages.map((name) => call("read_file", { path: `${name}.txt` })), "All read.");
await say("/job start Name the project.", "It is called sample.");
await say("Fix the test.", ...SAMPLE_FIX.map((each) => ({ thinking: "Next.", calls: [each] })), "The test passes.");
await say("Write a draft.", call("write_file", { path: "draft.txt", content: "Draft\n" }), "Drafted.");
await say("/undo");

const task = { prompt: "Count the rings.", schedule_type: "once", schedule_value: "2999-01-01T09:00Z" };
await using synapse = await startSynapse(obtainSynapse());
await using person = await startPerson(synapse.url, "person");
const account = await register(synapse.url, "bot");
const matrix = {
  CAMBIUM_MATRIX__SERVER: synapse.url,
  CAMBIUM_MATRIX__USER: account.id,
  CAMBIUM_MATRIX__PASSWORD: account.password,
  CAMBIUM_MATRIX__OPERATORS: JSON.stringify([person.id]),
};

await bot(async ({ say, webhook }) => {
  await say("/register admin", "admin");
  server.enqueue(call("tasks_schedule", task), "It is scheduled.");
  await say("Remind me about the oak.", "It is scheduled.");

  // The second message becomes a dead letter.
  server.enqueue("The ash is tall.", { fault: { type: "status", status: 400 } });
  await webhook.post("yard", "ash", "How is the ash?");
  await webhook.post("yard", "elm", "How is the elm?");
  await waitFor(async () => (await webhook.replies("yard")).length === 2);

  server.enqueue("The yew is old.");
  const room = await person.createRoom({ invite: [account.id] });
  await person.waitForJoin(room, account.id);
  await person.say(room, "How is the yew?");
  await person.waitForMessage(room, account.id, "The yew is old.");
  await keepRoom(scratch, person, account, room);
}, matrix);
if (server.refusals.length > 0) throw new Error(`The model server refused: ${server.refusals.join("\n")}`);

const { LLM_API_KEY: key = "" } = server.env();
for (const entry of readdirSync(scratch.home, { recursive: true, withFileTypes: true })) {
  const file = join(entry.parentPath, entry.name);
  const leak =
    entry.isFile() &&
    [ROOT, scratch.root, `${homedir()}/`, key, account.password].find((text) => readFileSync(file).includes(text));
  if (leak) throw new Error(`${relative(scratch.root, file)} holds ${leak}, which must not be kept.`);
}

const kept = join(import.meta.dirname, `${version}.tar.gz`);
await command(
  ["tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", kept, "home", "project", ROOM_FILE],
  scratch.root,
);
console.log(relative(ROOT, kept));
