import { chmodSync, linkSync, rmSync, statSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { FILE_EDIT } from "../src/index.ts";
import { pendingEdits } from "../src/undo/index.ts";
import { createRig, type Step, write } from "./undo-rig.ts";

const WITHOUT_SNAPSHOTS = { git: false, undo: { snapshots: false } };

describe("/undo", () => {
  it("restores the exact bytes after any sequence of edits and as many undos", async () => {
    const files = {
      "crlf.txt": "one\r\ntwo\r\n",
      "bom.txt": "\ufeffone\ntwo",
      "utf16.txt": Buffer.from("\ufeffone\ntwo\n", "utf16le"),
      "latin1.txt": Buffer.from("one\ncaf\xe9\n", "latin1"),
      "bytes.bin": Buffer.from([0, 255, 13, 10, 26]),
      "empty.txt": "",
    };
    const setup = "chmod 750 crlf.txt; chmod 600 bom.txt; ln -s crlf.txt soft; ln latin1.txt hard";
    const rig = await createRig({ ...WITHOUT_SNAPSHOTS, files, setup });
    const original = rig.tree();
    const path = fc.constantFrom(...Object.keys(files), "soft", "hard", "new.txt", "a/b/new.txt", "a/other.txt");
    const text = fc.string({ unit: fc.constantFrom("one", "x", "\n", "\r\n", "é", "😀", "\t"), maxLength: 6 });
    const edit = fc.oneof(
      fc.record({
        name: fc.constant("write_file"),
        arguments: fc.record({ path, content: text, append: fc.boolean() }),
      }),
      fc.record({
        name: fc.constant("replace_in_file"),
        arguments: fc.record({ path, old_text: fc.constant("one"), new_text: text, all: fc.constant(true) }),
      }),
      fc.tuple(path, fc.uint8Array()).map<Step>(
        ([file, bytes]) =>
          (context) =>
            context.files.update(file, async () => bytes),
      ),
    );

    const property = fc.asyncProperty(fc.array(edit, { maxLength: 8 }), fc.boolean(), async (edits, restart) => {
      await rig.restart(crypto.randomUUID());
      const states = [original];
      const remember = (): void => {
        if (JSON.stringify(rig.tree()) !== JSON.stringify(states.at(-1))) states.push(rig.tree());
      };
      await rig.turn("edit", ...edits.flatMap((step) => [step, remember]));
      if (restart) await rig.restart();
      for (const _ of edits) {
        if (states.length > 1) states.pop();
        await rig.command("/undo");
        expect(rig.tree()).toEqual(states.at(-1));
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 40 });
    expect(rig.tree()).toEqual(original);
  });

  it("shows what it reverted, tells the model, and counts what is left", async () => {
    const rig = await createRig(WITHOUT_SNAPSHOTS);
    await rig.turn("write", write("a.txt", "one\n"), write("a.txt", "two\n"));
    const result = await rig.command("/undo");
    expect(result.text).toBe("Reverted the last edit of a.txt. 1 more edit can be undone.");
    expect(result.display?.diff).toContain("-two\n+one\n");
    expect(await pendingEdits(rig.session)).toHaveLength(1);
    await rig.turn("next");
    expect(rig.heard().join()).toContain("The user undid the edit of a.txt");
    await rig.command("/undo");
    expect((await rig.command("/undo")).text).toContain("no file edit to undo");
  });

  it("leaves a file that changed since, until told to force or skip", async () => {
    const rig = await createRig(WITHOUT_SNAPSHOTS);
    await rig.turn("write", write("a.txt", "1"), write("a.txt", "2"), write("b.txt", "1"));
    rig.sh("echo mine > b.txt; rm a.txt");
    const refusal = await rig.command("/undo");
    expect(refusal).toMatchObject({ ok: false, choices: [{ line: "/undo --skip" }, { line: "/undo --force" }] });
    await rig.command("/undo --skip");
    expect((await rig.command("/undo")).text).toContain("a.txt has been deleted since");
    await rig.command("/undo --force");
    expect([rig.read("a.txt"), rig.read("b.txt")]).toEqual(["1", "mine\n"]);
  });

  it("reverts a file that only the agent's commands changed since, and that can be taken back", async () => {
    const rig = await createRig({ git: false, files: { "a.txt": "0" } });
    await rig.turn("write", write("a.txt", "1"), "echo formatted > a.txt; echo other > b.txt");
    await rig.turn("more", "echo again >> a.txt");
    expect((await rig.command("/undo")).text).toContain("the agent's commands later did to it went too");
    expect([rig.read("a.txt"), rig.read("b.txt")]).toEqual(["0", "other\n"]);
    await rig.command("/rewind undo --yes");
    expect(rig.read("a.txt")).toBe("formatted\nagain\n");
    expect(await pendingEdits(rig.session)).toHaveLength(1);
  });

  it("asks first when the user changed it in between, or no snapshot holds it", async () => {
    const rig = await createRig({ files: { "a.txt": "0", ".gitignore": "ignored.txt" } });
    await rig.turn("write", write("a.txt", "1"), write("ignored.txt", "1"), "echo later > ignored.txt");
    rig.sh("echo mine > a.txt");
    await rig.turn("more", "echo again >> a.txt");
    expect(await rig.command("/undo")).toMatchObject({ ok: false });
    expect((await rig.command("/undo --force")).text).not.toContain("takes this back");
    expect(await rig.command("/undo")).toMatchObject({ ok: false });
    await rig.command("/undo --force");
    expect(rig.read("a.txt")).toBe("0");
    await rig.command("/rewind undo --yes");
    expect(rig.read("a.txt")).toBe("mine\nagain\n");
  });

  it("passes over an edit whose write failed", async () => {
    const rig = await createRig(WITHOUT_SNAPSHOTS);
    const data = { path: rig.path("never.txt"), call: null, before: null, after: "0", mode: null, createdDirs: [] };
    await rig.turn("write", write("a.txt", "1"), ({ session }) =>
      session.append([{ type: "fact", kind: FILE_EDIT, data }]),
    );
    expect((await rig.command("/undo")).text).toContain("Removed a.txt");
    expect(await pendingEdits(rig.session)).toEqual([]);
  });

  it("keeps hard links together, a later chmod, and a folder that gained other files", async () => {
    const rig = await createRig({ ...WITHOUT_SNAPSHOTS, files: { "a.txt": "old" } });
    linkSync(rig.path("a.txt"), rig.path("b.txt"));
    await rig.turn("write", write("a.txt", "new"), write("d/e/f.txt", ""));
    chmodSync(rig.path("a.txt"), 0o700);
    rig.write("d/mine.txt", "");
    await rig.command("/undo");
    await rig.command("/undo");
    expect([rig.read("b.txt"), statSync(rig.path("a.txt")).mode & 0o777]).toEqual(["old", 0o700]);
    expect([rig.exists("d/e"), rig.exists("d/mine.txt")]).toEqual([false, true]);
  });

  it("does not write through a link that took the file's place, even when forced", async () => {
    const rig = await createRig({ ...WITHOUT_SNAPSHOTS, files: { "a.txt": "old", "other.txt": "new" } });
    await rig.turn("write", write("a.txt", "new"));
    rmSync(rig.path("a.txt"));
    rig.sh("ln -s other.txt a.txt");
    expect(await rig.command("/undo --force")).toMatchObject({ ok: false });
    expect(rig.read("other.txt")).toBe("new");
  });

  it("lets only an operator undo an edit outside the project", async () => {
    const rig = await createRig(WITHOUT_SNAPSHOTS);
    await rig.turn("write", write("../outside.txt", "new"));
    expect(await rig.command("/undo", "normal")).toMatchObject({ ok: false });
    await rig.command("/undo");
    expect(rig.exists("../outside.txt")).toBe(false);
  });

  it.each(["/undo 2", "/undo --forse", "/undo --force --skip"])("refuses %s with the usage", async (line) => {
    const rig = await createRig(WITHOUT_SNAPSHOTS);
    await rig.turn("write", write("a.txt", "1"));
    expect(await rig.command(line)).toMatchObject({ ok: false, text: expect.stringContaining("Usage: /undo") });
    expect(rig.exists("a.txt")).toBe(true);
  });
});

describe("/undo together with /rewind", () => {
  it("follows the files through a rewind and its undoing", async () => {
    const rig = await createRig({ git: false });
    await rig.turn("first", write("a.txt", "1"));
    await rig.turn("second", write("a.txt", "2"), write("a.txt", "3"), write("b.txt", "1"), "rm b.txt");
    await rig.command("/rewind 2 --yes");
    expect(await pendingEdits(rig.session)).toHaveLength(1);
    await rig.command("/rewind undo --yes");
    await rig.command("/undo");
    expect(rig.read("a.txt")).toBe("2");
  });

  it("still reaches the edits of turns that left the conversation but not the files", async () => {
    const rig = await createRig(WITHOUT_SNAPSHOTS);
    await rig.turn("first", write("a.txt", "1"));
    await rig.command("/rewind 1 --conversation --yes");
    await rig.restart();
    await rig.command("/undo");
    expect(rig.exists("a.txt")).toBe(false);
  });

  it("does not take an undo for the user's own edit", async () => {
    const rig = await createRig({ git: false, files: { "a.txt": "0" } });
    await rig.turn("first", write("a.txt", "1"), write("a.txt", "2"));
    await rig.command("/undo");
    await rig.command("/rewind 1 --yes");
    expect(rig.read("a.txt")).toBe("0");
  });

  it("covers what a child session did", async () => {
    const rig = await createRig({ git: false });
    await rig.turn("delegate", async ({ session }) => {
      const child = await session.spawn({ kind: "subagent" });
      rig.script("echo shell > shell.txt", write("edit.txt", "1"));
      await child.run("work");
      await child.close();
    });
    expect((await rig.command("/undo")).text).toContain("Removed edit.txt");
    await rig.command("/rewind 1 --yes");
    expect(rig.exists("shell.txt")).toBe(false);
  });
});
