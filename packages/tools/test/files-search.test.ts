import { mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { specOf } from "@cambium/protocol";
import { describe, expect, test } from "vitest";
import { fileTools } from "../src/index.ts";
import { latin1, utf16le, workbench } from "./workbench.ts";

const TREE = {
  ".gitignore": "build/\n*.gen.ts\n",
  ".github/ci.yml": "needle\n",
  "build/out.ts": "needle\n",
  "src/a.ts": "needle\n",
  "src/a.gen.ts": "needle\n",
  "src/deep/b.tsx": "Needle\n",
  "src/secret.ts": "needle\n",
  "top.ts": "needle\n",
};

const names = (listing: string): string[] => listing.split("\n").map((line) => line.split("\t")[0] ?? "");

describe("which files are covered", () => {
  test.each([true, false])("hidden ones, but not ignored or unreadable ones (in git: %s)", async (git) => {
    const bench = await workbench(TREE, git);
    bench.write("../.gitignore", "top.ts\n");
    expect(await bench.text("grep_files", { pattern: "needle|refs/heads" })).toBe(
      ".github/ci.yml:1:needle\nsrc/a.ts:1:needle\ntop.ts:1:needle",
    );
    expect(names(await bench.text("list_files", { path: "src" }))).toEqual(["src/a.ts", "src/deep/b.tsx"]);
  });

  test.each([
    [{ glob: "*.ts" }, ["src/a.ts", "top.ts"]],
    [{ glob: "**/*.{ts,tsx}" }, ["src/a.ts", "src/deep/b.tsx", "top.ts"]],
    [{ glob: "src/**" }, ["src/a.ts", "src/deep/b.tsx"]],
    [{ glob: "src/*" }, ["src/a.ts"]],
    [{ glob: "./*.ts" }, ["top.ts"]],
    [{ glob: "deep/" }, ["src/deep/b.tsx"]],
    [{ glob: "deep" }, ["src/deep/b.tsx"]],
    [{ glob: "src/*.ts, *.tsx" }, ["src/a.ts", "src/deep/b.tsx"]],
    [{ glob: "*.yml" }, [".github/ci.yml"]],
    [{ glob: "!deep", path: "src" }, ["src/a.ts"]],
    [{ glob: "deep/*.tsx", path: "src" }, ["src/deep/b.tsx"]],
    [{ glob: "src/deep/*", path: "src" }, ["src/deep/b.tsx"]],
    [{ glob: "*.ts", ignored: true }, ["build/out.ts", "src/a.gen.ts", "src/a.ts", "top.ts"]],
    [{ path: "build" }, ["build/out.ts"]],
    [{ path: "src/a.gen.ts" }, ["src/a.gen.ts"]],
  ])("%j", async (input, expected) => {
    const bench = await workbench(TREE);
    const found = await bench.text("grep_files", { pattern: "needle", ignore_case: true, names_only: true, ...input });
    expect(names(found)).toEqual(expected);
    expect(names(await bench.text("list_files", input))).toEqual(expected);
  });

  test("a link is not followed out of bounds, nor an odd name mistaken for another", async () => {
    const bench = await workbench({ "secret/x": "needle", "secret\nplain": "needle", "a\nb:1": "needle" });
    symlinkSync("secret", bench.path("door"));
    expect(await bench.text("grep_files", { pattern: "needle" })).toBe("a\nb:1:1:needle");
    await expect(bench.call("list_files", { path: "door" })).rejects.toThrow("outside the paths");
  });
});

describe("grep_files", () => {
  test("shows context, with a mark between separate stretches", async () => {
    const bench = await workbench({ f: "a\nhit\nb\nc\nd\nhit\n", g: "hit\n" });
    const { text, display } = await bench.call("grep_files", { pattern: "^hit", context: 1 });
    expect(text).toBe("f-1-a\nf:2:hit\nf-3-b\n--\nf-5-d\nf:6:hit\n--\ng:1:hit");
    expect(display?.summary).toBe("Found 3 matches in 2 files for ^hit");
  });

  test("finds and shows text in any encoding", async () => {
    const bench = await workbench({
      a: "é hit\r\n",
      b: utf16le("\ufeffé hit\r\n"),
      c: latin1("é hit\n"),
      d: "\ufeffé hit",
    });
    expect(await bench.text("grep_files", { pattern: "hit$" })).toBe("a:1:é hit\nb:1:é hit\nc:1:é hit\nd:1:é hit");
  });

  test.each([
    ["--pre=x", "f:1:--pre=x"],
    ["(?<=on)e", "f:2:one"],
    ["one\\ntwo", "f:2:one\nf:3:two"],
    ["^t[^\\n]+", "f:3:two"],
    ["absent", "No matches."],
  ])("takes the pattern %s", async (pattern, text) => {
    const bench = await workbench({ f: "--pre=x\none\r\ntwo\n" });
    expect(await bench.text("grep_files", { pattern, path: "f" })).toBe(text);
  });

  test("explains a pattern that does not parse", async () => {
    const bench = await workbench();
    await expect(bench.call("grep_files", { pattern: "sum(" })).rejects.toThrow(/unclosed group.*put \\ before/s);
  });

  test.each([
    ["UTF-8", (text: string) => Buffer.from(text)],
    ["UTF-8 with a BOM", (text: string) => Buffer.from(`\ufeff${text}`)],
    ["UTF-16", (text: string) => utf16le(`\ufeff${text}`)],
  ])("shows the text around a hit in a long line of %s", async (_, encode) => {
    const bench = await workbench({ f: encode(`é\n${"é".repeat(300_000)}needle${"b".repeat(300_000)}\n`) });
    expect(await bench.text("grep_files", { pattern: "needle" })).toBe(
      `f:2:…${"é".repeat(100)}needle${"b".repeat(194)}… [long line cut; match at column 600001]`,
    );
  });

  test.each([0, 2])("stops within its cap and says that there is more (context %d)", async (context) => {
    const bench = await workbench({ f: "hit\n1\n2\n3\n4\n5\n".repeat(5000) });
    const lines = (await bench.text("grep_files", { pattern: "hit", context })).split("\n");
    expect(lines.length).toBeLessThanOrEqual(300);
    expect(lines.at(-1)).toMatch(/^\[Stopped after \d+ matches in 1 file; there are more/);
  });

  test("names a binary file that it was pointed at", async () => {
    const bench = await workbench({ f: latin1("\0\x01needle") });
    expect(await bench.text("grep_files", { pattern: "needle", path: "f" })).toBe("f: binary file matches");
  });

  test("returns when interrupted", async () => {
    const bench = await workbench();
    const searching = bench.call("grep_files", { pattern: "a" }, { signal: AbortSignal.abort() });
    await expect(searching).rejects.toMatchObject({ name: "AbortError" });
  });
});

describe("list_files", () => {
  test("shows size and local date, links and empty directories", async () => {
    const bench = await workbench({ "d/file": "x".repeat(1234) });
    utimesSync(bench.path("d/file"), 0, new Date(2020, 1, 3, 4, 5));
    symlinkSync("file", bench.path("d/link"));
    mkdirSync(bench.path("d/void"));
    expect(await bench.text("list_files", { path: "d" })).toBe(
      "d/file\t1.2 kB\t2020-02-03 04:05\nd/link -> file\nd/void/\tempty",
    );
  });

  test("sums up the subdirectories of a large tree, and says when matches are left out", async () => {
    const bench = await workbench(Object.fromEntries(Array.from({ length: 310 }, (_, n) => [`big/${n}.txt`, ""])));
    expect(await bench.text("list_files", {})).toContain("big/\t310 files\n");
    expect(await bench.text("list_files", { glob: "*.txt" })).toMatch(/\[297 of 310 shown/);
    expect(await bench.text("list_files", { glob: "*.rs" })).toMatch(/^No files in \. match \*\.rs/);
    expect(await bench.text("list_files", { glob: "sum" })).toContain("use *sum*");
  });
});

test("the four core file tools take under 2,000 bytes of each request", () => {
  const core = fileTools.filter(({ groups }) => groups?.includes("core"));
  expect(core).toHaveLength(4);
  expect(JSON.stringify(core.map(specOf)).length).toBeLessThan(2000);
});
