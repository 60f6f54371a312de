import assert from "node:assert/strict";
import {
  EMPTY_STATE,
  type Entry,
  type EntryBody,
  type Journal,
  type Ownership,
  type SearchQuery,
  type Submission,
} from "@cambium/protocol";

const note = (number: number): EntryBody => ({ type: "note", label: `n${number}`, text: `Note ${number}` });
const news = (key: string): Submission => ({
  type: "note",
  key,
  text: key,
  origin: { door: "test", sender: "test", role: "admin" },
});
const labels = (entries: readonly Entry[]): string[] =>
  entries.map((entry) => ("label" in entry ? entry.label : entry.type));

async function started(
  journal: Journal,
  ...bodies: EntryBody[]
): Promise<{ id: string; owner: Ownership; entries: Entry[] }> {
  const { id } = await journal.create({ cwd: "/project" });
  const owner = await journal.own(id);
  return { id, owner, entries: (await owner.append(bodies)) ?? [] };
}

async function branchOf(journal: Journal, session: string): Promise<string[]> {
  return labels(await Array.fromAsync(journal.branch((await journal.find(session))?.head ?? "")));
}

async function found(journal: Journal, query: SearchQuery): Promise<string[]> {
  return (await journal.search(query)).map(({ label }) => label).sort();
}

/** What every implementation of the Journal port must do, by title. Give each check an empty journal. */
export const JOURNAL_CONFORMANCE: Readonly<Record<string, (journal: Journal) => Promise<void>>> = {
  async "entries form a chain, with cursors that grow"(journal) {
    const { id, entries } = await started(journal, note(1), note(2));
    assert.deepEqual(
      entries.map(({ parent }) => parent),
      [null, entries[0]?.id],
    );
    assert.deepEqual(await journal.after(id, 0), entries);
    assert.deepEqual(labels(await journal.after(id, entries[0]?.cursor ?? 0)), ["n2"]);
    assert.equal(await journal.cursor(), entries[1]?.cursor);
  },

  async "any text comes back as it went in"(journal) {
    const text = "half an emoji \ud83d, a NUL \0 and '; DROP TABLE entries; --";
    const { id } = await started(journal, { type: "note", label: "n1", text });
    assert.partialDeepStrictEqual(await journal.labelled(id, "n1"), { text });
  },

  async "a session has one owner at a time"(journal) {
    const { id, owner } = await started(journal);
    await assert.rejects(journal.own(id), { code: "session_busy" });
    assert.equal(await journal.owned(id), true);
    await owner.release();
    assert.equal(await journal.owned(id), false);
    await assert.rejects(owner.append([note(1)]), { code: "session_closed" });
    await journal.own(id);
  },

  async "a key names one session until another takes it"(journal) {
    const first = await journal.create({ cwd: "/project", key: "work" });
    assert.equal((await journal.create({ cwd: "/project", key: "work" })).id, first.id);
    const second = await journal.create({ cwd: "/project", key: "work", takeKey: true });
    assert.equal((await journal.find("work"))?.id, second.id);
    assert.equal((await journal.find(first.id))?.key, null);
  },

  async "listing filters by directory, kind and parent"(journal) {
    const here = await journal.create({ cwd: "/here" });
    const child = await journal.create({ cwd: "/here", kind: "subagent", parent: { session: here.id, call: "r1" } });
    await journal.create({ cwd: "/there" });
    assert.deepEqual(await journal.list({ cwd: "/here", kind: "main" }), [here]);
    assert.deepEqual(await journal.list({ parent: here.id }), [child]);
    assert.equal((await journal.list({ limit: 2 })).length, 2);
  },

  async "a fork shares the history before it and nothing after"(journal) {
    const { id, entries } = await started(journal, note(1), note(2), note(3));
    const fork = await journal.create({ cwd: "/project", from: entries[0]?.id });
    await (await journal.own(fork.id)).append([{ type: "note", label: "n2", text: "Other" }]);
    assert.deepEqual(await branchOf(journal, fork.id), ["n1", "n2"]);
    assert.deepEqual(await branchOf(journal, id), ["n1", "n2", "n3"]);
    assert.deepEqual(await journal.labelled(fork.id, "n1"), entries[0]);
    assert.partialDeepStrictEqual(await journal.labelled(fork.id, "n2"), { text: "Other" });
    assert.equal(await journal.labelled(fork.id, "n3"), undefined);
  },

  async "continuing from an earlier entry keeps what was left, and discards the checkpoint"(journal) {
    const { id, owner, entries } = await started(journal, note(1), note(2));
    const checkpoint = { version: 1, cursor: 2, state: EMPTY_STATE };
    await owner.saveCheckpoint(checkpoint);
    assert.deepEqual(await owner.checkpoint(), checkpoint);
    await owner.append([note(3)], { parent: entries[0]?.id });
    assert.deepEqual(await branchOf(journal, id), ["n1", "n3"]);
    assert.deepEqual(labels(await journal.after(id, 0)), ["n1", "n2", "n3"]);
    assert.equal(await owner.checkpoint(), undefined);
  },

  async "an input is consumed once, with the entries that it becomes, and its key stays known"(journal) {
    const { id, owner } = await started(journal);
    await journal.submit(id, news("a"));
    await journal.submit(id, news("b"));
    assert.deepEqual(await journal.inbox(id), [news("a"), news("b")]);
    await owner.append([note(1)], { consume: ["a"] });
    assert.equal(await owner.append([note(2)], { consume: ["b", "a"] }), undefined);
    assert.deepEqual(await journal.inbox(id), [news("b")]);
    assert.deepEqual(await branchOf(journal, id), ["n1"]);
    assert.equal(await journal.submit(id, news("a")), false);
    assert.deepEqual([await journal.withdraw(id, "a"), await journal.withdraw(id, "b")], [false, true]);
  },

  async "watchers are woken by entries and by input"(journal) {
    const { id, owner } = await started(journal);
    const woken = (what: "entries" | "inbox"): Promise<void> =>
      new Promise((resolve) => {
        const stop = journal.watch(id, what, () => resolve(stop()));
      });
    await Promise.all([woken("entries"), woken("inbox"), owner.append([note(1)]), journal.submit(id, news("a"))]);
  },

  async "search finds passages that hold all the words, whatever their case and accents"(journal) {
    const texts = ["Red apples\nand a Café", "red wine", "数据库连接失败", "parse_config(path)"];
    const { id } = await started(journal, ...texts.map((text, index) => ({ ...note(index + 1), text })));
    assert.deepEqual(await found(journal, { words: "RED" }), ["n1", "n2"]);
    assert.partialDeepStrictEqual(await journal.search({ words: "cafe" }), [{ session: { id }, label: "n1", line: 2 }]);
    assert.deepEqual(await found(journal, { words: "wine apples" }), []);
    assert.deepEqual(await found(journal, { words: "wine apples", any: true }), ["n1", "n2"]);
    assert.deepEqual(await found(journal, { words: '"apples red"' }), []);
    assert.deepEqual(await found(journal, { words: "app*" }), ["n1"]);
    assert.deepEqual(await found(journal, { words: "连接" }), ["n3"]);
    assert.deepEqual(await found(journal, { words: "parse_config(" }), ["n4"]);
    for (const words of ["", '"', "*", "NEAR(red", "text:red", "red OR", "\0\ud83d"]) {
      assert.deepEqual(await found(journal, { words }), []);
    }
  },

  async "search reads a call's arguments and the whole of a result that was cut"(journal) {
    const full = await journal.putBlob(Buffer.from("head\nburied needle\ntail"));
    const call = { type: "call", label: "r1", id: "a", name: "write", arguments: { text: "one\nthread" } } as const;
    const model = { provider: "test", model: "test" };
    const { id } = await started(
      journal,
      { type: "reply", label: "m1", model, blocks: [call], stop: "end", usage: EMPTY_STATE.usage },
      { type: "result", call: "r1", name: "write", outcome: "ok", content: [{ type: "text", text: "head" }], full },
    );
    assert.partialDeepStrictEqual(await journal.search({ words: "needle" }), [{ label: "r1", line: 2 }]);
    assert.deepEqual(await found(journal, { words: "thread" }), ["r1.args"]);
    assert.equal((await journal.labelled(id, "r1.args"))?.type, "reply");
  },

  async "search can keep to one line of entries, one kind of session or one directory"(journal) {
    const { owner, entries } = await started(journal, note(1), note(2));
    assert.deepEqual(await found(journal, { words: "note" }), ["n1", "n2"]);
    await owner.append([note(3)], { parent: entries[0]?.id });
    const fork = await journal.create({ cwd: "/other", kind: "job", from: entries[0]?.id });
    const head = (await (await journal.own(fork.id)).append([note(4)]))?.[0]?.id;
    assert.deepEqual(await found(journal, { words: "note", head }), ["n1", "n4"]);
    assert.deepEqual(await found(journal, { words: "note", kind: "main" }), ["n1", "n2", "n3"]);
    assert.deepEqual(await found(journal, { words: "note", cwd: "/other" }), ["n4"]);
    assert.equal((await journal.search({ words: "note", limit: 2 })).length, 2);
  },

  async "a blob is named by its content"(journal) {
    const bytes = Uint8Array.of(0, 255, 7);
    const id = await journal.putBlob(bytes);
    assert.equal(await journal.putBlob(bytes.slice()), id);
    assert.deepEqual([...(await journal.getBlob(id))], [...bytes]);
    await assert.rejects(journal.getBlob("0".repeat(64)), { code: "not_found" });
  },

  async "a renamed session goes by its new key, which no other session may have"(journal) {
    const [one, other] = [await journal.create({ cwd: "/project", key: "old" }), await started(journal)];
    await journal.rename(one.id, "new");
    assert.deepEqual([await journal.find("old"), (await journal.find("new"))?.id], [undefined, one.id]);
    await assert.rejects(journal.rename(other.id, "new"), { code: "config" });
    await assert.rejects(journal.rename(one.id, other.id), { code: "config" });
  },

  async "a session is removed with its children, and not while one of them has an owner"(journal) {
    const { id, owner } = await started(journal, note(1));
    await owner.release();
    const child = await journal.create({ cwd: "/project", kind: "summary", parent: { session: id, call: null } });
    const childOwner = await journal.own(child.id);
    await assert.rejects(journal.remove([id]), { code: "session_busy" });
    await childOwner.release();
    await assert.rejects(journal.remove([id], () => Promise.reject(new Error("no"))));
    assert.equal((await journal.list()).length, 2);
    const cursor = await journal.cursor();
    await journal.remove([id]);
    assert.deepEqual([await journal.list(), await found(journal, { words: "Note" })], [[], []]);
    assert.ok(((await started(journal, note(1))).entries[0]?.cursor ?? 0) > cursor);
  },

  async "a fork keeps the history that it shares with a removed session, until it is removed too"(journal) {
    const { id, owner, entries } = await started(journal, note(1), note(2));
    const fork = await journal.create({ cwd: "/project", from: entries[0]?.id });
    const forkOwner = await journal.own(fork.id);
    const second = await journal.create({ cwd: "/project", from: (await forkOwner.append([note(3)]))?.[0]?.id });
    await Promise.all([owner.release(), forkOwner.release()]);
    assert.deepEqual(
      (await journal.family(id)).forks.map((each) => each.id),
      [fork.id, second.id],
    );
    await journal.remove([id, fork.id]);
    await journal.scrub();
    assert.deepEqual([await journal.find(id), (await journal.list()).length], [undefined, 1]);
    assert.deepEqual(await branchOf(journal, second.id), ["n1", "n3"]);
    assert.equal((await journal.labelled(second.id, "n1"))?.id, entries[0]?.id);
    assert.deepEqual(await found(journal, { words: "Note" }), ["n1", "n3"]);
    await journal.remove([second.id]);
    assert.deepEqual(await found(journal, { words: "Note" }), []);
  },

  async "scrubbing takes the blobs of removed sessions and leaves those that are still wanted"(journal) {
    const put = (text: string): Promise<string> => journal.putBlob(Buffer.from(text));
    const [own, shared, unattached] = [await put("own"), await put("shared"), await put("unattached")];
    const { id, owner } = await started(journal, { type: "fact", kind: "files", data: [own, shared] });
    await started(journal, { type: "fact", kind: "files", data: [shared] });
    await owner.release();
    await journal.remove([id]);
    await journal.scrub();
    await assert.rejects(journal.getBlob(own), { code: "not_found" });
    for (const kept of [shared, unattached]) assert.ok(await journal.getBlob(kept));
  },

  async "a session is idle only when its children and its inbox are"(journal) {
    const [quiet, parent, addressed] = [await started(journal), await started(journal), await started(journal)];
    const since = Date.now() + 1;
    while (Date.now() < since) await new Promise(setImmediate);
    await journal.create({ cwd: "/project", kind: "job", parent: { session: parent.id, call: null } });
    await journal.submit(addressed.id, news("late"));
    assert.deepEqual(
      (await journal.idle(since)).map(({ id }) => id),
      [quiet.id],
    );
  },

  async "a post keeps its id, waits in order until it is confirmed, and is never queued twice"({ outbox }) {
    const posts = [0, 1].map((part) => ({ entry: "e", destination: "room", part, revision: 0, content: { part } }));
    await outbox.put(posts);
    const [first, second] = await outbox.pending("room");
    assert.ok(first && second && first.id !== second.id);
    await outbox.attempt(first.id);
    assert.deepEqual(
      (await outbox.pending()).map(({ attemptedAt }) => attemptedAt !== null),
      [true, false],
    );
    await outbox.confirm(first.id, "receipt");
    await outbox.put(posts);
    assert.deepEqual(await outbox.pending(), [second]);
    assert.deepEqual(await outbox.pending("elsewhere"), []);
    assert.equal(await outbox.receipt("e", "room"), "receipt");
  },

  async "a post that is given up makes way, and returns to its place when it is revived"({ outbox }) {
    await outbox.put([0, 1].map((part) => ({ entry: "e", destination: "room", part, revision: 0, content: part })));
    const [first, second] = await outbox.pending("room");
    assert.ok(first && second);
    await outbox.postpone(first.id, { failures: 1, retryAt: 5 });
    assert.deepEqual(await outbox.pending("room", 1), [{ ...first, failures: 1, retryAt: 5 }]);
    await outbox.bury(first.id, "refused");
    assert.deepEqual(await outbox.pending("room", 1), [second]);
    assert.deepEqual(await outbox.depth(), { pending: 1, dead: 1 });
    assert.equal((await outbox.dead(1))[0]?.reason, "refused");
    assert.deepEqual([await outbox.revive(first.id), await outbox.revive(second.id)], [true, false]);
    assert.deepEqual(await outbox.pending(), [first, second]);
    assert.deepEqual(await outbox.destinations(), ["room"]);
  },
};
