import { CambiumError, type CommandContext, type CommandResult } from "@cambium/protocol";
import type { CommandSurroundings } from "./surroundings.ts";

export async function switchDryRun(
  args: string,
  { session }: CommandContext,
  surroundings: CommandSurroundings,
): Promise<CommandResult> {
  const word = args.toLowerCase();
  if (!["", "on", "off"].includes(word)) throw new CambiumError("config", "Usage: /dryrun [on | off]");
  const before = session.state.settings.dryRun ?? surroundings.dryRun;
  const dryRun = word === "" ? !before : word === "on";
  const text = dryRun ? "Dry run is on: calls are shown and none is run." : "Dry run is off: calls run again.";
  await session.append([{ type: "settings", change: { dryRun } }], { sync: true });
  if (dryRun !== before && session.state.messages.length > 0) await session.note(text);
  return { text, data: { dry_run: dryRun } };
}
