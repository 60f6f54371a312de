import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setting, settingGroup } from "@cambium/protocol";
import { expect, test } from "vitest";
import * as z from "zod";
import { loadConfig, saveSettings } from "../src/index.ts";

const text = setting(z.string().optional(), { description: "" });
const shape = { model: text, other: text, pruner: settingGroup({ model: text, by: text }) };

function fileWith(name, content) {
  const file = join(fs.mkdtempSync(join(tmpdir(), "save-")), name);
  if (content !== undefined) fs.writeFileSync(file, content);
  return file;
}

test.each([
  ["json", '{\n\t// why\n\t"model":  "a" // so\n}', { model: "b" }, '{\n\t// why\n\t"model":  "b" // so\n}'],
  ["json", '{\n\t"other": "a" // so\n}\n', { model: "b" }, '{\n\t"other": "a", // so\n\t"model": "b"\n}\n'],
  ["json", '{\r\n  "other": "a",\r\n}', { model: "b" }, '{\r\n  "other": "a",\r\n  "model": "b",\r\n}'],
  ["json", '{"other":"a"}', { "pruner.model": "b" }, '{"other":"a", "pruner": { "model": "b" }}'],
  ["json", '{"pruner": null}', { "pruner.model": "b" }, '{"pruner": { "model": "b" }}'],
  ["json", '{"model":"a","model":"c"}', { model: "b" }, '{"model":"a","model":"b"}'],
  ["json", '{"model":"a","model":"c"}', { model: undefined }, "{}"],
  ["json", '{\n  "other": "a", // so\n  "model": "b"\n}', { model: undefined }, '{\n  "other": "a" // so\n}'],
  ["json", "// mine", { model: "b" }, '// mine\n{\n  "model": "b"\n}\n'],
  ["yaml", "# why\nmodel:   a   # so\n", { model: "b" }, "# why\nmodel:   b   # so\n"],
  ["yaml", "other: a # so\r\n# end\r\n", { model: "true" }, 'other: a # so\r\nmodel: "true"\r\n# end\r\n'],
  ["yaml", "other: a", { "pruner.model": "b:8b" }, "other: a\npruner:\n  model: b:8b\n"],
  ["yaml", "pruner:\n    by: a\nother: c\n", { "pruner.model": "b" }, "pruner:\n    by: a\n    model: b\nother: c\n"],
  ["yaml", "model: a # so\nother: c\n", { model: undefined }, "# so\nother: c\n"],
  ["yaml", "pruner: { by: a } # so\n", { "pruner.model": "b" }, "pruner: { by: a, model: b } # so\n"],
  ["yaml", "pruner: # so\nother: c\n", { "pruner.model": "b" }, "pruner:\n  # so\n  model: b\nother: c\n"],
  ["yaml", "model: # so\n", { model: "b" }, "model: b # so\n"],
  ["yaml", "# mine\n", { model: "b" }, "# mine\n\nmodel: b\n"],
])("changes nothing but the key in the %s file %j", async (kind, before, changes, after) => {
  const file = fileWith(`config.${kind}`, before);
  await saveSettings(shape, file, changes);
  expect(fs.readFileSync(file, "utf8")).toBe(after);
});

test.each([
  ["UTF-8 with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
  ["lines that end in CR", (text) => Buffer.from(text.replaceAll("\n", "\r"))],
])("keeps %s", async (_name, encode) => {
  const file = fileWith("config.yaml", encode("# café\nother: a\n"));
  await saveSettings(shape, file, { model: "b" });
  expect(fs.readFileSync(file)).toEqual(encode("# café\nother: a\nmodel: b\n"));
});

test("writes through a link and keeps the mode", async () => {
  const [target, link] = [fileWith("dotfile.json", "{}"), fileWith("config.json")];
  fs.chmodSync(target, 0o640);
  fs.symlinkSync(target, link);
  await saveSettings(shape, link, { model: "b" });
  expect(fs.readlinkSync(link)).toBe(target);
  expect(fs.statSync(target).mode & 0o777).toBe(0o640);
  expect(fs.readdirSync(join(target, ".."))).toEqual(["dotfile.json"]);
  expect(JSON.parse(fs.readFileSync(target, "utf8"))).toEqual({ model: "b" });
});

test("creates a private file, and loses neither of two saves at once", async () => {
  const file = join(fileWith("new"), "config.json");
  await Promise.all([saveSettings(shape, file, { model: "b" }), saveSettings(shape, file, { "pruner.by": "c" })]);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect((await loadConfig(shape, { cwd: "/", env: {}, file })).values).toMatchObject({
    model: "b",
    pruner: { by: "c" },
  });
});

test.each([
  ['{"model": ', { model: "b" }, 0o600, /line 1/],
  ["{}", { model: 3 }, 0o600, /Bad value for model/],
  ["{}", { modle: "b" }, 0o600, /modle is not a setting/],
  ["{}", { model: "b" }, 0o400, /read-only/],
])("leaves %s alone when %j cannot be saved", async (before, changes, mode, problem) => {
  const file = fileWith("config.json", before);
  fs.chmodSync(file, mode);
  await expect(saveSettings(shape, file, changes)).rejects.toThrow(problem);
  expect(fs.readFileSync(file, "utf8")).toBe(before);
});
