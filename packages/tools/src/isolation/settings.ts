import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

const NAMES = {
  bash: "bash",
  "shell.exec": "bash",
  fetch_url: "fetch_url",
  "web.fetch": "fetch_url",
  web_search: "web_search",
  "web.search": "web_search",
  write_file: "write_file",
  "fs.write": "write_file",
  replace_in_file: "replace_in_file",
} as const;

type Name = keyof typeof NAMES;

export function isolatedTools({ enabled, tool_names }: IsolationSettings["isolation"]): Set<string> {
  const names = new Set<string>(enabled ? tool_names.map((name) => NAMES[name]) : []);
  // Isolating one way to write and not the other would isolate nothing.
  return names.has("write_file") ? names.add("replace_in_file") : names;
}

const milliseconds = (): z.ZodInt => z.int().positive().max(86_400_000);

export const isolationSettings = {
  isolation: settingGroup({
    enabled: setting(z.boolean().default(true), {
      description: "Runs the bot's tools in tool_names in worker processes, inside the sandbox where there is one.",
    }),
    tool_names: setting(z.array(z.enum(Object.keys(NAMES) as Name[])).default(["bash"]), {
      description: "The tools to isolate: bash, fetch_url, web_search, write_file (with replace_in_file).",
    }),
    worker_timeout_ms: setting(milliseconds().default(30_000), {
      description: "A worker that runs for longer is killed.",
    }),
    max_worker_output_chars: setting(z.int().positive().max(50_000_000).default(250_000), {
      description: "What a worker says beyond this is dropped.",
    }),
    max_concurrent_workers: setting(z.int().positive().default(4), {
      description: "How many workers run at once. Further calls wait their turn.",
    }),
    open_circuit_after_failures: setting(z.int().positive().default(5), {
      description: "After this many of a tool's workers in a row crash or time out, its calls fail at once.",
    }),
    circuit_reset_ms: setting(milliseconds().default(30_000), {
      description: "How long they fail before the tool gets another try.",
    }),
  }),
};

export type IsolationSettings = SettingsOf<typeof isolationSettings>;
