import { CambiumError, type CommandResult, modelKey, type SessionContext } from "@cambium/protocol";
import { type Choice, EXPLORER, type ExplorerOptions } from "./feature.ts";

export async function chooseExplorer(
  args: string,
  session: SessionContext,
  current: Choice | undefined,
  select: ExplorerOptions["select"],
): Promise<CommandResult> {
  const [model = "", provider, ...extra] = args.split(/\s+/);
  if (extra.length > 0) throw new CambiumError("failed", "Usage: /explorer [MODEL [PROVIDER] | off]");
  const main = session.state.settings.model;
  if (/^(status)?$/i.test(args)) {
    const names = new Set([current?.model ?? main.model, main.model]);
    const lines = [...names].map((name) =>
      [name, name === current?.model && current.provider].filter(Boolean).join(" "),
    );
    return {
      text: `${current ? `The explorer is ${current.model}.` : "There is no explorer."} Choose one with /explorer MODEL [PROVIDER].`,
      data: { model: current?.model ?? null, provider: current?.provider ?? null },
      choices: [...lines, "off"].map((label) => ({ label, line: `/explorer ${label}` })),
    };
  }
  const chosen = /^(off|none)$/i.test(args) ? undefined : await select({ model, provider }, main);
  // A missing key is found now, and not in the middle of a turn.
  if (chosen) await session.describeModel(chosen);
  const data = { model: chosen?.model ?? null, provider: chosen?.provider ?? null };
  await session.append([{ type: "fact", kind: EXPLORER, data }]);
  return {
    text: chosen ? `The explorer is now ${modelKey(chosen)}.` : "The explorer is off.",
    data: { ...data, save: { "explorer.model": data.model, "explorer.provider": data.provider } },
  };
}
