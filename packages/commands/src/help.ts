import type { Command, CommandResult, JsonObject } from "@cambium/protocol";

/** One long usage must not push every description off a narrow screen. */
const WIDEST_COLUMN = 30;

export function helpForAll(commands: readonly Command[]): CommandResult {
  const width = Math.max(
    0,
    ...commands.map((each) => synopsis(each).length).filter((length) => length <= WIDEST_COLUMN),
  );
  const lines = commands.map((command) => {
    const name = synopsis(command);
    const lead = name.length > width ? `${name}\n${" ".repeat(width)}` : name.padEnd(width);
    return `${lead}  ${command.description.split("\n")[0]}`;
  });
  return { text: lines.join("\n"), data: commands.map(describe) };
}

export function helpFor(command: Command): CommandResult {
  const aliases = command.aliases?.map((alias) => `/${alias}`).join(", ");
  const lines = [synopsis(command), command.description, ...(aliases ? [`Also: ${aliases}`] : [])];
  return { text: lines.join("\n"), data: describe(command) };
}

function synopsis({ name, usage }: Command): string {
  return usage ? `/${name} ${usage}` : `/${name}`;
}

function describe({ name, aliases = [], usage = "", description }: Command): JsonObject {
  return { name, aliases, usage, description };
}
