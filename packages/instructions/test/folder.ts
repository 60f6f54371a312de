import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { instructionSettings } from "../src/settings.ts";
import { siteOf } from "../src/site.ts";

export const link = (to) => ({ to });
export const skill = (description, more = "") =>
  `---\ndescription: ${description}\n${more}---\nBody of ${description}.\n`;

export const SAVED_AS = {
  "UTF-8": (text) => text,
  "UTF-8 with a BOM": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "UTF-16LE with CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

/** A temporary folder with a `home`, a `data` and a repository at `project`. */
export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "instructions-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const at = (path) => join(root, path);
  function write(path, content) {
    mkdirSync(dirname(at(path)), { recursive: true });
    if (content.to) symlinkSync(at(content.to), at(path));
    else writeFileSync(at(path), content);
  }
  for (const [path, content] of Object.entries({ "project/.git/config": "token", ...files })) write(path, content);
  const problems = [];
  const env = { HOME: at("home") };
  function site({ settings = {}, cwd = "project", ...options } = {}) {
    const all = {
      env,
      dataDir: at("data"),
      readsHome: true,
      settings: z.object(instructionSettings).parse(settings),
      ...options,
    };
    return siteOf(all, at(cwd), (problem) => problems.push(problem.replaceAll(`${root}/`, "")));
  }
  return { root, at, write, env, site, problems };
}
