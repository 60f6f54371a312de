import { expect, test } from "vitest";
import { agentContext } from "../src/index.ts";
import { loadRules } from "../src/rules.ts";
import { folder, link, SAVED_AS } from "./folder.ts";

const textsOf = (site) => loadRules(site).map(({ text }) => text);

test.each(Object.entries(SAVED_AS))("rule files saved as %s load by their conditions", (_name, saved) => {
  const files = {
    "project/.cursorrules": "Legacy.",
    "project/.claude/rules/api/style.md": '---\npaths:\n  - "src/**/*.{ts,tsx}"\n  - lib/*\n---\nValidate.',
    "project/.claude/rules/plain.md": "Plain.\n",
    "project/.cursor/rules/always.mdc": "---\ndescription:\nglobs: *.py\nalwaysApply: true\n---\nAlways.",
    "project/.cursor/rules/asked.mdc": "---\ndescription: Migrations\nglobs: []\nalwaysApply: false\n---\nBack up.",
    "project/.cursor/rules/long.mdc": `---\nglobs: ["*.css", "*.html"]\n---\n${"Long. ".repeat(500)}`,
    "project/.cursor/rules/manual.mdc": "---\ndescription:\nglobs:\nalwaysApply: false\n---\nManual.",
    "project/.cursor/rules/open.mdc": "---\nalwaysApply: true\n",
    "home/.claude/rules/mine.md": "Mine.",
  };
  const { site, at, problems } = folder(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, saved(text)])),
  );
  expect(textsOf(site())).toEqual([
    "Legacy.",
    "Only for work on files that match src/**/*.{ts,tsx}, lib/*\n\nValidate.",
    "Plain.",
    "Always.",
    "Only where this fits: Migrations\n\nBack up.",
    `Read ${at("project/.cursor/rules/long.mdc")} for work on files that match *.css, *.html`,
    "Mine.",
  ]);
  expect(problems).toEqual([expect.stringContaining("open.mdc was not loaded: its front matter never ends")]);
});

test("an untrusted project's rules neither leave it nor loop", () => {
  const { site, problems } = folder({
    "outside/secret.md": "Outside.",
    "project/.claude/rules/a.md": "Inside.",
    "project/.claude/rules/loop": link("project/.claude/rules"),
    "project/.claude/rules/out": link("outside"),
  });
  expect(textsOf(site())).toEqual(["Inside."]);
  expect(problems).toEqual([expect.stringContaining("rules/out was not loaded: it leads outside")]);
});

test("AGENTS.override.md takes the place of AGENTS.md, unless it is empty", () => {
  const { site } = folder({
    "project/AGENTS.md": "Shared.",
    "project/AGENTS.override.md": "Override.",
    "home/.codex/AGENTS.md": "Global.",
    "home/.codex/AGENTS.override.md": "\n",
  });
  expect(textsOf(site())).toEqual(["Override.", "Global."]);
});

test("Claude Code is not given an AGENTS.md that its CLAUDE.md imports", () => {
  const { at, env } = folder({ "project/CLAUDE.md": "@AGENTS.md", "project/AGENTS.md": "# Rules\nShared." });
  expect(agentContext({ agent: "claude", projectDir: at("project"), env })).toBe("");
});

test("Claude Code's memory is found for a project whose path it has shortened", () => {
  const deep = `${"a".repeat(120)}/${"b".repeat(150)}`;
  const { at, env, write } = folder({ [`${deep}/file`]: "x" });
  const name = at(deep)
    .replace(/[^a-zA-Z0-9]/g, "-")
    .slice(0, 200);
  write(`home/.claude/projects/${name}-1x2y3z/memory/MEMORY.md`, "Remembered.");
  expect(agentContext({ agent: "codex", projectDir: at(deep), env })).toContain("Remembered.");
});
