import { readdirSync } from "node:fs";
import { waitFor } from "@cambium/testkit";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { purgeSnapshots } from "../src/undo/index.ts";
import { expireSnapshots } from "../src/undo/store/cleanup.ts";
import { createRig, type Rig, write } from "./undo-rig.ts";

const DAY_MS = 86_400_000;
const READ = { name: "read_file", arguments: { path: "sum.js" } };

function everyStoredByte(rig: Rig): string {
  return rig.sh(
    'for store in "$CAMBIUM_HOME"/snapshots/*/; do git --git-dir="$store" cat-file --batch --batch-all-objects; done',
  );
}

describe("snapshots", () => {
  it("run no git for a turn that reads, and none for a turn's later calls", async () => {
    const setup = `mkdir ../bin; printf '#!/bin/sh\\necho "$1" >> ~/calls; exec %s "$@"' "$(command -v git)" > ../bin/git
      chmod +x ../bin/git; : > ~/calls`;
    const env: Record<string, string> = {};
    const rig = await createRig({ git: false, setup, env });
    env.PATH = rig.path("../bin");
    await rig.restart();
    const calls = (): string[] => rig.read(`${rig.home}/calls`).split("\n").filter(Boolean).sort();

    await rig.turn("read", READ, READ);
    expect([calls(), readdirSync(rig.cambiumHome)]).toEqual([[], []]);
    await rig.turn("first", "true");
    rig.sh(": > ~/calls");
    const counts: number[] = [];
    const count = (): number => counts.push(calls().length);
    await rig.turn("write", count, write("a.txt", "1"), "touch b.txt", count);
    expect(counts[1]).toBe(counts[0]);
    expect(calls().length).toBeLessThanOrEqual(8);
  });

  it("leave the user's repository as it is, and start none of its programs", async () => {
    const setup = `echo x >> sum.js; git stash -q; echo staged > staged.txt; git add staged.txt
      printf '#!/bin/sh\\ntouch ~/ran; cat' > ../program; chmod +x ../program; mkdir .git/hooks
      for hook in post-index-change reference-transaction; do cp ../program .git/hooks/$hook; done
      echo '* filter=f diff=f' > .gitattributes
      for key in core.fsmonitor filter.f.clean filter.f.smudge diff.f.textconv diff.external core.pager; do
        git config $key "$PWD/../program"; git config --global $key "$PWD/../program"; done
      git config --global core.hooksPath "$PWD/.git/hooks"`;
    const env: Record<string, string> = {};
    const rig = await createRig({ setup, env });
    Object.assign(env, { GIT_DIR: rig.path(".git"), GIT_INDEX_FILE: rig.path(".git/index") });
    await rig.restart();
    const repository = (): string => rig.sh("find .git -type f | sort | xargs cksum");
    const [before, start] = [repository(), rig.tree()];
    await rig.turn("change", "echo 2 > staged.txt; rm sum.js");
    await rig.command("/rewind 1");
    await rig.command("/rewind 1 --yes");
    expect([repository(), rig.tree(), rig.exists(`${rig.home}/ran`)]).toEqual([before, start, false]);
    expect(rig.sh('find "$CAMBIUM_HOME" \\( -perm -040 -o -perm -004 \\)')).toBe("");
  });

  it.each([{ max_files: 2 }, { max_total_mb: 0.001 }])(
    "fall back to tracked and touched files past %j",
    async (undo) => {
      const setup = "for f in 1 2 3 4; do seq 200 > data$f; done";
      const rig = await createRig({ undo, setup });
      const start = rig.tree();
      await rig.turn(
        "change",
        "rm sum.js; touch unseen; git add data2",
        { name: "write_file", arguments: { path: "data1", content: "more", append: true } },
        write("made/new.txt", "1"),
      );
      expect(rig.notices).toEqual([expect.stringContaining("too large to snapshot whole")]);
      const end = rig.tree();
      const result = await rig.command("/rewind 1 --force --yes");
      expect(result.text).toContain("only tracked and touched files are covered");
      expect(rig.tree()).toEqual({ ...start, unseen: end.unseen });
      await rig.command("/rewind undo --yes");
      expect(rig.tree()).toEqual(end);
    },
  );

  it("never copy a whole home", async () => {
    const rig = await createRig({ git: false, cwd: "../home", setup: "echo hunter2 > ~/mail" });
    await rig.turn("change", write("notes.txt", "written"));
    expect(everyStoredByte(rig)).toContain("written");
    expect(everyStoredByte(rig)).not.toContain("hunter2");
  });

  it("do not count tracked files against the limits", async () => {
    const rig = await createRig({ undo: { max_files: 1 }, files: { a: "", b: "", c: "" } });
    await rig.turn("change", "touch new");
    await rig.command("/rewind 1 --yes");
    expect([rig.exists("new"), rig.notices]).toEqual([false, []]);
  });

  it("never delete or overwrite a file that was too large to keep", async () => {
    const setup = "seq 999 > shrinks; seq 999 > removed; echo 0 > grows";
    const rig = await createRig({ git: false, undo: { max_file_mb: 0.002 }, setup });
    await rig.turn("change", "echo 1 > shrinks; rm removed; seq 999 > grows");
    const end = rig.tree();
    const { data } = await rig.command("/rewind 1 --force --yes");
    expect(data).toMatchObject({ changes: [], uncovered: ["grows", "shrinks", "removed"] });
    expect(rig.tree()).toEqual(end);
  });

  it("leave out Cambium's own data when it lies in the project", async () => {
    const rig = await createRig({ git: false, dataDir: "own [data]" });
    await rig.turn("change", "touch a.txt 'own [data]/db'");
    expect((await rig.command("/rewind 1 --yes")).data).toMatchObject({ changes: [{ path: "a.txt" }], kept: [] });
  });

  it("cost one notice when git is missing, and /undo and the conversation's rewind still work", async () => {
    const rig = await createRig({ git: false, env: { PATH: "/nowhere" } });
    await rig.turn("first", write("a.txt", "1"));
    await rig.turn("second", write("b.txt", "1"));
    expect(rig.notices).toEqual([expect.stringContaining("git is not installed")]);
    const refusal = await rig.command("/rewind 2 --yes");
    expect(refusal).toMatchObject({ ok: false, text: expect.stringContaining("git is not installed") });
    await rig.command(refusal.choices?.[0]?.line ?? "");
    await rig.command("/undo");
    expect([rig.exists("a.txt"), rig.exists("b.txt"), rig.heard().join()]).toEqual([
      true,
      false,
      expect.not.stringContaining("second"),
    ]);
  });

  it("recover from a damaged index", async () => {
    const rig = await createRig({ git: false });
    await rig.turn("first", "touch a.txt");
    rig.sh('for index in "$CAMBIUM_HOME"/snapshots/*/indexes/*; do echo junk > "$index"; done');
    await rig.turn("second", "touch b.txt");
    await rig.command("/rewind 1 --yes");
    expect([rig.exists("a.txt"), rig.exists("b.txt"), rig.notices]).toEqual([false, false, []]);
  });

  it("let several sessions work in one project at once, and keep another's later changes", async () => {
    const rig = await createRig({ git: false });
    const others = [await rig.another(), await rig.another()];
    await Promise.all([rig, ...others].map((each) => each.turn("start", "true")));
    await rig.turn("mine", "touch mine.txt");
    await Promise.all(others.map((each, at) => each.turn("theirs", `touch theirs${at}.txt`)));
    await rig.command("/rewind 2 --yes");
    expect(["mine.txt", "theirs0.txt", "theirs1.txt"].map(rig.exists)).toEqual([false, true, true]);
    expect([rig, ...others].flatMap(({ notices }) => notices)).toEqual([]);
  });

  it("go to a temporary folder that ends with the session when there is no data folder", async () => {
    const rig = await createRig({ git: false, dataDir: null });
    await rig.turn("change", "touch a.txt");
    await rig.command("/rewind 1 --yes");
    expect([rig.exists("a.txt"), readdirSync(rig.path("../tmp")).length]).toEqual([false, 1]);
    await rig.close();
    expect([readdirSync(rig.path("../tmp")), readdirSync(rig.cambiumHome)]).toEqual([[], []]);
  });

  it("do not go to the working directory when TMPDIR is empty", async () => {
    const rig = await createRig({ git: false, dataDir: null, env: { TMPDIR: "" } });
    await rig.turn("change", "touch a.txt");
    expect(readdirSync(".").filter((name) => name.startsWith("cambium-undo-"))).toEqual([]);
    await rig.command("/rewind 1 --yes");
    expect([rig.exists("a.txt"), rig.notices]).toEqual([false, []]);
  });
});

describe("cleaning up", () => {
  it("removes snapshots past their age, after which a rewind says so and changes nothing", async () => {
    const rig = await createRig({ git: false });
    const home = { dataDir: rig.cambiumHome, env: rig.env() };
    await rig.turn("change", "touch a.txt");
    await rig.restart();
    await expireSnapshots(home, 30, Date.now() + 29 * DAY_MS);
    expect((await rig.command("/rewind 1")).text).toContain("delete   a.txt");
    await expireSnapshots(home, 30, Date.now() + 31 * DAY_MS);
    expect(readdirSync(`${rig.cambiumHome}/snapshots`)).toEqual(["cleaned"]);
    expect(await rig.command("/rewind 1 --yes")).toMatchObject({
      ok: false,
      text: expect.stringContaining("cleaned up"),
    });
    expect([rig.exists("a.txt"), rig.heard().length]).toEqual([true, 1]);
  });

  it("follows a turn, and goes by undo.keep_days", async () => {
    const rig = await createRig({ git: false, undo: { keep_days: 2 } });
    await rig.turn("old", "touch a.txt");
    await rig.restart();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3 * DAY_MS, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await rig.turn("later", "touch b.txt");
    await rig.restart();
    expect((await rig.command("/rewind 1")).text).toContain("cleaned up");
  });

  it("keeps the younger snapshots of a project whole while it packs the store", async () => {
    const rig = await createRig({ git: false });
    await rig.turn("old", "echo 1 > a.txt");
    const between = Date.now() + 20;
    await waitFor(() => Date.now() > between + 20);
    await rig.turn("young", "echo 2 > a.txt");
    await rig.restart();
    await expireSnapshots({ dataDir: rig.cambiumHome, env: rig.env() }, 30, between + 30 * DAY_MS);
    const stored = (): string =>
      rig.sh('ls "$CAMBIUM_HOME"/snapshots/*/objects/pack "$CAMBIUM_HOME"/snapshots/*/ || true');
    await waitFor(() => /pack-\w+\.pack/.test(stored()) && !stored().includes("gc.pid"));
    expect((await rig.command("/rewind 1")).text).toContain("cleaned up");
    await rig.command("/rewind 2 --yes");
    expect(rig.read("a.txt")).toBe("1\n");
  });

  it("purges what only one session's snapshots hold, and leaves the others rewindable", async () => {
    const rig = await createRig({ git: false });
    const other = await rig.another();
    await other.turn("other", "rm sum.js");
    await rig.turn("paste", "echo hunter2 > key.txt");
    await rig.turn("remove", "rm key.txt");
    expect(everyStoredByte(rig)).toContain("hunter2");
    await purgeSnapshots({ dataDir: rig.cambiumHome, env: rig.env() }, rig.session.info.id);
    expect(everyStoredByte(rig)).not.toContain("hunter2");
    await other.command("/rewind 1 --yes");
    expect(rig.exists("sum.js")).toBe(true);
  });
});
