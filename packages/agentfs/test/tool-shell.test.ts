import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { runCommand, splitWords } from "../src/shell/tsh.ts";
import { seeded, textOf, treeRig } from "./tree-rig.ts";

function shell() {
  const rig = treeRig();
  async function tsh(words, env = {}, piped = undefined) {
    const seen = { out: "", warnings: [] };
    const code = await runCommand(words, {
      tree: rig.tree,
      env,
      stdin: async () => piped,
      write: (output) => {
        seen.out += output;
      },
      warn: (text) => seen.warnings.push(text),
    });
    return { code, ...seen };
  }
  return { ...rig, tsh };
}

test("the path is .tshrc's, else the process's, else the default, and an agent's ignores .tshrc", async () => {
  const { tsh, write, at } = shell();
  for (const folder of ["home/1000/tool", "env", "rc"]) write(`${folder}/hello`, "#!/bin/sh\n", 0o700);
  const which = async (env) => (await tsh(["which", "hello"], env)).out.trim();
  expect(await which({})).toBe(at("home/1000/tool/hello"));
  expect(await which({ CTX_PATH: "/ctx/env" })).toBe(at("env/hello"));
  write("home/1000/.tshrc", Buffer.from("\ufeff# mine\r\nCTX_PATH=/ctx/rc\r\n", "utf16le"));
  expect(await which({ CTX_PATH: "/ctx/env" })).toBe(at("rc/hello"));
  expect(await which({ CTX_PATH: "/ctx/env", CTX_AGENT: "coder" })).toBe(at("env/hello"));
});

test("shell syntax in .tshrc is reported and not run", async () => {
  const { tsh, write, at } = shell();
  write("home/1000/.tshrc", `touch ${at("ran")}\nCTX_PATH=$(touch ${at("ran")}):/ctx/tool\n`);
  const { out, warnings } = await tsh(["--list"]);
  expect(out).toContain("fs.read\n");
  expect([warnings.length, existsSync(at("ran"))]).toEqual([2, false]);
});

test("as an agent, it lists and runs only what policy and perm allow", async () => {
  const { tsh, at } = shell();
  const env = { CTX_AGENT: "reviewer", CTX_PATH: "/ctx/tool" };
  expect((await tsh(["--list"], env)).out).toBe("fs.grep\nfs.list\nfs.read\nfs.stat\n");
  expect((await tsh(["fs.write", at("x"), "y"], env)).code).toBe(126);
  expect(existsSync(at("x"))).toBe(false);
  expect((await tsh(["nosuch"], env)).code).toBe(127);
});

test("file tools take arguments, a JSON object or stdin, and keep bytes as they are", async () => {
  const { tsh, at, read } = shell();
  const path = at("a.json");
  await tsh(["fs.write", path], {}, Buffer.from('{"one":1}\r\ntwo\nthree\n'));
  await tsh(["fs.replace", JSON.stringify({ path, old_text: "two", new_text: "$& é" })]);
  expect(read("a.json")).toBe('{"one":1}\r\n$& é\nthree\n');
  expect((await tsh(["fs.read"], {}, Buffer.from(JSON.stringify({ path, offset: 2, limit: 1 })))).out).toBe("$& é\n");
  await expect(tsh(["fs.replace", path, "e", "x"])).rejects.toThrow(/exactly once/);
  await expect(tsh(["fs.write", path], {}, Buffer.alloc(0))).rejects.toThrow(/Usage: fs.write PATH CONTENT/);
  await expect(tsh(["fs.stat", at("b")])).rejects.toThrow(/b does not exist/);
  await expect(tsh(["fs.stat", path, "more"])).rejects.toThrow(/Usage: fs.stat PATH/);
});

test("any words come back from a line that quotes them, and any line is split or refused", () => {
  const random = seeded(3);
  const pieces = ["a", " ", "'", '"', "\\", "$x", "|", "#", "é", "\t"];
  for (let round = 0; round < 1000; round++) {
    const words = Array.from({ length: random(4) }, () => textOf(random, pieces, 5));
    expect(splitWords(words.map((word) => `"${word.replace(/["\\]/g, "\\$&")}"`).join(" "))).toEqual(words);
    try {
      splitWords(textOf(random, pieces, 8));
    } catch (error) {
      expect(error.code).toBe("config");
    }
  }
});
