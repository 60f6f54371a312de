import { CambiumError, type CommandContext, type CommandResult, oneLine, specOf, table } from "@cambium/protocol";
import { suggestion } from "../nearest.ts";

export async function showTools(name: string, { session: { tools } }: CommandContext): Promise<CommandResult> {
  if (name === "") {
    const rows = tools.map((tool) => [tool.name, oneLine(tool.description.split(/(?<=\.)\s/)[0] ?? "", 100)]);
    return {
      text: table(rows) || "The model has no tools.",
      data: tools.map(({ name, groups = [], description }) => ({ name, groups, description })),
    };
  }
  const tool = tools.find((each) => each.name === name);
  if (!tool) {
    const advice =
      suggestion(
        name,
        tools.map((each) => each.name),
      ) ?? "/tools lists them.";
    throw new CambiumError("not_found", `There is no tool "${oneLine(name, 60)}". ${advice}`);
  }
  const { description, parameters } = specOf(tool);
  const groups = tool.groups ?? [];
  return {
    text: `${name}${groups.length > 0 ? ` (${groups.join(", ")})` : ""}\n${description}\n${JSON.stringify(parameters, null, 2)}`,
    data: { name, groups, description, parameters },
  };
}
