import { rmSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { expect, inject, test } from "vitest";
import { stage } from "../../apps/bot/test/stage.ts";
import { register, startPerson } from "./people.ts";

test("a backup of the running bot, restored to an empty home, is the same device in the same conversation", async () => {
  const server = inject("homeserver");
  await using alice = await startPerson(server, "alice");
  const account = await register(server, "bot");
  const matrix = { server, user: account.id, password: "$BOT_PASSWORD", operators: [alice.id] };
  await using bot = await stage(["Noted.", "Violet."], { config: { matrix } });
  const old = await bot.start({ env: { BOT_PASSWORD: account.password } });
  const room = await alice.createRoom({ invite: [account.id] });
  await alice.waitForJoin(room, account.id);
  const said = () => alice.messages(room, account.id);
  await alice.say(room, "The colour is violet");
  await waitFor(async () => said().length === 1 && (await old.status()).queue.outbound.pending === 0);

  const folder = join(bot.scratch.root, "saved");
  expect(await bot.run(["db", "backup", folder])).toMatchObject({ code: 0 });
  await old.kill();
  rmSync(bot.scratch.cambiumHome, { recursive: true });
  // Under the room key that the bot has had already. Without the password, only the restored device can read it.
  await alice.say(room, "Which colour?");
  const env = { CAMBIUM_HOME: join(bot.scratch.root, "new") };
  expect(await bot.run(["db", "restore", folder], { env })).toMatchObject({ code: 0 });
  await bot.start({ env });

  await waitFor(() => said().length === 2);
  expect(said()).toMatchObject([
    { body: "Noted.", encrypted: true },
    { body: "Violet.", encrypted: true },
  ]);
  expect(bot.server.requests.at(-1)?.text).toContain("The colour is violet");
  expect(old.stderr).not.toContain(account.password);
});
