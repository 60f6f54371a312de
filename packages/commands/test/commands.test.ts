import type { Command, CommandContext, CommandResult } from "@cambium/protocol";
import { describe, expect, it } from "vitest";
import { createCommands, isCommandLine } from "../src/index.ts";

function command(name: string, rest: Partial<Command> = {}): Command {
  return { name, description: `Does ${name}.`, run: async () => ({ text: name }), ...rest };
}

const { resolve, list } = createCommands([
  command("rewind", { usage: "[N]", description: "Go back.\nN is a turn." }),
  command("clear", { aliases: ["new", "reset"] }),
]);

function run(line: string): Promise<CommandResult> {
  const { command, args } = resolve(line);
  return command.run(args, { origin: { door: "terminal" } } as CommandContext);
}

describe("telling commands from messages", () => {
  it.each(["/undo", "  /rewind 2", "/?", "/git:review\nthe last commit", "/résumé"])("%j is a command", (text) => {
    expect(isCommandLine(text)).toBe(true);
  });

  it.each([
    "/usr/bin/x is broken",
    "/README.md is stale",
    "/tmp/",
    "// a comment",
    "/* c */",
    "/",
    "/ undo",
    "a /undo",
  ])("%j is a message", (text) => expect(isCommandLine(text)).toBe(false));
});

describe("resolving", () => {
  it("finds a command by alias in any case, and keeps the arguments as typed", () => {
    expect(resolve("/NEW  One\n two ")).toMatchObject({ command: { name: "clear" }, args: "One\n two" });
  });

  it.each([
    ["/rewnid", "Did you mean /rewind?"],
    ["/rew", "Did you mean /rewind?"],
    ["/constructor", "/help lists the commands."],
    ["hello", "A command is a slash and a name"],
  ])("refuses %j and says what to do", (line, advice) => {
    expect(() => resolve(line)).toThrow(advice);
  });

  it("rejects a name that is taken twice or cannot be typed", () => {
    expect(() => createCommands([command("a"), command("b", { aliases: ["A"] })])).toThrow("by /a and /b");
    expect(() => createCommands([command("help")])).toThrow("claimed twice");
    expect(() => createCommands([command("two words")])).toThrow("cannot name a command");
  });
});

describe("/help", () => {
  it("lists every command with the first line of its description", async () => {
    expect(list.map(({ name }) => name)).toEqual(["clear", "help", "rewind"]);
    expect((await run("/help")).text.split("\n")).toEqual([
      "/clear        Does clear.",
      "/help [name]  List the commands, or explain one.",
      "/rewind [N]   Go back.",
    ]);
  });

  it("explains one command in full, with its aliases", async () => {
    expect((await run("/help /new")).text).toBe("/clear\nDoes clear.\nAlso: /new, /reset");
    expect((await run("/? rewind")).text).toBe("/rewind [N]\nGo back.\nN is a turn.");
    await expect(run("/help claer")).rejects.toThrow("Did you mean /clear?");
  });
});
