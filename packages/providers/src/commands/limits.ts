import { CambiumError, type Command, modelKey, type SessionContext } from "@cambium/protocol";
import type { ModelProvider } from "../provider.ts";
import type { ProviderSettings } from "../settings.ts";

const COMMON_EFFORTS = ["low", "medium", "high", "xhigh", "max", "default"];

export function effortCommand({ reasoning_effort }: ProviderSettings): Command {
  return {
    name: "effort",
    usage: "[LEVEL | default]",
    description: "Show or change how hard the model thinks in this conversation.",
    async run(args, { session }) {
      const level = args.toLowerCase();
      // Which levels exist is for the provider to say: they differ by model, and new ones appear.
      if (!/^([a-z][\w-]{0,31})?$/.test(level)) {
        throw new CambiumError("failed", `A level is one word, such as ${COMMON_EFFORTS.join(", ")}.`);
      }
      if (level) await session.append([{ type: "settings", change: { effort: level === "default" ? null : level } }]);
      const chosen = session.state.settings.effort;
      const effort = chosen ?? reasoning_effort ?? null;
      const origin = chosen ? "set for this conversation" : "from reasoning_effort";
      return {
        text: `Reasoning effort: ${effort ? `${effort} (${origin})` : "the provider's default"}.`,
        data: { effort },
        ...(!level && { choices: COMMON_EFFORTS.map((label) => ({ label, line: `/effort ${label}` })) }),
      };
    },
  };
}

export function maxTokensCommand(provider: ModelProvider, settings: ProviderSettings): Command {
  return {
    name: "max-tokens",
    usage: "[N | default]",
    description: "Show or change the output budget of one reply in this conversation.",
    async run(args, { session }) {
      if (args !== "") {
        const maxTokens = parseBudget(args);
        if (maxTokens !== null && !(await provider.outputBudget(session.state.settings.model, maxTokens))) {
          throw new CambiumError("failed", `${modelKey(session.state.settings.model)} takes no output budget.`);
        }
        await session.append([{ type: "settings", change: { maxTokens } }]);
      }
      const [asked, origin] = askedBudget(session, settings);
      const budget = await provider.outputBudget(session.state.settings.model, asked);
      const why = asked && budget && budget < asked ? `the most that the model allows; ${asked} is ${origin}` : origin;
      return {
        text: `Output budget: ${budget ? `${budget} tokens (${why})` : "the provider's default"}.`,
        data: { max_tokens: budget ?? null },
      };
    },
  };
}

function parseBudget(args: string): number | null {
  if (args.toLowerCase() === "default") return null;
  const budget = /^\d+([,_]\d{3})*$/.test(args) ? Number(args.replace(/[,_]/g, "")) : 0;
  if (budget > 0 && Number.isSafeInteger(budget)) return budget;
  throw new CambiumError("failed", 'The budget is a whole number of tokens, as in /max-tokens 32768, or "default".');
}

function askedBudget({ state }: SessionContext, { max_tokens }: ProviderSettings): [number | undefined, string] {
  const learned = state.learnedMaxTokens[modelKey(state.settings.model)];
  if (learned) return [learned, "learned from a reply that was cut off"];
  if (state.settings.maxTokens) return [state.settings.maxTokens, "set for this conversation"];
  return [max_tokens, max_tokens ? "from max_tokens" : "the default for this model"];
}
