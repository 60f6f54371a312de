import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openJournal } from "@cambium/journal";
import { DESK } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseOrder } from "../../src/remote/arguments.ts";
import { BOT } from "./homeserver.ts";
import { ANN, BEN, GUS, inThread, PEER, type Rig, relationOf, startRig } from "./rig.ts";
import { order, PNG } from "./script.ts";
import { openTerminal, roomIn, TERMINAL_SECRET } from "./terminal.ts";

const append = (word: string): string => order(["bash", { command: `echo ${word} >> log.txt` }]);
const sessionOf = ({ name }: { name: string | undefined }): string => `${name?.replace("Cambium: ", "")}`;

async function waitingAtDesk({ bot }: Rig): Promise<number> {
  const { journal } = bot.services;
  return (await journal.inbox(`${(await journal.list({ kind: DESK }))[0]?.id}`)).length;
}

test("both ends type into one session, and each sees what the other said", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  await terminal.type("from before", /Heard: from before/);
  const room = await terminal.connect();
  expect(room.members.map(({ id }) => id)).toEqual([BOT, ANN, BEN]);
  await room.waitForPost(/^Heard: from before/);

  expect(await room.ask(ANN, "from the phone")).toBe("Heard: from the phone");
  await terminal.sees(/@ann:test, through remote-control\n› from the phone/);
  await terminal.type("<b>from the desk</b>", /Heard: <b>/);
  expect((await room.waitForPost(/^In the terminal: <b>from/)).content.formatted_body).toContain("&lt;b&gt;");
  expect((await room.waitForPost(/^Heard: <b>/)).content.msgtype).toBe("m.text");
  expect(rig.server.requests.map(({ extendsPrevious }) => extendsPrevious).slice(1)).toEqual([true, true]);

  const threaded = await room.say(BEN, "in a thread", inThread("$0"));
  expect(relationOf(await room.waitForPost(/^Heard: in a thread/))).toEqual({
    "m.in_reply_to": { event_id: threaded },
  });

  rig.homeserver.media.set("mxc://test/shot", PNG);
  const image = { msgtype: "m.image", url: "mxc://test/shot", filename: "shot.png" };
  expect(await room.ask(ANN, "look", image)).toBe("Heard: look");
  expect(rig.server.requests.at(-1)?.raw).toContain(PNG.toString("base64"));
  expect(await room.ask(ANN, "a.pdf", { msgtype: "m.file", url: "mxc://test/a" })).toMatch(/^Nothing was sent/);

  expect(await room.ask(ANN, "/max-tokens 2048")).toMatch(/2,?048/);
  expect(await room.ask(ANN, "!auto status")).toMatch(/auto/i);
  expect(await room.ask(ANN, "/job resume 123")).toMatch(/123/);
  for (const line of ["/permissions mode allow", "/shell id", "/approve-all", "/job start x", "/rc clean 0"])
    expect(await room.ask(ANN, line)).toMatch(/only in the terminal/);
  expect(await room.ask(ANN, "/rc status")).toContain(sessionOf(room));
  expect(await rig.bot.services.journal.find(`matrix:${room.id}`)).toBeUndefined();
  await waitFor(async () => (await waitingAtDesk(rig)) === 0);
});

test("either end answers a request, the first answer stands, and only operators count", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  const room = await terminal.connect();
  await room.say(ANN, append("one"));
  const first = await room.request();
  await room.say(PEER, `/approve ${first}`);
  for (const line of [`/approve ${first}`, "/stop", "/rc off", "do my bidding"])
    expect(await room.ask(GUS, line)).toMatch(/^Only an operator/);
  const forged = { msgtype: "m.text", body: `/approve ${first}` };
  await rig.homeserver.arrive({ roomId: room.id, sender: ANN, content: forged, encrypted: false });
  await room.waitForPost(/was not encrypted/);
  expect(rig.scratch.exists("log.txt")).toBe(false);
  await room.say(BEN, `/approve ${first}`, inThread("$0"));
  await room.waitForPost(/was approved by `@ben:test`/);
  await terminal.sees(/Approved by @ben:test[\s\S]*Result:/);
  await room.waitForPost(/Done: 1 call[\s\S]*• bash echo one/);

  await terminal.type(append("two"), /Allow bash\?/);
  const second = await room.request(2);
  await terminal.type("n", /refused/);
  await room.waitForPost(/was denied in the terminal/);
  expect(await room.ask(ANN, `/approve ${second}`)).toMatch(/^No such request/);
  expect(rig.scratch.read("log.txt")).toBe("one\n");
  expect(JSON.stringify(rig.server.requests)).not.toContain("bidding");
});

test("a credential that only the terminal knows never reaches the room, nor can its call be answered there", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  const room = await terminal.connect();
  await terminal.type(append(TERMINAL_SECRET), /Allow bash\?/);
  const id = await room.request();
  await room.waitForPost(/holds a credential\.\n\nReview it in the terminal\./);
  expect(await room.ask(ANN, `/approve ${id}`)).toBe("This request can only be answered in the terminal.");
  await terminal.type("y", /Result:/);
  await room.waitForPost(/^Result:/);
  expect(JSON.stringify(rig.homeserver.events)).not.toContain(TERMINAL_SECRET);
  expect(room.posts().filter(({ body }) => body.includes("log.txt"))).toHaveLength(1);
});

test("without the bot the terminal carries on, and the room catches up with no model work repeated", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  const room = await terminal.connect();
  await room.say(ANN, append("one"));
  const id = await room.request();
  await rig.restart();
  await room.say(ANN, `/approve ${id}`);
  await room.waitForPost(/Done: 1 call/);

  await rig.bot.stop();
  await terminal.sees(/The bot has stopped/);
  await terminal.type(append("two"), /Allow bash\?/);
  await terminal.type("y", /Result:/);
  await terminal.type("/clear", /fresh conversation[\s\S]*new session/);
  await terminal.type("still here", /Heard: still here/);
  const from = terminal.text.length;
  await rig.restart();
  await roomIn(rig, await terminal.sees(/matrix\.to/, from)).waitForPost(/^Heard: still here/);
  await rig.settled();
  const count = (pattern: RegExp): number => room.posts().filter(({ body }) => pattern.test(body)).length;
  expect([count(/^Result:/), count(/asks to run/), rig.server.requests.length]).toEqual([2, 1, 5]);
});

test("a session keeps its room, /clear opens another in the same space, and old ones can be closed", async () => {
  await using rig = await startRig();
  let first: ReturnType<Rig["room"]>;
  {
    await using terminal = openTerminal(rig);
    first = await terminal.connect();
    await first.say(ANN, "hang");
    await rig.server.waitForRequest(1);
    await first.say(ANN, "/stop");
    await terminal.sees(/@ann:test stops the turn/);
    await first.waitForPost(/[Ii]nterrupted/);
    const from = terminal.text.length;
    await first.say(ANN, "/clear");
    const second = roomIn(rig, await terminal.sees(/matrix\.to/, from));
    await first.waitForPost(new RegExp(`moved to another conversation.*${second.id}`));
    expect(await second.ask(ANN, "anew")).toBe("Heard: anew");
    expect(await first.ask(ANN, "anyone?")).toContain(`cambium --session ${sessionOf(first)}`);

    await second.say(ANN, "hang");
    await rig.server.waitForRequest(3);
    await second.say(ANN, "/rc off");
    await second.waitForPost(/turned remote control off, and the turn was stopped/);
    await terminal.sees(/Remote control is off/);
    await waitFor(() => rig.server.requests.at(-1)?.aborted);
  }
  await using resumed = openTerminal(rig, { key: sessionOf(first) });
  expect((await resumed.connect()).id).toBe(first.id);
  const spaces = rig.homeserver.client.rooms().filter(({ space }) => space);
  expect(spaces.map(({ name }) => name)).toEqual(["Cambium sessions"]);
  expect(rig.homeserver.signals).toContain(`m.space.child ${spaces[0]?.id} ${first.id} {"via":["test"]}`);
  await resumed.type("/rc clean", /No session's room has been disconnected for 30 days/);
  await resumed.type("/rc clean 0", /Closed 1 room /);
  expect(rig.homeserver.signals.filter((line) => line.startsWith("leave"))).toHaveLength(1);
  expect(await first.ask(ANN, "/max-tokens 2048")).toMatch(/2,?048/);
  expect(rig.server.requests).toHaveLength(3);
});

test("an existing room lends only its main timeline, to one terminal, and gets it back", async () => {
  await using rig = await startRig();
  const room = rig.room([ANN], { name: "Build room" });
  await using other = openTerminal(rig);
  await other.type("/rc Nowhere", /in no room with the name/);
  await other.type("/rc --bot @else:test", /@else:test is not running here, only @bot:test/);
  await room.say(ANN, "hang");
  await rig.server.waitForRequest(1);
  await other.type("/rc Build room", /in the middle of a turn/);
  rig.server.release();
  await room.waitForPost(/Too late/);
  {
    await using terminal = openTerminal(rig, { config: { remote_control: { room: "build room" } } });
    await terminal.type("private", /Heard: private/);
    expect((await terminal.connect()).id).toBe(room.id);
    await other.type(`/rc ${room.id}`, /attached to another terminal/);
    await room.say(ANN, append("one"));
    const id = await room.request();
    expect(await room.ask(ANN, `/approve ${id}`, inThread("$0"))).toMatch(/^No such request/);
    expect(await room.ask(ANN, "/rc off", inThread("$0"))).toContain("outside the thread");
    expect(await room.ask(ANN, "aside", inThread("$0"))).toBe("Heard: aside");
    expect(await room.ask(ANN, "yes, go ahead")).toMatch(/^That answers no request/);
    expect(terminal.text).not.toContain("aside");
  }
  await room.waitForPost(/The terminal has closed.*has been dropped\. The bot's own conversation goes on here/);
  expect(await room.ask(ANN, "back")).toBe("Heard: back");
  expect(JSON.stringify(room.posts())).not.toContain("private");
  expect(rig.scratch.exists("log.txt")).toBe(false);
});

test("what a borrowed room sent for its terminal while the bot was away is not run by the bot instead", async () => {
  await using rig = await startRig();
  const room = rig.room([ANN]);
  {
    await using terminal = openTerminal(rig);
    await terminal.connect(room.id);
    await rig.bot.stop();
  }
  const timestamp = Date.now() - 1;
  await rig.restart();
  await rig.homeserver.arrive({
    roomId: room.id,
    sender: ANN,
    content: { msgtype: "m.text", body: "push" },
    timestamp,
  });
  await room.waitForPost(/sent to a terminal which has since left/);
  expect(await room.ask(ANN, "hello")).toBe("Heard: hello");
  expect(rig.server.requests).toHaveLength(1);
});

test("a bot in another data folder is found once that is listed, and one without operators refuses", async () => {
  await using rig = await startRig();
  const home = join(rig.scratch.home, "elsewhere");
  {
    await using lost = openTerminal(rig, { home });
    await lost.type("/rc", /No Matrix bot is running here.*remote_control\.bot_homes/);
  }
  const bot_homes = [rig.bot.services.dirs.data];
  await using terminal = openTerminal(rig, { home, config: { remote_control: { bot_homes, bot_id: BOT } } });
  const room = await terminal.connect();
  rig.homeserver.media.set("mxc://test/shot", PNG);
  expect(await room.ask(ANN, "shot.png", { msgtype: "m.image", url: "mxc://test/shot" })).toBe("Heard: (shot.png)");
  expect(rig.server.requests.at(-1)?.raw).toContain(PNG.toString("base64"));
  await terminal.type("/rc off", /is off/);
  await rig.restart({ matrix: { operators: [] } });
  await terminal.type("/rc", /has no operators/);
  await terminal.type("/rc status", /is off/);
});

test("purging a session takes its undelivered output along", async () => {
  await using rig = await startRig();
  let session: string;
  {
    await using terminal = openTerminal(rig);
    session = sessionOf(await terminal.connect());
    await rig.bot.stop();
    await terminal.type("forget-me-not", /Heard: forget-me-not/);
  }
  const file = join(rig.bot.services.dirs.data, "cambium.db");
  const journal = await openJournal(file);
  await journal.remove([session]);
  await journal.scrub();
  await journal.close();
  expect(readFileSync(file, "latin1")).not.toContain("forget-me-not");
});

test("any arguments are an order or a usage error, and a room's name survives", async () => {
  const word = fc.constantFrom("--bot", "@b:s", "--bot=@b:s", "off", "status", "clean", "7", "-1", "My", '"', "--x");
  const property = fc.property(fc.array(fc.oneof(word, fc.string())), (words) => {
    try {
      const parsed = parseOrder(words.join(" "));
      if (parsed.verb === "clean") expect(Number.isInteger(parsed.days) && parsed.days >= 0).toBe(true);
    } catch (error) {
      expect(error).toMatchObject({ code: "config", message: expect.stringMatching(/^Usage/) });
    }
  });
  await fc.assert(property, { seed: 13 });
  expect(parseOrder("My room --bot @b:s")).toEqual({ verb: "connect", bot: "@b:s", room: "My room" });
  expect(parseOrder('"off"')).toMatchObject({ verb: "connect", room: "off" });
});
