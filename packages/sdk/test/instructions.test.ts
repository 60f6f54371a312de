import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { decodeTextFile, exchange, randomId } from "@cambium/protocol";
import { createScratch, startModelServer } from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { createSession } from "../src/index.ts";
import { snapshotOf } from "../src/program.ts";

const skill = (name, more = "") => `---\nname: ${name}\ndescription: About ${name}.\n${more}---\nSteps of ${name}.\n`;
const call = (name, args) => ({ calls: [{ name, arguments: args }] });
const GUEST = { door: "webhook", sender: "guest", role: "normal" };

async function stage(files = {}) {
  const server = await startModelServer();
  const scratch = createScratch({ files, git: false });
  const sessions = [];
  onTestFinished(async () => {
    await Promise.all(sessions.map((session) => session.close()));
    await Promise.all([server.close(), scratch.remove()]);
  });
  async function open(options = {}) {
    const session = await createSession({
      cwd: scratch.project,
      env: scratch.env({ server, wire: "chat" }),
      home: true,
      ...options,
    });
    sessions.push(session);
    const submit = (body, origin) => exchange(session.port, session.port.cursor, { ...body, key: randomId(), origin });
    /** Runs a turn in which the model takes these steps, and resolves to its last request. */
    async function turn(steps = [], origin = { door: "sdk", sender: "me", role: "admin" }) {
      server.enqueue(...steps, "Done.");
      const end = await submit({ type: "message", content: [{ type: "text", text: "Go." }] }, origin);
      expect(end.status).toBe("done");
      return server.requests.at(-1);
    }
    const command = async (line, origin = { door: "sdk", sender: "me", role: "admin" }) =>
      submit({ type: "command", line }, origin);
    return { session, context: session.port.context, turn, command };
  }
  return { server, scratch, open };
}

describe("instructions", () => {
  test("a session without a home reads the project's files and none of the user's", async () => {
    const { open } = await stage({
      "AGENTS.md": "Project rule.",
      "../home/.claude/CLAUDE.md": "Home rule.",
      "../home/.claude/skills/a/SKILL.md": skill("a"),
      ".cambium/skills/b/SKILL.md": skill("b"),
    });
    const { system, tools } = await (await open({ home: undefined })).turn();
    expect(system).toContain("Project rule.");
    expect(system).not.toMatch(/Home rule|About/);
    expect(tools.filter(({ name }) => /skill|memory/.test(name))).toEqual([]);
  });

  test("a template is filled once, with the session's start and no history, and the snapshot is its rules", async () => {
    const { open } = await stage({ "AGENTS.md": "Keep {{skills}} and $& as text." });
    const prompt_template =
      "{{agent}}@{{ current_time_unix }}|{{agent_instructions}}|{{history_messages}}|{{nope}}|{{tool_injection}}|{{rules}}";
    const { turn, context } = await open({ system: "Persona.", toolFilter: ["bash"], config: { prompt_template } });
    await turn();
    const { system, extendsPrevious } = await turn();
    const { rules } = snapshotOf(context.state);
    expect(rules).toContain("Keep {{skills}} and $& as text.");
    expect(system).toBe(
      `cambium@${Math.floor(context.info.createdAt / 1000)}|Persona.||{{nope}}|Tools: bash, recall|${rules}`,
    );
    expect(extendsPrevious).toBe(true);
  });

  test("an edited persona or template reaches the next turn, and one that is gone stays as it was", async () => {
    const config = JSON.stringify({ system_prompt: "persona.md", prompt_template: "template.md" });
    const { open, scratch } = await stage({
      ".cambium/config.json": config,
      "persona.md": "Old",
      "template.md": "{{agent_instructions}}.",
    });
    const { turn } = await open();
    expect((await turn()).system).toBe("Old.");
    scratch.write("persona.md", "New");
    scratch.write("template.md", "{{agent_instructions}}!");
    expect((await turn()).system).toBe("New!");
    rmSync(scratch.path("persona.md"));
    expect((await turn()).system).toBe("New!");
  });

  test("/reload takes a change at once and lists each file with its size", async () => {
    const { open, scratch } = await stage({ "AGENTS.md": "Old." });
    const { turn, command, context } = await open();
    await turn();
    scratch.write("AGENTS.md", "The new rule.");
    expect((await command("/reload")).text).toBe(`Loaded:\n  ${scratch.path("AGENTS.md")}  4 tokens`);
    expect(context.state.facts.instruction_files).toMatchObject([{ path: scratch.path("AGENTS.md"), tokens: 4 }]);
    const { system } = context.state;
    expect(system).toContain("The new rule.");
    expect((await turn()).system).toBe(system);
  });

  test("a nested file comes with a command too, again when it changes, and again after an edit removed it", async () => {
    const { open, scratch } = await stage({ "lib/AGENTS.md": "Lib one.", "node_modules/x/AGENTS.md": "Theirs." });
    const { turn, context } = await open({ config: { approval_mode: "allow" } });
    const first = await turn([call("bash", { command: "ls node_modules/x; cd lib && ls" })]);
    expect(first.lastText).toContain("Lib one.");
    expect(first.text).not.toContain("Theirs.");
    scratch.write("lib/AGENTS.md", "Lib two.");
    expect(await turn()).toMatchObject({
      extendsPrevious: true,
      lastText: expect.stringMatching(/have changed[\s\S]*Lib two/),
    });
    const notes = context.state.messages.filter(({ pinned }) => pinned).map(({ label }) => label);
    await context.append([{ type: "edit", reason: "user", changes: [{ targets: notes }] }]);
    expect((await turn([call("list_files", { path: "lib" })])).lastText).toContain("Lib two.");
  });

  test("a child has them unless it has a prompt of its own", async () => {
    const { open, server } = await stage({ "AGENTS.md": "Root rule.", "lib/AGENTS.md": "Lib rule." });
    const { context } = await open();
    for (const system of [undefined, "Own."]) {
      server.enqueue(call("list_files", { path: "lib" }), "Done.");
      await (await context.spawn({ kind: "subagent", system })).run("Go.");
      expect(server.requests.at(-1).raw.match(/(Root|Lib) rule/g) ?? []).toHaveLength(system ? 0 : 2);
    }
  });
});

describe("skills", () => {
  test("skill_instructions gives the whole body and the resources inside the skill's folder", async () => {
    const body = Array.from({ length: 400 }, (_, n) => `Step ${n}.`).join("\n");
    const { open, scratch } = await stage({
      ".agents/skills/pdf/SKILL.md": skill("pdf") + body,
      ".agents/skills/pdf/refs/forms.md": Buffer.from("\ufeffForms.\r\n", "utf16le"),
      ".agents/skills/pdf/.env": "A=secret",
      "../outside": "secret",
    });
    symlinkSync(scratch.path("../outside"), scratch.path(".agents/skills/pdf/out"));
    const resources = [undefined, "refs/forms.md", "../../../../outside", "out", ".env"];
    const calls = resources.map((resource) => ({
      name: "skill_instructions",
      arguments: { id: "project-agents:pdf", resource },
    }));
    const { turn, context } = await open();
    const { results, raw } = await turn([{ calls }, call("skill_instructions", { id: "about PDF" })]);
    expect(results.map(({ text }) => text)).toEqual(
      [
        `${body}\n</skill>\nResources: out, refs/forms.md`,
        "Forms.",
        "inside the skill's folder",
        "a link that leaves",
        "a credential",
        "match:\nproject-agents:pdf",
      ].map((part) => expect.stringContaining(part)),
    );
    expect(raw).not.toContain("secret");
    expect(context.state.messages[1].results.r1.pinned).toBeTruthy();
  });

  test("switches belong to one chat, travel as notes and outlast the conversation", async () => {
    const { open } = await stage({
      ".agents/skills/a/SKILL.md": skill("a"),
      ".agents/skills/b/SKILL.md": skill("b"),
      ".agents/skills/c/SKILL.md": skill("c", "always: true\n"),
      ".agents/skills/d/SKILL.md": skill("d", "requires:\n  - env: [NOT_SET]\n"),
    });
    const one = await open({ key: "room:1" });
    expect((await one.turn()).system.match(/(About|Steps of) \w/g)).toEqual(["About a", "About b", "Steps of c"]);
    await one.command("/skill disable a", GUEST);
    expect(await one.command("/skill disable c")).toMatchObject({
      ok: false,
      text: expect.stringContaining("always on"),
    });
    expect((await one.command("/skill enable d")).text).toContain("needs the variable NOT_SET");
    const later = await one.turn([
      call("skills", { action: "enable", id: "b" }),
      call("skill_instructions", { id: "project-agents:a" }),
    ]);
    expect(later.extendsPrevious).toBe(true);
    expect(later.text).toMatch(/no longer apply: project-agents:a[\s\S]*Steps of b[\s\S]*is disabled in this chat/);

    expect((await (await open({ key: "room:2" })).turn()).system).toMatch(/About a[\s\S]*About b/);
    await one.session.command("/clear");
    expect((await one.turn()).system.match(/(About|Steps of) \w/g)).toEqual(["Steps of b", "Steps of c"]);
  });

  test("only an operator installs one, and a running session then has it", async () => {
    const { open, scratch } = await stage({ "my skill/SKILL.md": skill("new") });
    const { turn, command } = await open();
    await turn();
    expect((await command("/skill install my skill", GUEST)).ok).toBe(false);
    expect((await command('/skill install "my skill"')).text).toContain("Installed cambium-data:new");
    expect((await turn([call("skill_instructions", { id: "new" })])).lastText).toContain("Steps of new.");
    expect((await command("/skill remove ..")).ok).toBe(false);
    await command("/skill remove new");
    expect(readdirSync(join(scratch.cambiumHome, "skills"))).toEqual([]);
  });
});

describe("memory", () => {
  test("/remember keeps the prefix, /recall finds words and whole tags, and a person's edit refreshes the prompt", async () => {
    const { open, scratch } = await stage();
    const { turn, command } = await open();
    await turn();
    const { path } = (await command("/remember Deploys go\nthrough CI #ops #ci")).data;
    await command("/remember --global Prefers tabs #opsec");
    expect(await turn()).toMatchObject({ extendsPrevious: true, text: expect.stringContaining("Prefers tabs") });
    expect((await command("/recall #OPS")).data).toEqual([
      { scope: "project", path, text: "- Deploys go through CI #ops #ci" },
    ]);
    expect((await command("/recall tabs prefers")).data).toMatchObject([{ scope: "global" }]);
    expect((await command("/recall --tags")).text).toBe("#ci (1)\n#ops (1)\n#opsec (1)");

    scratch.write(path, Buffer.from("\ufeff# Notes\r\n- Edité", "utf16le"));
    await command("/remember More");
    expect(decodeTextFile(readFileSync(path))).toBe("# Notes\n- Edité\n- More\n");
    expect((await turn()).system).toMatch(/Prefers tabs[\s\S]*Edité\n- More/);
  });

  test("the tool adds, replaces and removes lines, and global memory needs approval", async () => {
    const { open } = await stage();
    const { turn, command } = await open();
    const steps = [
      ...["Port 80", "Port 8080", "Old fact"].map((text) => ({ action: "add", text })),
      { action: "replace", old: "Port", text: "Ambiguous" },
      { action: "replace", old: "Port 80", text: "Port 443" },
      { action: "replace", old: "Old" },
      { action: "add", text: "Everywhere", scope: "global" },
    ];
    const { results } = await turn(steps.map((step) => call("memory", step)));
    expect([results[3].text, results[6].text]).toEqual([
      expect.stringContaining("2 lines"),
      expect.stringContaining("needs approval"),
    ]);
    expect((await command("/recall")).data.map(({ text }) => text)).toEqual(["- Port 443", "- Port 8080"]);
    expect((await turn()).extendsPrevious).toBe(true);
  });

  test("memories saved together keep the prefix, and reach the prompt once their calls have left the context", async () => {
    const { open } = await stage();
    const { turn, context } = await open();
    await turn([{ calls: ["One", "Two"].map((text) => ({ name: "memory", arguments: { action: "add", text } })) }]);
    expect((await turn()).extendsPrevious).toBe(true);
    await context.append([{ type: "edit", reason: "user", changes: [{ targets: ["r1"] }] }]);
    expect((await turn()).system).toContain("- One\n- Two");
  });

  test.each([
    ["- Chose SQLite", 1],
    [{ fault: { type: "status", status: 400 } }, 0],
  ])(
    "compaction follows a flush answered with %j, and keeps skills and the newest nested file",
    async (answer, saved) => {
      const { open, server, scratch } = await stage({
        "lib/AGENTS.md": "Lib one.",
        ".agents/skills/a/SKILL.md": skill("a"),
      });
      const { turn, command } = await open();
      await turn([call("skill_instructions", { id: "a" }), call("list_files", { path: "lib" })]);
      scratch.write("lib/AGENTS.md", "Lib two.");
      await turn([{ text: "Long. ".repeat(2000), ...call("list_files", {}) }]);
      server.enqueue(answer, "THE SUMMARY");
      expect((await command("/compact")).text).toMatch(/^Compacted/);
      expect((await command("/recall sqlite")).data).toHaveLength(saved);
      expect((await turn()).text.match(/Steps of a|Lib \w+|THE SUMMARY/g).sort()).toEqual([
        "Lib two",
        "Steps of a",
        "THE SUMMARY",
      ]);
    },
  );

  test("a guest writes only their chat's memory, which no other chat reads", async () => {
    const { open } = await stage();
    const [one, two] = [await open({ key: "web:../A" }), await open({ key: "web:../a" })];
    const add = (scope) => call("memory", { action: "add", text: `Mine ${scope}`, scope });
    const { results } = await one.turn([add("global"), add("project"), add()], GUEST);
    expect(results.map(({ text }) => /Only an operator|Saved in chat/.exec(text)?.[0])).toEqual([
      "Only an operator",
      "Only an operator",
      "Saved in chat",
    ]);
    expect((await one.command("/remember --global Mine", GUEST)).ok).toBe(false);
    expect((await two.turn([call("memory", { action: "search", text: "" })], GUEST)).raw).not.toContain("Mine");
    await one.session.command("/clear");
    expect((await one.turn([], GUEST)).system).toContain("- Mine undefined");
  });

  test("/flush writes the daily log once, and the log is in the prompt only when asked for", async () => {
    const { open, server } = await stage();
    const { turn, command } = await open();
    await turn();
    server.enqueue("Here:\n- Chose SQLite\n* Tests are slow");
    expect((await command("/flush")).text).toMatch(/^Saved 2 notes to .*\d{4}-\d\d-\d\d\.md/);
    expect(server.requests.at(-1)).toMatchObject({
      tools: [],
      text: expect.stringContaining("User: Go.\nAssistant: Done."),
    });
    expect((await command("/flush")).text).toContain("Nothing has been said");
    expect((await command("/recall sqlite")).text).toContain("project log");
    expect((await (await open()).turn()).system).not.toContain("SQLite");
    expect((await (await open({ config: { context_include_memory_logs: true } })).turn()).system).toContain(
      "- Chose SQLite",
    );
  });
});

test.each([
  [{}, ["Fact 1", "Fact 2", "Fact 3"]],
  [{ max_memory_lines: 2 }, ["Fact 1", "Fact 2"]],
  [{ context_include_memory: false }, []],
])("with %j the prompt has %j of another agent's memory", async (config, facts) => {
  const { open, scratch } = await stage();
  const project = scratch.project.replace(/[^a-zA-Z0-9]/g, "-");
  scratch.write(`../home/.claude/projects/${project}/memory/MEMORY.md`, "Fact 1\nFact 2\nFact 3\n");
  const { turn } = await open({ config });
  expect((await turn()).system.match(/Fact \d/g) ?? []).toEqual(facts);
});
