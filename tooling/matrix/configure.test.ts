import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, inject, test } from "vitest";
import { stage } from "../../apps/bot/test/stage.ts";
import { register, startPerson } from "./people.ts";

const server = inject("homeserver");
const alice = await startPerson(server, "alice");
afterAll(() => alice[Symbol.asyncDispose]());

test("configure logs in and opens an encrypted room, in which the bot then answers without its password", async () => {
  const account = await register(server, "bot");
  await using bot = await stage(["Hello, Alice."]);
  const args = ["configure", "--server", server, "--user", account.id, "--operator", alice.id, "--model", "small"];
  const first = await bot.run(args, { stdin: `${account.password}\r\n` });
  expect(first).toMatchObject({ code: 0, stderr: "" });

  const room = await alice.waitForInvite(account.id);
  await alice.join(room);
  await alice.say(room, "Are you there?");
  const saved = readFileSync(join(bot.scratch.cambiumHome, "config.json"), "utf8");
  expect(JSON.parse(saved).matrix).toEqual({
    server,
    user: account.id,
    operators: [alice.id],
    model: "small",
    room_id: room,
  });
  expect(first.stdout).toContain(`invited to the encrypted room ${room}`);

  const again = await bot.run(["configure"]);
  expect(again.stdout).toBe(first.stdout.replace("are invited to", "have"));

  expect((await bot.run(["preflight"])).stdout).toContain(`${server} answers.`);

  const running = await bot.start();
  expect(await alice.waitForMessage(room, account.id, "Hello, Alice.")).toMatchObject({ encrypted: true });
  expect(bot.server.requests[0]?.model).toBe("small");
  expect((await running.get("/health/ready")).status).toBe(200);
  expect(await bot.run(["configure"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Stop that bot first"),
  });
});

test("configure says what is wrong and saves nothing, and takes a default room by its alias", async () => {
  const account = await register(server, "bot");
  await using bot = await stage();
  const file = join(bot.scratch.cambiumHome, "config.json");
  const before = readFileSync(file, "utf8");
  const configure = (stdin: string, ...args: string[]) =>
    bot.run(["configure", "--server", server, "--user", account.id, "--no-e2ee", ...args], { stdin });
  const refusal = (words: string) => ({ code: 2, stderr: expect.stringContaining(words) });
  const operator = ["--operator", alice.id];

  expect(await configure(account.password)).toMatchObject(refusal("Name at least one operator"));
  expect(await configure(account.password, "--operator", "alice")).toMatchObject(refusal("a full Matrix id"));
  expect(await configure("", ...operator, "--provider", "nosuch")).toMatchObject(refusal("Unknown provider"));
  expect(await configure("", ...operator)).toMatchObject(refusal("password is needed"));
  expect(await configure("wrong", ...operator)).toMatchObject(refusal("Check the user name and password"));
  const name = account.id.slice(1).split(":")[0];
  const alias = `#${account.id.slice(1)}`;
  expect(await configure(account.password, ...operator, "--room", alias)).toMatchObject(
    refusal(`cannot join ${alias}`),
  );
  expect(readFileSync(file, "utf8")).toBe(before);

  const { room_id } = await alice.sdk.createRoom({ room_alias_name: name, invite: [account.id] });
  expect(await configure("", ...operator, "--room", alias)).toMatchObject({ code: 0, stderr: "" });
  expect(JSON.parse(readFileSync(file, "utf8")).matrix).toMatchObject({ room_id, e2ee: false });

  const mistyped = alice.id.replace("alice", "alcie");
  expect((await configure("", "--operator", mistyped)).stderr).toContain(`${mistyped} does not seem to exist`);
});
