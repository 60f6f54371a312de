import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { waitFor } from "@cambium/testkit";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRig, type Step, write } from "./undo-rig.ts";

describe("/rewind", () => {
  it("lists the turns, previews without changing anything, applies, and can be undone", async () => {
    const rig = await createRig({ files: { "gone.txt": "kept\n", "secret.txt": "old\n" } });
    await rig.turn("first\n  line", write("a.txt", "1\n"));
    const start = rig.tree();
    await rig.turn("second", "echo 2 > a.txt; rm gone.txt; mkdir -p x/y; touch x/y/z; echo hunter2 > secret.txt");
    await rig.turn("third");
    const end = rig.tree();

    const list = await rig.command("/rewind");
    expect(list.choices).toEqual([
      { label: "3  third", line: "/rewind 3" },
      { label: "2  second", line: "/rewind 2" },
      { label: "1  first line", line: "/rewind 1" },
    ]);
    const preview = await rig.command("/rewind 2");
    expect(preview.text.split("\n")).toEqual([
      'This would rewind the conversation and the files to the start of turn 2 ("second").',
      "2 turns would leave the conversation.",
      "  revert   a.txt",
      "  restore  gone.txt",
      "  revert   secret.txt",
      "  delete   x/y/z",
      "Ignored files, files outside the project and git's own history are not covered.",
      "Nothing has changed yet. To go ahead: /rewind 2 --yes",
    ]);
    expect(preview.display?.diff).toContain("-2\n+1\n");
    expect(preview.display?.diff).not.toContain("hunter2");
    expect(rig.tree()).toEqual(end);

    expect(await rig.command(preview.choices?.[0]?.line ?? "")).toMatchObject({ ok: true, data: { prompt: "second" } });
    expect([rig.tree(), rig.heard().length]).toEqual([start, 1]);
    await rig.restart();
    await rig.command("/rewind undo --yes");
    expect([rig.tree(), rig.heard().length]).toEqual([end, 3]);
    await rig.command("/rewind undo --yes");
    expect([rig.tree(), rig.heard().length]).toEqual([start, 1]);
  });

  it("rewinds only the files, or only the conversation, and tells the model of the difference", async () => {
    const rig = await createRig({ git: false });
    await rig.turn("first", "touch a.txt");
    await rig.turn("second", "touch b.txt");
    await rig.command("/rewind last --conversation --yes");
    await rig.turn("other");
    expect(rig.exists("b.txt")).toBe(true);
    expect((await rig.command("/rewind undo")).text).toContain("1 turn would leave the conversation.");
    expect(rig.heard().join()).toMatch(/first.*rewound the conversation but not the files/s);
    expect(rig.heard().join()).not.toContain("second");

    await rig.command("/rewind 1 --files --yes");
    await rig.turn("next");
    expect([rig.exists("a.txt"), rig.exists("b.txt")]).toEqual([false, false]);
    expect(rig.heard().join()).toMatch(/other.*rewound the files.*delete +a\.txt/s);
  });

  it("keeps what the user changed between turns and since, unless forced", async () => {
    const rig = await createRig({ git: false, files: { both: "0\n", earlier: "0\n", mine: "0\n", agent: "0\n" } });
    const start = rig.tree();
    await rig.turn("first", "echo 1 > both; echo 1 > agent");
    rig.sh("echo me > earlier; echo me > fresh");
    await rig.turn("second", "echo 2 > earlier");
    rig.sh("echo me >> both; echo me > mine");

    const result = await rig.command("/rewind 1 --files --yes");
    expect(result.text).toContain("you changed them after the agent did: both.");
    expect(["both", "earlier", "mine", "agent", "fresh"].map(rig.read)).toEqual([
      "1\nme\n",
      "me\n",
      "me\n",
      "0\n",
      "me\n",
    ]);
    const kept = rig.tree();
    await rig.command("/rewind 1 --force --yes");
    expect(rig.tree()).toEqual(start);
    await rig.command("/rewind undo --yes");
    expect(rig.tree()).toEqual(kept);
  });

  it("is exact about bytes, permissions, links, names, and files that became folders", async () => {
    const setup = String.raw`
      printf '* text=auto eol=crlf ident\n*.u16 working-tree-encoding=UTF-16\n' > .gitattributes
      git config --global core.autocrlf true
      printf 'a\r\nb\nc$Id: x $\r' > mixed; printf '\377\376a\0' > a.u16
      echo p > private; chmod 600 private; echo s > script; chmod 755 script; echo m > mode; echo r > ro; chmod 444 ro
      ln -s mixed link; ln -s nowhere dangling; mkdir folder linked empty ../away; echo f > folder/f; echo l > linked/l
      echo 1 > file; echo 1 > "$(printf 'caf\351')"; echo 1 > "$(printf 'new\nline')"; echo 1 > ':(top)*'; echo 1 > pipe
      head -c 300000 /dev/urandom > random`;
    const rig = await createRig({ setup });
    const start = rig.tree();
    await rig.turn(
      "wreck",
      String.raw`
      echo x > mixed; echo x > a.u16; rm private ro random caf* new* :*; chmod -x script; chmod 600 mode
      rm link; echo x > link; ln -sf mixed dangling; rm -r folder; echo x > folder; rm file; mkdir -p file/a file/b
      touch file/a/x empty/x "$(printf ':x\377')"; rm -r linked; ln -s ../away linked; rm pipe; mkfifo pipe`,
    );
    expect((await rig.command("/rewind 1")).display?.diff).toContain("mixed");
    expect(await rig.command("/rewind 1 --yes")).toMatchObject({ ok: true });
    expect([rig.tree(), rig.sh("ls ../away"), rig.notices]).toEqual([start, "", []]);
  });

  it("reports a file that it cannot put back, and writes nothing through the user's link", async () => {
    const rig = await createRig({ git: false, files: { "d/f": "0" } });
    await rig.turn("remove", "rm -r d");
    rig.sh("mkdir ../away; ln -s ../away d");
    const result = await rig.command("/rewind 1 --yes");
    expect(result).toMatchObject({ ok: false, data: { failed: ["d/f"] } });
    expect(rig.sh("ls ../away")).toBe("");
  });

  it("covers the files of nested repositories, with or without commits", async () => {
    const setup = `git init -q inner; echo 1 > inner/f; git -C inner add f; git -C inner commit -qm f
      git init -q inner/deep; echo 1 > inner/deep/f; git init -q bare`;
    const rig = await createRig({ setup });
    const start = rig.tree();
    await rig.turn("change", "echo 2 > inner/f; rm inner/deep/f; touch inner/g bare/g");
    await rig.command("/rewind 1 --yes");
    expect([rig.tree(), rig.notices]).toEqual([start, []]);
  });

  it("leaves ignored files alone, also when the turn changed the rules, but covers those that git tracks", async () => {
    const setup = `printf '*.log\\n.env\\nbuild/\\n' > .gitignore; mkdir -p .git/info build; echo local > .git/info/exclude
      echo global > ~/ignore; git config --global core.excludesFile ~/ignore
      for f in a.log tracked.log .env local global build/out; do echo 0 > $f; done; git add -f tracked.log`;
    const rig = await createRig({ setup });
    await rig.turn("change", "for f in a.log local global; do echo 1 > $f; done; rm tracked.log; : > .gitignore");
    const result = await rig.command("/rewind 1 --force --yes");
    expect(result.data).toMatchObject({ uncovered: [".env", "a.log", "build/out"] });
    const files = ["a.log", "local", "global", "tracked.log", ".env", "build/out"];
    expect(files.map(rig.read).join("")).toBe("1\n1\n1\n0\n0\n0\n");
  });

  it("deletes no file that only came into view, but moves back one that was renamed", async () => {
    const setup = "mkdir cache; echo '*' > cache/.gitignore; echo 1 > cache/data; echo 2 > ../download; echo 3 > old";
    const rig = await createRig({ git: false, setup });
    const made = Date.now();
    await waitFor(() => Date.now() > made + 60);
    await rig.turn("move", "rm cache/.gitignore; mv ../download .; mv old new");
    await rig.command("/rewind 1 --yes");
    expect(["cache/data", "download", "old", "new"].map(rig.exists)).toEqual([true, true, true, false]);
  });

  it("names the ignored files that the file tools edited, which /undo still reaches", async () => {
    const rig = await createRig({ git: false, files: { ".gitignore": "*.local", "a.local": "0" } });
    await rig.turn("change", write("a.local", "1"), write("b.txt", "1"));
    expect((await rig.command("/rewind 1 --yes")).text).toContain("which /undo can revert: a.local.");
    await rig.command("/undo");
    expect(rig.read("a.local")).toBe("0");
  });

  it("returns to the start of any turn after any changes, and back again", async () => {
    const path = fc.constantFrom("a", "b", "a/b", "a/c", "a/b/c", "b/a");
    const change = fc.tuple(
      fc.constantFrom("write", "write", "remove", "move", "link", "chmod"),
      path,
      path,
      fc.nat(3),
    );
    const turns = fc.array(fc.array(change, { minLength: 2, maxLength: 6 }), { minLength: 2, maxLength: 3 });
    const property = fc.asyncProperty(turns, fc.nat(), async (history, pick) => {
      const rig = await createRig({ git: false, files: { "a/b": "0", b: "0" } });
      const files = (): unknown => Object.entries(rig.tree()).filter(([, entry]) => entry !== "folder");
      const apply = ([kind, from, to, variant]: (typeof history)[0][0]): void => {
        const file = rig.path(from);
        if (kind === "remove") rmSync(file, { recursive: true });
        if (kind === "move") renameSync(file, rig.path(to));
        if (kind === "link") symlinkSync(to, file);
        if (kind === "chmod" && rig.read(from)) chmodSync(file, [0o600, 0o644, 0o755, 0o750][variant] ?? 0);
        if (kind !== "write") return;
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, String(variant));
      };
      const starts: unknown[] = [];
      for (const changes of history) {
        starts.push(files());
        await rig.turn("change", ...changes.map((each) => () => apply(each)));
      }
      const [end, turn] = [files(), pick % history.length];
      await rig.command(`/rewind ${turn + 1} --yes`);
      expect(files()).toEqual(starts[turn]);
      await rig.command("/rewind undo --yes");
      expect(files()).toEqual(end);
    });
    await fc.assert(property, { seed: 4, numRuns: 4 });
  });

  it("in a subfolder, keeps to it and follows the ignore rules above it", async () => {
    const rig = await createRig({ cwd: "app", files: { ".gitignore": "/app/out\n", "app/f": "0\n" } });
    await rig.turn("change", "echo 1 > app/f; touch app/out app/new outside");
    const preview = await rig.command("/rewind 1");
    expect(preview.display?.diff).toContain("--- a/f\n");
    await rig.command("/rewind 1 --yes");
    expect([rig.read("app/f"), ...["app/new", "app/out", "outside"].map(rig.exists)]).toEqual([
      "0\n",
      false,
      true,
      true,
    ]);
  });

  it("covers a project that the repository around it ignores", async () => {
    const rig = await createRig({ cwd: "app", files: { ".gitignore": "/app\n", "app/f": "0" } });
    await rig.turn("change", "rm app/f");
    await rig.command("/rewind 1 --yes");
    expect(rig.read("app/f")).toBe("0");
  });

  it("rewinds a turn whose end was never seen, and says what that means", async () => {
    const rig = await createRig({ git: false });
    rig.loseTurnEnds();
    await rig.turn("crash", "touch a.txt");
    await rig.restart();
    await rig.turn("again", "touch b.txt");
    expect((await rig.command("/rewind 1 --yes")).text).toContain("Cambium stopped during a turn");
    expect([rig.exists("a.txt"), rig.exists("b.txt")]).toEqual([false, false]);
  });

  it.each([
    ["/rewind 9", "Choose from 1 to 1"],
    ["/rewind 0 --yes", "Choose from 1 to 1"],
    ["/rewind --yes", "Name a turn"],
    ["/rewind 1 --all", "Usage: /rewind"],
    ["/rewind 1 --files --conversation --yes", "Leave out both"],
    ["/rewind undo", "no rewind to undo"],
  ])("refuses %s", async (line, advice) => {
    const rig = await createRig({ git: false });
    await rig.turn("only");
    expect(await rig.command(line)).toMatchObject({ ok: false, text: expect.stringContaining(advice) });
    expect(rig.heard()).toHaveLength(1);
  });
});

describe("/fork", () => {
  it("copies the conversation, with its snapshots and edits, and leaves the original as it is", async () => {
    const rig = await createRig({ git: false });
    await rig.turn("first", "touch a.txt");
    await rig.turn("second", write("b.txt", ""));
    const original = rig.session.info.id;
    const { switchTo } = await rig.command("/fork idea");
    expect((await rig.command("/fork idea")).text).toContain('already called "idea"');
    const early = await rig.command("/fork --at 2");

    await rig.restart("idea");
    expect([rig.session.info.id, rig.heard().length]).toEqual([switchTo, 2]);
    expect((await rig.command("/undo")).text).toContain("Removed b.txt");
    await rig.command("/rewind 1 --yes");
    expect(rig.exists("a.txt")).toBe(false);
    await rig.restart(early.switchTo);
    expect(rig.heard()).toHaveLength(1);
    await rig.restart(original);
    expect(rig.heard()).toHaveLength(2);
  });
});

it("says how to reach the files of a directory that the session has left, and that way works", async () => {
  const rig = await createRig({ git: false, cwd: "one", files: { "one/f": "0", "two/f": "0" } });
  const cd = (folder: string) => rig.session.append([{ type: "settings", change: { cwd: rig.path(folder) } }]);
  await rig.turn("here", write("f", "1"));
  await cd("two");
  await rig.turn("there", write("f", "1"));
  expect((await rig.command("/rewind 1 --yes")).text).toContain("/rewind undo, then /cd there and /rewind 1 --files.");
  expect([rig.read("one/f"), rig.read("two/f")]).toEqual(["1", "0"]);
  await rig.turn("next");
  expect(rig.heard().join()).toContain(`those in ${rig.path("one")}`);
  await rig.command("/rewind undo --yes");
  await cd("one");
  await rig.command("/rewind 1 --files --yes");
  expect(rig.read("one/f")).toBe("0");
});

describe("a turn that uses only the file tools", () => {
  it("leaves what the user saved elsewhere during it to the user", async () => {
    const setup = "echo 0 > mine; echo out > .gitignore; head -c 2000000 /dev/zero > large";
    const rig = await createRig({ setup, undo: { max_file_mb: 1 } });
    const original = rig.tree();
    const save: Step = { name: "look", arguments: { line: "echo 1 > mine; echo 1 > added" } };
    const writes = ["sum.js", "new/[é]*.txt", "out"].map((path) => write(path, "x"));
    await rig.turn("edit", ...writes, save);
    await rig.turn("command", "true");
    const { text } = await rig.command("/rewind 1 --yes");
    expect(text).toMatch(/Kept, because only you changed them: .*mine/);
    expect(text).not.toContain("Left alone");
    const changed = Object.entries(rig.tree()).filter(([path, entry]) => original[path] !== entry);
    expect(changed.map(([path]) => path)).toEqual(["added", "mine", "out"]);
  });

  it("still covers a new file in a nested repository", async () => {
    const rig = await createRig({ setup: "git init -q nested" });
    await rig.turn("edit", write("nested/deep/a", "1"));
    await rig.command("/rewind 1 --yes");
    expect(rig.exists("nested/deep/a")).toBe(false);
  });

  it("still covers the other name of a hard link", async () => {
    const rig = await createRig({ git: false, setup: "printf 0 > a; ln a b" });
    await rig.turn("edit", write("a", "1"));
    await rig.command("/rewind 1 --yes");
    expect([rig.read("a"), rig.read("b")]).toEqual(["0", "0"]);
  });
});
