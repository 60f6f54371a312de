import { onlyLower, type SettingsOf, setting } from "@cambium/protocol";
import * as z from "zod";

const count = z.int().positive();

export const coreSettings = {
  max_turns: setting(count.optional(), {
    description:
      "Model replies in one turn. By default 120 with --prompt, 10 when embedded, and no limit in the terminal.",
    project: (wanted, current) => onlyLower(wanted, current ?? 120),
  }),
  max_cost: setting(z.number().positive().optional(), {
    description: "US dollars that one run may spend, children included. The model must have a price.",
    project: onlyLower,
  }),
  max_total_tokens: setting(count.optional(), {
    description: "Input and output tokens that one run may use, children included.",
    project: onlyLower,
  }),
  output_retries: setting(z.int().min(0).max(10).default(3), {
    description: "Further tries when the output budget cuts a reply off.",
    project: onlyLower,
  }),
  output_retry_max_tokens: setting(count.optional(), {
    description:
      "The largest output budget that those tries may use. By default max_tokens if that is set, or else 32,768.",
  }),
  context_request_buffer_retries: setting(z.int().min(0).max(10).default(3), {
    description: "How often a request that the provider refuses as too large is compacted and sent again.",
    project: onlyLower,
  }),
  tool_output_caps: setting(
    z.record(z.string(), z.object({ max_lines: count.optional(), max_chars: count.optional() })).default({}),
    {
      description: "By tool name, how much of a result the model sees. The rest stays reachable through recall.",
      project: "free",
    },
  ),
  max_tool_output_chars: setting(count.optional(), {
    description: "The most characters that the model sees of any result, unless tool_output_caps names the tool.",
    project: "free",
  }),
  approval_timeout_sec: setting(z.number().min(0).max(604_800).default(600), {
    description: "How long a question waits before it counts as a no. 0 waits for ever.",
  }),
  dry_run: setting(z.boolean().default(false), {
    description: "Shows what each call would do and runs none.",
    project: (wanted) => wanted || undefined,
  }),
};

export type CoreSettings = SettingsOf<typeof coreSettings> & {
  /** The provider's configured output budget, which is also the ceiling for retries. */
  max_tokens?: number;
};
