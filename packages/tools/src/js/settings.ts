import { onlyLower, type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

/** A timer cannot count much past 24 days. */
const seconds = z.number().positive().max(2_000_000);
const size = z.int().min(100);

export const jsSettings = {
  run_js_mode: setting(z.enum(["worker", "in_process"]).optional(), {
    description: "Where run_js runs. The default is worker, a child process, unless an embedder shares objects.",
  }),
  run_js_worker_options: settingGroup({
    env: setting(z.record(z.string(), z.string()).default({}), {
      description: "Variables added to the worker's environment.",
    }),
    libpath: setting(z.array(z.string()).default([]), {
      description: "Further folders of packages, searched after the project's own.",
      paths: true,
    }),
    cmdargs: setting(z.array(z.string()).default([]), { description: "Arguments for the worker's Node." }),
    command: setting(z.tuple([z.string().min(1)], z.string()).optional(), {
      description: "What starts the worker in place of Cambium's own Node: another Node 24, or a wrapper around one.",
    }),
  }),
  skill_timeout: setting(seconds.default(30), {
    description: "Seconds that run_js or a package's function may take when the call names no timeout.",
    project: "free",
  }),
  skill_timeout_max: setting(seconds.default(1800), {
    description: "The most seconds that run_js or a package's function may take.",
    project: onlyLower,
  }),
  skill_packages: setting(
    z
      .array(
        z.union([
          z.string().min(1),
          z.strictObject({ package: z.string().min(1), functions: z.array(z.string()).min(1).optional() }),
        ]),
      )
      .default([]),
    { description: "Modules whose exported functions become tools: a name, or {package, functions}." },
  ),
  workspace: settingGroup({
    enabled: setting(z.boolean().default(true), {
      description: "Describe the workspace's variables to the model, and turn large values into handles.",
      project: "free",
    }),
    budget_chars: setting(size.default(32_000), {
      description: "The most characters that a value, or a list of variables, may take in the context.",
      project: onlyLower,
    }),
    capture_results: setting(z.boolean().default(true), {
      description: "Keep a large value under a handle and show only its summary.",
      project: "free",
    }),
    max_result_size: setting(size.default(50_000), {
      description: "A value that prints longer than this many characters is large.",
      project: onlyLower,
    }),
    scan_globalenv: setting(z.boolean().default(true), {
      description: "Tell the model at the start which objects an embedder shares.",
    }),
    scan_max_bytes: setting(z.int().min(0).default(52_428_800), {
      description: "How much data is looked through to describe variables. Those beyond it are only named.",
      project: onlyLower,
    }),
    max_object_summary_chars: setting(size.default(2000), {
      description: "The longest summary of one value.",
      project: onlyLower,
    }),
  }),
};

export type JsSettings = SettingsOf<typeof jsSettings>;

/** What only an embedding program can supply. */
/** The variables that can move to another process, and the names of those that cannot. */
export interface SavedVariables {
  bytes: Uint8Array;
  kept: string[];
  omitted: string[];
}

export interface JsHost {
  /** For a host of one session, whose work another process goes on with when a limit stops it. */
  variables?: { initial?: SavedVariables; onIncomplete(saved: SavedVariables | Error | undefined): void };
  /** Variables that `run_js` shares with the caller, by reference. They imply `run_js_mode: "in_process"`. */
  objects?: Record<string, unknown>;
  /** Seconds left, asked before every run. It can only shorten a deadline, and zero refuses the run. */
  timeoutCap?: number | (() => number);
}

export interface JsOptions extends JsHost {
  settings: JsSettings;
  /** The project directory, from which `skill_packages` are found. */
  cwd: string;
}
