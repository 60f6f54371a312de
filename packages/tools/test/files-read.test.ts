import { execFileSync } from "node:child_process";
import { crc32, deflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { latin1, utf16be, workbench } from "./workbench.ts";

const lines = (count: number, pad = ""): string =>
  Array.from({ length: count }, (_, n) => `line ${n + 1}${pad}\n`).join("");

function png(width: number, height: number): Buffer {
  const word = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (name: string, data: Buffer): Buffer => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.alloc((width + 1) * height))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

describe("pages", () => {
  test("are numbered, and say where to go on", async () => {
    const bench = await workbench({ f: lines(10) });
    const page = await bench.call("read_file", { path: "f", offset: 4, limit: 2 });
    expect(page.text).toBe("4\tline 4\n5\tline 5\n[Lines 4-5 of 10. Continue with offset 6.]");
    expect(page.display?.summary).toBe("Read f (lines 4-5 of 10)");
    expect(await bench.text("read_file", { path: "f", offset: 9, limit: 2 })).toBe("9\tline 9\n10\tline 10");
    await expect(bench.call("read_file", { path: "f", offset: 11 })).rejects.toThrow("f has 10 lines");
  });

  test.each([
    { max_lines: 20, max_chars: 50_000 },
    { max_lines: 2000, max_chars: 1000 },
  ])("stay within %j and together give the whole file", async (cap) => {
    const bench = await workbench({ f: lines(200) });
    let seen = "";
    for (let offset = 1; offset; ) {
      const text = await bench.text("read_file", { path: "f", offset }, { cap });
      expect([text.length <= cap.max_chars, text.split("\n").length <= cap.max_lines]).toEqual([true, true]);
      seen += [...text.matchAll(/^\d+\t(.*)$/gm)].map(([, line]) => `${line}\n`).join("");
      offset = Number(/offset (\d+)/.exec(text)?.[1]);
    }
    expect(seen).toBe(lines(200));
  });

  test("of a large file are streamed, whatever its encoding", async () => {
    const pad = " é😀".repeat(40);
    const bench = await workbench({ f: utf16be(`\ufeff${lines(14_000, `${pad}\r`)}`) });
    expect(await bench.text("read_file", { path: "f", offset: 13_000, limit: 1 })).toMatch(
      `13000\tline 13000${pad}\n[Lines 13000-13000 of a 4.8 MB file.`,
    );
  });

  test("cut a long line and say so", async () => {
    const bench = await workbench({ f: `${"x".repeat(5e6)}\nnext\n` });
    const text = await bench.text("read_file", { path: "f" });
    expect(text).toBe(
      `1\t${"x".repeat(2000)}… [line of 5000000 bytes cut; go on with offset 1, limit 1, column 2001]\n2\tnext`,
    );
  });

  test("give all of a long line piece by piece, without splitting a character", async () => {
    const line = "aé€😀".repeat(5003).slice(1);
    const bench = await workbench({ f: `${line}\r\n` });
    let seen = "";
    for (let column = 1; column; ) {
      const text = await bench.text("read_file", { path: "f", limit: 1, column });
      seen += text.slice(2).replace(/… \[.*$/, "");
      column = Number(/column (\d+)/.exec(text)?.[1]);
    }
    expect(seen).toBe(line);
  });
});

describe("images", () => {
  const gif = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
  const webp = Buffer.from("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==", "base64");
  const jpeg = Buffer.from(
    `ffd8ffdb004300${"01".repeat(64)}ffc0000b080001000101011100ffc4001400${"01".padEnd(34, "0")}` +
      `ffc4001410${"01".padEnd(34, "0")}ffda0008010100003f003fffd9`,
    "hex",
  );

  test.each(Object.entries({ png: png(1, 1), gif, webp, jpeg }))(
    "a %s is known by its content",
    async (kind, bytes) => {
      const bench = await workbench({ "picture.txt": bytes });
      const { text, images } = await bench.call("read_file", { path: "picture.txt" });
      expect(images).toEqual([{ mediaType: `image/${kind}`, bytes }]);
      expect(text).toContain("1×1");
    },
  );

  test.each([
    ["damaged or incomplete", png(3, 2).subarray(0, 45)],
    ["8001×1 pixels", png(8001, 1)],
    ["over the 3.75 MB", Buffer.concat([png(1, 1), Buffer.alloc(4e6)])],
  ])("one that a provider would reject is not sent: %s", async (cause, bytes) => {
    const bench = await workbench({ "a.png": bytes });
    await expect(bench.call("read_file", { path: "a.png" })).rejects.toThrow(cause);
  });
});

describe("other things at a path", () => {
  test.each([
    [latin1("\x7fELF\x02\x01\x01\0\0\0"), "f is a binary file (ELF, 10 B), not shown as text."],
    ["%PDF-1.7\n", "f is a binary file (PDF, 9 B), not shown as text."],
    [Buffer.alloc(2000), "f is a binary file (2 kB), not shown as text."],
    ['const separator = "\0"; // not an escape', '1\tconst separator = "\0"; // not an escape'],
    ["", "f is empty."],
    ["\ufeff", "f is empty."],
    ["\n", "1\t"],
  ])("content %# is named for what it is", async (content, text) => {
    expect(await (await workbench({ f: content })).text("read_file", { path: "f" })).toBe(text);
  });

  test("a named pipe is refused without being opened", async () => {
    const bench = await workbench();
    execFileSync("mkfifo", [bench.path("pipe")]);
    await expect(bench.call("read_file", { path: "pipe" })).rejects.toThrow("named pipe");
    await expect(bench.call("grep_files", { pattern: "a", path: "pipe" })).rejects.toThrow("named pipe");
  });

  test("a directory is listed", async () => {
    expect(await (await workbench({ "d/a": "1" })).text("read_file", { path: "d" })).toMatch(/^d\/a\t1 B/);
  });

  test.each([
    ["src/confg.ts", " Did you mean src/config.ts?"],
    ["src/config.js", " Did you mean src/config.ts?"],
    ["lib/Config.ts", " Did you mean src/config.ts?"],
    ["key.pem", ""],
  ])("a missing %s gets the suggestion%s", async (path, advice) => {
    const bench = await workbench({ "src/config.ts": "", "secret/key.pem": "" });
    const error = { message: `${path} does not exist.${advice}` };
    await expect(bench.call("read_file", { path })).rejects.toMatchObject(error);
    await expect(bench.call("replace_in_file", { path, old_text: "a", new_text: "" })).rejects.toMatchObject(error);
  });
});
