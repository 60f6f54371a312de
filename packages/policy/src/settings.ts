import { globFault, type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";
import { APPROVAL_MODES, isNoLooser } from "./mode.ts";
import { entriesOf, isRule, mergePermissions, type Permissions, parseRule, VERDICTS } from "./rules.ts";

export const DEFAULT_DENIED_PATHS = ["~/.ssh", "~/.gnupg", "~/.aws", "~/.config/gcloud", "~/.kube", "~/.docker"];

const strings = z.array(z.string().min(1));

const MAX_PATHS = 1000;
/** Their patterns are commands, which are matched without backtracking. */
const COMMAND_RULES = ["bash", "unsandboxed"];

function checkGlob(glob: string, context: z.RefinementCtx): void {
  const fault = globFault(glob);
  if (fault) context.addIssue({ code: "custom", message: `"${glob.slice(0, 40)}…" ${fault}` });
}

const paths = z.array(z.string().min(1).superRefine(checkGlob)).max(MAX_PATHS);

const permissions = z
  .record(z.string(), z.union([z.enum(VERDICTS), strings], { error: 'expected "allow", "ask" or "deny"' }))
  .superRefine((value, context) => {
    for (const [rule, verdict] of entriesOf(value)) {
      if (!VERDICTS.includes(verdict)) {
        context.addIssue({ code: "custom", path: [verdict], message: 'expected "allow", "ask" or "deny"' });
      } else if (!isRule(rule)) {
        const message = `"${rule}" is not a rule: expected a tool's name, or a pattern such as "bash(npm test*)"`;
        context.addIssue({ code: "custom", message });
      } else {
        const { tool, pattern } = parseRule(rule, verdict, "permissions");
        if (pattern && !COMMAND_RULES.includes(tool)) checkGlob(pattern, context);
      }
    }
  });

function withoutAllows(wanted: Permissions): Permissions | undefined {
  const entries = entriesOf(wanted);
  const restricting = entries.filter(([, verdict]) => verdict !== "allow");
  if (restricting.length === entries.length) return wanted;
  return restricting.length > 0 ? Object.fromEntries(restricting) : undefined;
}

function narrowed(wanted: string[], current: string[] | null | undefined): string[] | undefined {
  if (!wanted || !current) return wanted ?? undefined;
  // Only the same entries count as narrower: a path that looks nested may be a link that leads out.
  const kept = wanted.filter((path) => current.includes(path));
  return kept.length > 0 ? kept : undefined;
}

export const policySettings = {
  approval_mode: setting(z.enum(APPROVAL_MODES).optional(), {
    description: "What happens to a write or a command. By default ask, or sandbox when nobody can be asked.",
    project: (wanted, current) => (isNoLooser(wanted, current ?? "ask") ? wanted : undefined),
  }),
  permissions: setting(permissions.default({}), {
    description: 'Answers for tools and patterns, such as {"bash(npm test*)": "allow", "fetch_url": "deny"}.',
    project: withoutAllows,
    merge: mergePermissions,
  }),
  dangerous_tools: setting(strings.default([]), {
    description: "Tools whose every call is flagged for a person, even one that only reads.",
    project: "free",
    merge: "add",
  }),
  denied_paths: setting(paths.default(DEFAULT_DENIED_PATHS), {
    description: "Paths and globs that no tool may read or write. Relative ones start at the project.",
    project: "free",
    merge: "add",
  }),
  allowed_paths: setting(paths.nullable().default(null), {
    description: "If set, the only paths that tools may read or write. Relative ones start at the project.",
    project: narrowed,
  }),
  personal_paths: setting(paths.default([]), {
    description: "Paths that may be read but never written or run. Reading one moves a session to the local model.",
    project: "free",
    merge: "add",
  }),
  sandbox: settingGroup({
    network: setting(z.boolean().default(false), {
      description: "Gives sandboxed commands the network.",
      project: (wanted) => (wanted ? undefined : false),
    }),
    writable: setting(strings.default([]), {
      description: "Directories outside the project that sandboxed commands may write.",
      merge: "add",
      paths: true,
    }),
    readable: setting(strings.default([]), {
      description: "Paths outside the project that sandboxed commands may read.",
      merge: "add",
      paths: true,
    }),
    variables: setting(strings.default([]), {
      description: "Environment variables that sandboxed commands keep, besides the usual harmless ones.",
      merge: "add",
    }),
  }),
  supervisor: settingGroup({
    provider: setting(z.string().min(1).optional(), {
      description: "The monitor's provider; by default the working agent's.",
      project: "never",
    }),
    model: setting(z.string().min(1).optional(), {
      description: "The monitor's model; by default the working agent's. A small one rules in seconds.",
      project: "never",
    }),
    thinking: setting(z.enum(["enabled", "adaptive", "disabled"]).optional(), {
      description: "Anthropic's thinking.type for the monitor.",
      project: "never",
    }),
    reasoning_effort: setting(z.string().min(1).optional(), {
      description: "The monitor's reasoning effort.",
      project: "never",
    }),
    timeout_sec: setting(z.number().positive().max(86_400).default(120), {
      description: "A monitor that has not ruled by then is stopped, and the call goes to a person.",
      project: "never",
    }),
    max_turns: setting(z.int().positive().default(6), {
      description: "Model turns that the monitor may take on one call.",
      project: "never",
    }),
    write_roots: setting(strings.default([]), {
      description: "Directories outside the project that may be written like the project itself.",
      project: "never",
      paths: true,
    }),
  }),
};

export type PolicySettings = SettingsOf<typeof policySettings>;
