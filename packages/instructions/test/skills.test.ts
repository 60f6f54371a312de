import { describe, expect, test } from "vitest";
import { catalogBudget, renderCatalog } from "../src/skills/catalog.ts";
import { discoverSkills } from "../src/skills/discover.ts";
import { folder, link, SAVED_AS, skill } from "./folder.ts";

const only = (content) => discoverSkills(folder({ "data/skills/x/SKILL.md": content }).site())[0];
const ids = (site) => discoverSkills(site).flatMap(({ id, unavailable }) => (unavailable ? [] : id));

describe("front matter", () => {
  test.each(Object.entries(SAVED_AS))("saved as %s gives the whole description and body", (_name, saved) => {
    const text =
      "---\nname: café\ndescription: >-\n  First: line\n  second line\n---\nAbove\n\n---\nname: no\n---\nBelow\n";
    const found = only(saved(text));
    expect({ ...found, body: found.body() }).toMatchObject({
      name: "café",
      description: "First: line second line",
      body: "Above\n\n---\nname: no\n---\nBelow",
    });
  });

  test.each([
    ["description: Use when: a colon, [brackets] or #12 appear", "Use when: a colon, [brackets] or #12 appear"],
    ['description: "Say \\"hi\\" \\u00e9" # why', 'Say "hi" é'],
    ['description: "Say "hi" now"', 'Say "hi" now'],
    ["description: 'It''s\n  long'", "It's long"],
    ['description: "Quoted" at the start', '"Quoted" at the start'],
    ["description: |\n\tone\n\n\t# two", "one # two"],
    ["description:\n  On the next line\nmetadata:\n  description: nested", "On the next line"],
    [
      "# A comment\nDescription:no space\nand unindented\nhttps://example.org",
      "no space and unindented https://example.org",
    ],
    ["  name: x\n  description: All indented", "All indented"],
    ["name: x", "The first sentence."],
  ])("reads %j", (front, description) => {
    expect(only(`\n--- \n${front}\n---\n# Title\n\nThe first sentence.`).description).toBe(description);
  });

  test.each([
    ['requires:\n  - env: ["A_KEY", B]\n  - bins: [jq]\ntools:\n  - web.search'],
    ["requires:\n  env:\n  - A_KEY # why\n  - B\n  bin: jq"],
    ['requires: {"env": ["A_KEY", "B"], "bins": ["jq"]}'],
  ])("reads the requirements in %j", (front) => {
    expect(only(skill("d", `${front}\n`))).toMatchObject({
      requires: { env: ["A_KEY", "B"], bins: ["jq"] },
      unavailable: "needs the variable A_KEY and the variable B and the program jq",
    });
  });
});

describe("discovery", () => {
  test("gives each skill of each root an id from its path", () => {
    const roots = [
      "data/skills",
      "data/workspace/skills",
      "home/.claude/skills",
      "home/.agents/skills",
      "home/skills",
      "team",
    ];
    const inProject = [".cambium", ".agents", ".claude", "app/.agents"].map((name) => `project/${name}/skills`);
    const { site, at } = folder({
      ...Object.fromEntries([...roots, ...inProject].map((root) => [`${root}/a/b/SKILL.md`, skill("d")])),
      "team/SKILL.md": skill("d"),
      "team/node_modules/x/SKILL.md": skill("d"),
      "team/lower/skill.txt": skill("d"),
    });
    const named = [
      "cambium-data",
      "project-agents/app",
      "project-agents",
      "project-claude",
      "project",
      "team",
      "user-agents",
      "user-claude",
      "workspace",
    ];
    expect(ids(site({ cwd: "project/app", settings: { instruction_roots: { team: at("team") } } }))).toEqual(
      [...named.map((root) => `${root}:a/b`), "team"].sort(),
    );
    expect(ids(site({ dataDir: undefined, readsHome: false }))).toEqual(["project-agents:a/b", "project-claude:a/b"]);
  });

  test("takes the workspace's skills from skills_dir instead", () => {
    const { site, at } = folder({ "data/workspace/skills/a/SKILL.md": skill("d"), "mine/b/SKILL.md": skill("d") });
    expect(ids(site({ settings: { skills_dir: at("mine") } }))).toEqual(["workspace:b"]);
  });

  test("takes a link at the top for an alias, and keeps deeper ones inside their tree", () => {
    const { site, problems } = folder({
      "elsewhere/tool/SKILL.md": skill("d"),
      "elsewhere/other/SKILL.md": skill("d"),
      "elsewhere/tool/loop": link("elsewhere/tool"),
      "elsewhere/tool/out": link("elsewhere/other"),
      "data/skills/alias": link("elsewhere/tool"),
      "data/skills/group/SKILL.md": link("elsewhere/other/SKILL.md"),
      "project/.claude/skills/alias": link("elsewhere/other"),
    });
    expect(ids(site())).toEqual(["cambium-data:alias"]);
    expect(problems).toEqual([
      "data/skills/group/SKILL.md was not loaded: it is a link that leaves data/skills.",
      "elsewhere/tool/out was not loaded: it is a link that leaves elsewhere/tool.",
      expect.stringContaining("project/.claude/skills/alias was not loaded: it leads outside the project"),
    ]);
  });

  test("gives a file that two roots reach to the more specific, which cannot bring back a disabled one", () => {
    const { site, at } = folder({
      "team/deploy/prod/SKILL.md": skill("d"),
      "project/.agents/skills/x/SKILL.md": skill("d"),
      "project/.claude/skills/x": link("project/.agents/skills/x"),
    });
    const instruction_roots = { deploy: at("team/deploy"), team: at("team") };
    expect(ids(site({ settings: { instruction_roots } }))).toEqual(["deploy:prod", "project-agents:x"]);
    expect(ids(site({ settings: { instruction_roots, instruction_disabled: ["team:deploy/prod"] } }))).toEqual([
      "project-agents:x",
    ]);
  });

  test("reports each unreadable skill by path and loads the rest", () => {
    const { site, problems } = folder({
      "data/skills/a/SKILL.md": "---\nname: a\n",
      "data/skills/b/SKILL.md": "",
      "data/skills/c/SKILL.md": link("none"),
      "data/skills/good/SKILL.md": "Just text.",
    });
    expect(ids(site())).toEqual(["cambium-data:good"]);
    expect(problems.sort()).toEqual(
      ["a", "b", "c"].map((name) => expect.stringContaining(`data/skills/${name}/SKILL.md was not loaded`)),
    );
  });
});

describe("the catalog", () => {
  const skills = (count) =>
    Array.from({ length: count }, (_, n) => ({
      id: `team:s${n}`,
      name: `s${n}`,
      description: "é😀 word ".repeat(30),
      path: "/p/SKILL.md",
    }));

  test("has 2% of a known window, or else 8,000", () => {
    expect([catalogBudget(200_000), catalogBudget(null)]).toEqual([16_000, 8000]);
  });

  test.each([
    [5, 5, false],
    [80, 80, true],
  ])("holds all of %i skills", (count, listed, shortened) => {
    const catalog = renderCatalog(skills(count), 8000);
    expect(Buffer.byteLength(catalog)).toBeLessThanOrEqual(8000);
    expect([catalog.match(/^- /gm).length, catalog.includes("…"), catalog.isWellFormed()]).toEqual([
      listed,
      shortened,
      true,
    ]);
  });

  test("omits skills only when short descriptions do not fit, and says how many", () => {
    const catalog = renderCatalog(skills(500), 8000);
    expect(Buffer.byteLength(catalog)).toBeLessThanOrEqual(8000);
    expect(catalog).toContain(`Warning: ${500 - catalog.match(/^- /gm).length} more`);
  });
});
