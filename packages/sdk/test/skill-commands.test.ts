import { createScratch } from "@cambium/testkit";
import { expect, test } from "vitest";
import { createHost, readSurroundings } from "../src/index.ts";

const skill = (name: string): string => `---\nname: ${name}\ndescription: About ${name}.\n---\nSteps.\n`;

test("skills are among the commands that a door offers, unless a command has the name", async () => {
  const files = Object.fromEntries(["release", "help"].map((name) => [`.agents/skills/${name}/SKILL.md`, skill(name)]));
  await using scratch = createScratch({ files });
  const host = await createHost(await readSurroundings({ home: true, cwd: scratch.project, env: scratch.env() }));
  const offered = host.commands.filter(({ name }) => name === "release" || name === "help");
  await host.close();
  expect(offered.map(({ description }) => description.split("\n")[0])).toEqual([
    "List the commands, or explain one.",
    "About release.",
  ]);
});
