import { CambiumError, type CommandContext, type CommandResult, oneLine } from "@cambium/protocol";
import { suggestion } from "../nearest.ts";
import type { CommandSurroundings, SettingRow } from "./surroundings.ts";

export async function showConfig(
  args: string,
  _context: CommandContext,
  surroundings: CommandSurroundings,
): Promise<CommandResult> {
  const all = await surroundings.settings();
  if (args === "" || args === "--all") {
    const rows = all.filter(({ source, withheld }) => args === "--all" || source !== null || withheld);
    const sources = Map.groupBy(rows, ({ source }) => source);
    const blocks = [...sources].map(([source, keys]) =>
      [source === null ? "By default:" : `From ${source}:`, ...keys.map((row) => `  ${assignment(row, 200)}`)].join(
        "\n",
      ),
    );
    const rest =
      args === "" ? [`${rows.length > 0 ? "Every other" : "Every"} key has its default: see /config --all.`] : [];
    return { text: [...blocks, ...rest].join("\n"), data: rows };
  }
  const rows = all.filter(({ key }) => key === args || key.startsWith(`${args}.`));
  if (rows.length === 0) {
    const advice =
      suggestion(
        args,
        all.map(({ key }) => key),
      ) ?? "/config --all lists them.";
    throw new CambiumError(
      "not_found",
      `There is no setting "${oneLine(args.split(/[\s=]/)[0] ?? "", 60)}" to show. ${advice}`,
    );
  }
  const explained = rows.map(
    (row) =>
      `${assignment(row, 10_000)}\n  ${row.description}\n  ${row.source === null ? "This is the default" : `From ${row.source}`}.`,
  );
  return { text: explained.join("\n"), data: rows };
}

function assignment({ key, value, withheld }: SettingRow, width: number): string {
  const shown = value === null ? "not set" : oneLine(JSON.stringify(value), width);
  return `${key}: ${shown}${withheld ? ' (the project wants more; see "cambium trust")' : ""}`;
}
