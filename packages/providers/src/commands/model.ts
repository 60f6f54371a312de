import {
  CambiumError,
  type Command,
  type CommandContext,
  type CommandResult,
  type ModelRef,
  modelKey,
  typedAt,
} from "@cambium/protocol";
import { formatListing } from "../models/listing-text.ts";
import { type ModelSelector, sameModel } from "../models/name.ts";
import type { ModelProvider } from "../provider.ts";

/** The list last shown, kept in the journal so that a number means the same in the next process. */
const MODEL_MENU = "model_menu";
const CATALOGUE_PATIENCE_MS = 3000;
/** What a catalogue adds to a name that also works without it. */
const VERSION = /(:latest|-\d{8})$/;

export function modelCommands(
  provider: ModelProvider,
  select: ModelSelector,
  providers: () => Promise<string[]>,
): Command[] {
  async function switchTo(
    name: string | undefined,
    owner: string | undefined,
    context: CommandContext,
  ): Promise<CommandResult> {
    const { session, signal, origin } = context;
    const model = await select({ flags: { model: name, provider: owner }, saved: session.state.settings.model });
    const local = await provider.confinement(session, signal);
    if (local && !sameModel(local, model)) {
      const why = `This conversation has read a personal path, so it stays on ${modelKey(local)}.`;
      throw new CambiumError("failed", `${why} Start another with /clear.`);
    }
    // A missing key is found now, while the session still has a model that works.
    await provider.describe(model);
    await session.append([{ type: "settings", change: { model } }]);
    const doubt =
      name !== undefined && (await isUnlisted(model, signal))
        ? ` Warning: ${model.provider} does not list that model. If the name is mistyped, ${typedAt(origin.door, "/model")} shows those it has.`
        : "";
    return { text: `Now using ${modelKey(model)}.${doubt}`, data: { provider: model.provider, model: model.model } };
  }

  /** Only worth a warning: a catalogue may leave out aliases and private models. */
  async function isUnlisted(model: ModelRef, signal: AbortSignal): Promise<boolean> {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(CATALOGUE_PATIENCE_MS)]);
    const listing = await provider.list({ ...model, model: "" }, patience).catch(() => undefined);
    const rows = listing?.models.filter((row) => row.provider === model.provider) ?? [];
    const known = rows.some((row) => [row.model, row.model.replace(VERSION, "")].includes(model.model));
    return !known && rows.some(({ source }) => source !== "configured");
  }

  async function showMenu({ session, signal, origin }: CommandContext): Promise<CommandResult> {
    const listing = await provider.list(session.state.settings.model, signal);
    const { models, problem } = listing;
    await session.append([{ type: "fact", kind: MODEL_MENU, data: models.map((row) => [row.model, row.provider]) }]);
    const missing = problem ? [`The catalogue is not available: ${problem}`] : [];
    const how = typedAt(origin.door, "Switch with /model NUMBER, or /model NAME [PROVIDER].");
    return {
      text: [formatListing(listing), ...missing, how].join("\n"),
      data: { models },
      choices: models.map((row) => ({
        label: row.source === "catalogue" ? modelKey(row) : `${modelKey(row)} (${row.source})`,
        line: `/model ${row.model} ${row.provider}`,
      })),
    };
  }

  return [
    {
      name: "model",
      usage: "[NAME [PROVIDER] | NUMBER]",
      description: "List the models, or continue the conversation with another.",
      async run(args, context) {
        if (args === "") return showMenu(context);
        const words = /^\d+$/.test(args) ? fromMenu(Number(args), context) : args.split(/\s+/);
        if (words.length > 2) throw new CambiumError("failed", "Usage: /model NAME [PROVIDER], or /model NUMBER.");
        return switchTo(words[0], words[1], context);
      },
    },
    {
      name: "provider",
      usage: "[NAME [MODEL]]",
      description: "Show the provider, or continue the conversation with another.",
      async run(args, context) {
        const [name, model, ...extra] = args.split(/\s+/);
        if (extra.length > 0) throw new CambiumError("failed", "Usage: /provider NAME [MODEL].");
        if (name) return switchTo(model, name, context);
        const current = context.session.state.settings.model;
        const names = await providers();
        return {
          text: `The provider is ${current.provider}, with ${current.model}. Switch with /provider NAME [MODEL]: ${names.join(", ")}.`,
          data: { provider: current.provider, model: current.model },
          choices: names.map((each) => ({ label: each, line: `/provider ${each}` })),
        };
      },
    },
  ];
}

function fromMenu(number: number, { session }: CommandContext): string[] {
  const menu = session.state.facts[MODEL_MENU];
  if (!Array.isArray(menu)) throw new CambiumError("failed", "No list has been shown yet. Run /model first.");
  const chosen: unknown = menu[number - 1];
  if (Array.isArray(chosen)) return chosen;
  throw new CambiumError("failed", `The last list has no model ${number}. Choose from 1 to ${menu.length}.`);
}
