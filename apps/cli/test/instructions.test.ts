import { symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { hasBubblewrap } from "@cambium/testkit";
import { expect, test } from "vitest";
import { bash, stage } from "./start.ts";

const skill = (name) => `---\nname: ${name}\ndescription: About ${name}.\n---\nSteps of ${name}.\n`;
const turn = (text) => ["--session", "k", "-p", text];
const read = (path) => ({ calls: [{ name: "read_file", arguments: { path } }] });

test("across restarts, nested instructions, a new skill and a saved memory arrive once and keep the prefix", async () => {
  const files = {
    "AGENTS.md": "Root rule.",
    "lib/AGENTS.md": "Lib rule.",
    "lib/a.txt": "a",
    ".claude/skills/one/SKILL.md": skill("one"),
  };
  const remember = { calls: [{ name: "memory", arguments: { action: "add", text: "Likes tea." } }] };
  const { run, server, scratch } = await stage(
    [read("lib/a.txt"), remember, { text: "A." }, read("lib/a.txt"), { text: "B." }, { text: "C." }],
    {
      files,
      wire: "anthropic",
    },
  );
  await run(turn("First."));
  scratch.write(".agents/skills/two/SKILL.md", skill("two"));
  await run(turn("Second."));
  const last = server.requests[4];
  expect(server.requests.map((request) => request.extendsPrevious)).toEqual(Array(5).fill(true));
  expect([last.text.match(/Lib rule/g).length, last.text.match(/About two/g).length]).toEqual([1, 1]);
  expect(last.system).toMatch(/Root rule[\s\S]*project-claude:one: About one/);
  expect(last.system).not.toMatch(/Lib rule|Steps of|Likes tea/);
  expect((await run(["context", "skills", "--session", "k"])).stdout).toMatch(
    /^Skills.*\n- project-claude:one: About one.*\n$/,
  );

  scratch.write("AGENTS.md", "New rule.");
  await run(turn("Third."));
  expect(server.requests[5].system).toMatch(/New rule[\s\S]*Likes tea[\s\S]*About two/);
});

test("an untrusted project loads what is inside it and nothing else, and trust lets it reach out", async () => {
  const config = {
    context_files: ["NOTES.md", "../outside.md", ".env"],
    instruction_roots: { in: "mine", out: "../theirs" },
  };
  const { run, scratch } = await stage([], {
    files: {
      ".cambium/config.json": JSON.stringify(config),
      "NOTES.md": "Inside.",
      ".env": "TOKEN=abc",
      "mine/a/SKILL.md": skill("a"),
    },
  });
  scratch.write("../outside.md", "Outside.");
  scratch.write("../theirs/b/SKILL.md", skill("b"));
  symlinkSync(".env", scratch.path("AGENTS.md"));
  const before = await run(["context", "prompt"]);
  expect(before.stdout).toMatch(/Inside\.[\s\S]*in:a/);
  expect(before.stdout).not.toMatch(/Outside\.|out:b|TOKEN/);
  expect(before.stderr).toContain("outside.md was not loaded: it leads outside the project");
  await run(["trust", "--yes"]);
  const { stdout } = await run(["context", "prompt"]);
  expect(stdout).toMatch(/Outside\.[\s\S]*out:b/);
  expect(stdout).not.toContain("TOKEN");
});

test("cambium context gives an agent what it lacks, and takes overrides", async () => {
  const { run, scratch } = await stage([], {
    files: { "CLAUDE.md": "# Both\nx\n# Claude\ny", "AGENTS.md": "# Both\nx\n# Codex\nz" },
  });
  scratch.write(`${scratch.cambiumHome}/workspace/SOUL.md`, "Soul.");
  const [claude, codex, unknown] = await Promise.all([
    run(["context", "--agent", "claude", "--no-include-soul"]),
    run(["context", "--agent", "codex"]),
    run(["context", "--agent", "other"]),
  ]);
  expect(claude.stdout).toBe(`<instructions from="${scratch.path("AGENTS.md")}">\n# Codex\nz\n</instructions>\n`);
  expect(codex.stdout).toMatch(/">\n# Claude\ny\n[\s\S]*Soul\./);
  expect(unknown.code).toBe(2);
});

test("cambium skill installs from a git URL without links that leave it, tests, lists and removes", async () => {
  const files = {
    "skills/pdf/SKILL.md": `${skill("pdf")}See [the guide](guide.md).`,
    "skills/pdf/test.sh": 'test -z "$OPENAI_API_KEY$LLM_API_KEY"',
  };
  const { run, scratch } = await stage([], { files });
  symlinkSync("../../package.json", scratch.path("skills/pdf/guide.md"));
  scratch.git("add", "--all");
  scratch.git("commit", "--message=Link");
  const url = `${pathToFileURL(scratch.project)}#skills/pdf`;
  expect((await run(["skill", "install", url])).stdout).toContain("Installed cambium-data:pdf in");
  const [again, tested, listed] = await Promise.all([
    run(["skill", "install", "skills/pdf"]),
    run(["skill", "test", "pdf"]),
    run(["skill"]),
  ]);
  expect(again.stderr).toContain("Add --force");
  expect([tested.code, tested.stdout]).toEqual([
    1,
    "ok   pdf loads: About pdf.\nFAIL It links to guide.md, which is missing.\nok   test.sh\n",
  ]);
  expect(listed.stdout).toBe("cambium-data:pdf: About pdf.\n");
  await run(["skill", "remove", "pdf"]);
  expect(scratch.exists(`${scratch.cambiumHome}/skills/pdf`)).toBe(false);
});

const confined = hasBubblewrap();

test.skipIf(!confined)("the sandbox runs the scripts of the user's skills, and shows nothing beside them", async () => {
  const { run, server, scratch } = await stage([], { config: { denied_paths: ["~/cambium/skills/denied"] } });
  const [own, claude] = [`${scratch.cambiumHome}/skills/a`, `${scratch.home}/.claude/skills/b`];
  for (const folder of [own, claude]) scratch.write(`${folder}/run.sh`, "echo ran");
  for (const file of [`${own}/.env`, `${own}/../denied/a`, `${claude}/../../notes`]) scratch.write(file, "hidden-text");
  scratch.write(
    "try.sh",
    `sh ${own}/run.sh; sh ${claude}/run.sh; ls ${own}/../..; touch ${own}/new; cat ${own}/.env ${own}/../denied/a ${claude}/../../notes`,
  );
  server.enqueue({ calls: [bash("sh try.sh")] }, "Done.");
  await run(["-p", "Go."]);
  expect(server.requests[1].lastText).toContain("ran\nran\nskills\n");
  expect(server.requests[1].lastText).not.toContain("hidden-text");
  expect(scratch.exists(`${own}/new`)).toBe(false);
});
