import { describe, expect, test } from "vitest";
import { agentContext } from "../src/index.ts";
import { loadRules } from "../src/rules.ts";
import { folder, link, SAVED_AS } from "./folder.ts";

const memoryOf = (project) => `home/.claude/projects/${project.replace(/[^a-zA-Z0-9]/g, "-")}/memory/MEMORY.md`;
const texts = (context) => Array.from(context.matchAll(/from=".*">\n([\s\S]*?)\n<\//g), ([, text]) => text);

function withFiles(files) {
  const made = folder(files);
  const context = (options) =>
    texts(
      agentContext({ env: made.env, projectDir: made.at("project"), workspaceDir: made.at("workspace"), ...options }),
    );
  return { ...made, context };
}

function withEverything(saved = (text) => text) {
  const files = {
    "home/.codex/memories/a.md": "codex-memory",
    "project/CLAUDE.md": "claude",
    "project/AGENTS.md": "agents",
    "home/.claude/CLAUDE.md": "global",
    "workspace/USER.md": "user",
    "workspace/SOUL.md": "soul",
  };
  const made = withFiles(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, saved(`${text}\n`)])));
  made.write(memoryOf(made.at("project")), saved("claude-memory\n"));
  return made;
}

const ALL = "claude-memory codex-memory claude agents global user soul";

describe("agentContext", () => {
  test.each([
    [{}, ALL],
    [{ agent: "cambium" }, ALL],
    [{ agent: "llamar" }, ALL],
    [{ agent: "claude" }, "codex-memory agents user soul"],
    [{ agent: "codex" }, "claude-memory claude global user soul"],
    [{ agent: "claude", includeMemory: true }, "claude-memory codex-memory agents user soul"],
    [{ agent: "claude", includeProject: true, includeGlobal: true }, "codex-memory claude agents global user soul"],
    [{ agent: "codex", includeProject: true, includeSoul: null }, "claude-memory claude agents global user soul"],
    [{ includeMemory: false, includeSoul: false }, "claude agents global user"],
    [{ includeProject: false, includeGlobal: false }, "claude-memory codex-memory soul"],
    [
      { workspaceDir: null, memoryBase: "~/none", claudeGlobalPath: "~/.codex/memories/a.md" },
      "codex-memory claude agents codex-memory",
    ],
  ])("with %j gives %s", (options, expected) => {
    expect(withEverything().context(options).join(" ")).toBe(expected);
  });

  test.each(Object.entries(SAVED_AS))("reads files saved as %s", (_name, saved) => {
    expect(withEverything(saved).context().join(" ")).toBe(ALL);
  });

  test("is empty when nothing applies, and refuses an unknown agent, limit or project", () => {
    const { env, at, context } = withFiles();
    expect(agentContext({ env, projectDir: at("project") })).toBe("");
    expect(() => context({ agent: "gemini" })).toThrow("Use claude, codex or cambium");
    expect(() => context({ maxMemoryLines: -1 })).toThrow("whole number");
    expect(() => context({ projectDir: at("none") })).toThrow("is not a directory");
  });

  test("drops the sections that the agent holds, comparing them whole and seeing no heading in fenced code", () => {
    const build = "# Build\n````sh\n```\n# Style\nmake\n````";
    const { context } = withFiles({
      "project/CLAUDE.md": `Intro\n\n${build}\n\n## Style\nUse tabs.\n`,
      "project/AGENTS.md": `Intro  \n## Style\nIndent with tabs.\n${build}  \n\n\n# Other\n\`\`\`\n# Style\nmake\n\`\`\``,
    });
    const onlyAgents = "## Style\nIndent with tabs.\n# Other\n```\n# Style\nmake\n```";
    expect(context({ agent: "claude" })).toEqual([onlyAgents]);
    expect(context({ agent: "codex" })).toEqual(["## Style\nUse tabs."]);
    expect(context()).toEqual([`Intro\n\n${build}\n\n## Style\nUse tabs.`, onlyAgents]);
  });

  test.each([link("project/CLAUDE.md"), "# A\nrule\n"])("a second name or copy adds nothing: %j", (agents) => {
    const { context } = withFiles({ "project/CLAUDE.md": "# A\nrule", "project/AGENTS.md": agents });
    expect([context({ agent: "claude" }), context({ agent: "codex" }), context()]).toEqual([[], [], ["# A\nrule"]]);
  });

  test("finds Claude's memory at any path, and shares one budget among Codex's visible files in order", () => {
    const project = "my_app.v2 (é)";
    const { at, write, env, context } = withFiles({
      [`${project}/a`]: "",
      [`${"x".repeat(250)}/a`]: "",
      "codex/memories/.hidden": "hidden",
      "codex/memories/b/deep.md": "3\n4",
      "codex/memories/a.md": "1\n2",
      "codex/memories/c.md": "5",
    });
    write(memoryOf(at(project)), "a\nb\nc\nd\ne");
    expect(context({ projectDir: at(project), maxMemoryLines: 3, env: { ...env, CODEX_HOME: at("codex") } })).toEqual([
      "a\nb\nc\n[2 more lines are left out.]",
      "1\n2",
      "3\n[1 more lines are left out.]",
    ]);
    expect(context({ projectDir: at("x".repeat(250)) })).toEqual([]);
  });
});

describe("a session's rules", () => {
  const loaded = (site) => loadRules(site).map(({ text }) => text);

  test("run from the repository's root down to the directory, then the user's files and context_files", () => {
    const { site } = folder({
      "AGENTS.md": "above the repository",
      "project/AGENTS.md": "root",
      "project/a/CLAUDE.md": "a",
      "project/a/b/AGENTS.md": "b",
      "project/a/b/PLAN.md": "plan",
      "project/a/b/c/AGENTS.md": "below",
      "home/.codex/AGENTS.md": "codex",
      ...Object.fromEntries(["USER", "SOUL", "IDENTITY", "TOOLS"].map((name) => [`data/workspace/${name}.md`, name])),
    });
    const settings = { context_files: ["PLAN.md", "AGENTS.md", "absent.md"] };
    expect(loaded(site({ cwd: "project/a/b", settings })).join(" ")).toBe(
      "root a b codex USER SOUL IDENTITY TOOLS plan",
    );
    const off = {
      context_include_soul: false,
      context_include_user: false,
      context_include_global: false,
      context_include_project: false,
    };
    expect(loaded(site({ settings: off }))).toEqual(["IDENTITY", "TOOLS"]);
  });

  test("follow CLAUDE.md's imports, but not in code, and not in circles", () => {
    const { site, problems } = folder({
      "project/CLAUDE.md": "@AGENTS.md\nAsk @ann. See @docs/a.md, not `@b.md`.",
      "project/AGENTS.md": "agents",
      "project/docs/a.md": "a @../CLAUDE.md",
      "project/b.md": "b",
    });
    expect(loaded(site()).slice(1)).toEqual(["agents", "a @../CLAUDE.md"]);
    expect(problems).toEqual([]);
  });

  test("lead outside the project only once it is trusted, and to a withheld file never", () => {
    const { site, at, problems } = folder({
      "outside/1": "linked",
      "outside/2": "imported",
      "outside/3": "listed",
      "project/.env": "secret",
      "project/AGENTS.md": link("outside/1"),
      "project/CLAUDE.md": "@../outside/2 @.env @.git/config",
      "other/AGENTS.md": link("outside/1"),
    });
    const options = (trusted) => ({
      settings: { context_files: ["../outside/3", ".env"] },
      project: { root: at("project"), trusted, setsContextFiles: true },
      withholds: (path) => path.endsWith(".env"),
    });
    expect(loaded(site(options(false))).slice(1)).toEqual([]);
    expect(problems).toContainEqual(
      expect.stringMatching(/^project\/AGENTS.md was not loaded: it leads outside.*cambium trust/),
    );
    expect(loaded(site(options(true))).slice(1)).toEqual(["imported", "linked", "listed"]);
    expect(loaded(site({ ...options(true), settings: {}, cwd: "other" }))).toEqual([]);
  });

  test("report a file that is too large, binary or a folder, and load the rest", () => {
    const { site, problems } = folder({
      "project/CLAUDE.md": "x".repeat(300_000),
      "project/.claude/CLAUDE.md": "abc\0def",
      "project/CLAUDE.local.md/a": "",
      "project/AGENTS.md": "fine",
    });
    expect(loaded(site())).toEqual(["fine"]);
    expect(problems.join("\n")).toMatch(/larger than 256 KiB.*\n.*not text.*\n.*not a file/);
  });
});
