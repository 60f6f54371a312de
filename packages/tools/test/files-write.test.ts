import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeBytes } from "../src/files/atomic-write.ts";
import { sha256 } from "../src/files/file-edit.ts";
import { workbench } from "./workbench.ts";

const edit = { path: "f", old_text: "old", new_text: "newer" };

describe("modes and links", () => {
  test.each([0o755, 0o600, 0o666])("mode %d is kept, and the file is replaced in one step", async (mode) => {
    const bench = await workbench({ f: "old" });
    fs.chmodSync(bench.path("f"), mode);
    const [names, reader] = [fs.readdirSync(bench.project), fs.openSync(bench.path("f"), "r")];
    await bench.call("replace_in_file", edit);
    expect([fs.statSync(bench.path("f")).mode & 0o7777, bench.read("f")]).toEqual([mode, "newer"]);
    expect(fs.readFileSync(reader, "utf8")).toBe("old");
    expect(fs.readdirSync(bench.project)).toEqual(names);
    fs.closeSync(reader);
  });

  test.runIf(process.getuid?.() === 0)("the owner is kept", async () => {
    const bench = await workbench({ f: "old" });
    fs.chownSync(bench.path("f"), 1234, 5678);
    await bench.call("replace_in_file", edit);
    expect(fs.statSync(bench.path("f"))).toMatchObject({ uid: 1234, gid: 5678 });
  });

  test("a read-only file is refused", async () => {
    const bench = await workbench({ f: "old" });
    fs.chmodSync(bench.path("f"), 0o444);
    await expect(bench.call("replace_in_file", edit)).rejects.toThrow("f is read-only (mode 444)");
    expect(bench.read("f")).toBe("old");
  });

  test("both names of a hard link see a longer and a shorter text", async () => {
    const bench = await workbench({ f: "old" });
    fs.linkSync(bench.path("f"), bench.path("twin"));
    await bench.call("replace_in_file", edit);
    expect(bench.read("twin")).toBe("newer");
    await bench.call("write_file", { path: "f", content: "x" });
    expect(bench.read("twin")).toBe("x");
  });

  test("a symbolic link stays one, also when it dangles", async () => {
    const bench = await workbench({ real: "old" });
    fs.symlinkSync("real", bench.path("f"));
    fs.symlinkSync("sub/later", bench.path("dangling"));
    await bench.call("replace_in_file", edit);
    await bench.call("write_file", { path: "dangling", content: "made" });
    expect([bench.read("real"), bench.read("sub/later")]).toEqual(["newer", "made"]);
    expect(fs.readlinkSync(bench.path("f"))).toBe("real");
    expect((await bench.edits()).map(({ path }) => path)).toEqual([bench.path("real"), bench.path("sub/later")]);
  });

  test("writeBytes sets a given mode and makes directories", async () => {
    const bench = await workbench();
    await writeBytes(bench.path("a/b"), Buffer.from([0, 1]), 0o640);
    expect([[...bench.bytes("a/b")], fs.statSync(bench.path("a/b")).mode & 0o777]).toEqual([[0, 1], 0o640]);
  });
});

describe("bounds", () => {
  test("no link leads out of them", async () => {
    const bench = await workbench({ secret: "key" });
    fs.symlinkSync("secret", bench.path("alias"));
    fs.symlinkSync(bench.home, bench.path("out"));
    fs.symlinkSync("out/../made", bench.path("dangling"));
    for (const path of ["secret", "alias", "out/made", "dangling", "../made"]) {
      await expect(bench.call("write_file", { path, content: "x" })).rejects.toThrow("outside the paths");
      await expect(bench.call("read_file", { path })).rejects.toThrow("outside the paths");
      expect(bench.context().files.canRead(path)).toBe(false);
    }
    expect(bench.read("secret")).toBe("key");
    expect([bench.root, bench.home].some((folder) => fs.existsSync(join(folder, "made")))).toBe(false);
  });
});

describe("what cannot be written", () => {
  test.each([
    ["dir", "dir is a directory"],
    ["new/", "names a directory"],
    ["dir/file/below", "part of the path is a file"],
    ["pipe", "pipe is a named pipe"],
    ["loop", "form a loop"],
    ["a\0b", "NUL"],
    ["x".repeat(300), "too long"],
    ["huge", "only files up to 50 MB"],
  ])("%s is refused with the cause", async (path, cause) => {
    const bench = await workbench({ "dir/file": "", huge: "" });
    execFileSync("mkfifo", [bench.path("pipe")]);
    fs.symlinkSync("loop", bench.path("loop"));
    fs.truncateSync(bench.path("huge"), 60e6);
    await expect(bench.call("write_file", { path, content: "x" })).rejects.toThrow(cause);
    expect(await bench.edits()).toEqual([]);
  });
});

describe("the record for undo", () => {
  test("holds the earlier bytes, the mode and the directories made", async () => {
    const bench = await workbench({ f: "old" });
    fs.chmodSync(bench.path("f"), 0o750);
    await bench.call("replace_in_file", edit);
    await bench.call("write_file", { path: "a/b/c", content: "" });
    const [changed, created] = await bench.edits();
    expect(changed).toMatchObject({ call: "r1", mode: 0o750, after: sha256(Buffer.from("newer")), createdDirs: [] });
    expect(Buffer.from(await bench.session.journal.getBlob(changed?.before ?? "")).toString()).toBe("old");
    expect(created).toMatchObject({ before: null, mode: null, createdDirs: [bench.path("a"), bench.path("a/b")] });
  });

  test("is not made for a write that changes nothing", async () => {
    const bench = await workbench({ f: "old" });
    await bench.call("write_file", { path: "f", content: "old" });
    expect(await bench.edits()).toEqual([]);
  });

  test("goes to the top session", async () => {
    const [top, child] = [await workbench(), await workbench({ f: "old" })];
    await child.call("replace_in_file", edit, { session: { ...child.session, parent: top.session } });
    expect([(await top.edits()).length, (await child.edits()).length]).toEqual([1, 0]);
  });

  test("comes first: when it cannot be saved, the file is untouched", async () => {
    const bench = await workbench({ f: "old" });
    const session = { ...bench.session, append: () => Promise.reject(new Error("journal is full")) };
    await expect(bench.call("replace_in_file", edit, { session })).rejects.toThrow("journal is full");
    expect(bench.read("f")).toBe("old");
  });
});

describe("a file that changes behind the model", () => {
  const overwrite = { path: "f", content: "mine\n" };

  test("is not overwritten until it is read again, also after a restart", async () => {
    const bench = await workbench({ f: "old\n" });
    await bench.call("read_file", { path: "f" });
    await bench.restart();
    bench.write("f", "odd\n");
    await expect(bench.call("write_file", overwrite)).rejects.toThrow("has changed since you last read it");
    await bench.call("read_file", { path: "./f" });
    await bench.call("write_file", overwrite);
    expect(bench.read("f")).toBe("mine\n");
  });

  test("takes a replacement, which keeps the other change and does not count as reading it", async () => {
    const bench = await workbench({ f: "old\n" });
    await bench.call("read_file", { path: "f" });
    bench.write("f", "old\ntheirs\n");
    expect(await bench.text("replace_in_file", edit)).toContain("other changes since you last read it");
    await expect(bench.call("write_file", overwrite)).rejects.toThrow("has changed");
    expect(bench.read("f")).toBe("newer\ntheirs\n");
  });

  test("the model's own edits and a mere touch are no change", async () => {
    const bench = await workbench({ f: "old\n" });
    await bench.call("read_file", { path: "f" });
    await bench.call("replace_in_file", edit);
    await bench.call("write_file", { path: "f", content: "more\n", append: true });
    await bench.restart();
    fs.utimesSync(bench.path("f"), 1, 1);
    expect(await bench.text("write_file", overwrite)).toBe("Wrote 1 line to f.");
  });

  test("overwriting a file that was never read says what went", async () => {
    const bench = await workbench({ f: "old\n" });
    expect(await bench.text("write_file", overwrite)).toContain("That replaced 4 B which you had not read.");
  });

  test("a read that was rewound no longer counts", async () => {
    const bench = await workbench({ f: "old\n" });
    await bench.call("write_file", { path: "f", content: "first\n" });
    const earlier = bench.session.state.head ?? "";
    bench.write("f", "theirs\n");
    await bench.call("read_file", { path: "f" });
    await bench.session.rewind(earlier);
    await bench.call("read_file", { path: "sum.js" });
    await expect(bench.call("write_file", overwrite)).rejects.toThrow("has changed");
  });

  test("a save by another program in the middle of an edit is not lost", async () => {
    const bench = await workbench({ f: "old" });
    const writing = bench.context().files.update("f", () => {
      bench.write("f", "theirs");
      return Buffer.from("mine");
    });
    await expect(writing).rejects.toThrow("Another program changed f");
    expect(bench.read("f")).toBe("theirs");
  });

  test("edits that race for one file all land", async () => {
    const bench = await workbench({ f: "a b c" });
    const upper = (old_text: string) => ({ path: "f", old_text, new_text: old_text.toUpperCase() });
    await Promise.all(["a", "b", "c"].map((letter) => bench.call("replace_in_file", upper(letter))));
    expect(bench.read("f")).toBe("A B C");
  });
});
