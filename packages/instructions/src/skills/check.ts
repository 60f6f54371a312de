import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type CommandResult, type Launch, messageOf, resolvePath } from "@cambium/protocol";
import { statOf } from "../paths.ts";
import { markdownLines } from "../sections.ts";
import type { Site } from "../site.ts";
import { discoverSkills } from "./discover.ts";
import { type Running, runProgram } from "./program.ts";
import { findSkill, readSkill, type SkillFile, unmetRequirements } from "./skill.ts";
import { filesIn } from "./tools.ts";

const TESTS: [pattern: RegExp, argv: Launch["argv"]][] = [
  [/^(test([_-].*)?|.*[._-]test)\.[cm]?[jt]s$/, [process.execPath, "--test"]],
  [/^(test([_-].*)?|.*[._-]test)\.sh$/, ["bash"]],
  [/^(test([_-].*)?|.*_test)\.py$/, ["python3", "-B"]],
];

/** Checks that a skill loads, has what it needs and links to files that exist, then runs its tests. */
export async function testSkill(site: Site, wanted: string, running: Running): Promise<CommandResult> {
  const path = resolvePath(site.cwd, wanted);
  const given = basename(path) === "SKILL.md" ? dirname(path) : path;
  const folder = statOf(join(given, "SKILL.md")) ? realpathSync(given) : findSkill(discoverSkills(site), wanted).folder;
  const file = join(folder, "SKILL.md");
  let skill: SkillFile;
  try {
    skill = readSkill(file);
  } catch (error) {
    return { ok: false, text: `FAIL ${file} does not load: ${messageOf(error)}` };
  }

  const unmet = unmetRequirements(skill.requires, site.env);
  const lines = [
    `ok   ${skill.name} loads: ${skill.description}`,
    ...(unmet ? [`FAIL It ${unmet}.`] : []),
    ...linksOf(skill.body()).flatMap((link) =>
      statOf(resolve(folder, link)) ? [] : `FAIL It links to ${link}, which is missing.`,
    ),
  ];
  let ok = lines.length === 1;
  let ran = 0;
  for (const name of filesIn(folder)) {
    const argv = TESTS.find(([pattern]) => pattern.test(basename(name)))?.[1];
    if (!argv) continue;
    const result = await runProgram(running, [...argv, `./${name}`], { cwd: folder, reads: [folder] });
    lines.push(result.ok ? `ok   ${name}` : `FAIL ${name}\n${result.output}`.trim());
    ok &&= result.ok;
    ran++;
  }
  return { ok, text: [...lines, ...(ran === 0 ? ["It has no tests."] : [])].join("\n") };
}

function linksOf(body: string): string[] {
  const prose = [...markdownLines(body)].flatMap(({ line, fenced }) => (fenced ? [] : line.replace(/`[^`]*`/g, "")));
  const targets = Array.from(prose.join("\n").matchAll(/\]\(([^\s()#]+)/g), ([, target = ""]) =>
    target.replaceAll("%20", " "),
  );
  return [...new Set(targets)].filter((target) => !/^(\w+:|\/)/.test(target));
}
