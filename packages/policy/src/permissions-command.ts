import { statSync } from "node:fs";
import { CambiumError, type CommandContext, type CommandResult, isWithin } from "@cambium/protocol";
import type { Authority, Venue } from "./authority.ts";
import { explain } from "./explain.ts";
import { APPROVAL_MODES, MODE_DESCRIPTIONS, nextMode } from "./mode.ts";
import { covering, locate, type Places } from "./places.ts";
import { DIRECTORY, NETWORK, UNSANDBOXED } from "./rule-match.ts";
import { isRule, matchesWildcard, parseRule } from "./rules.ts";

const USAGE =
  "Usage: /permissions [mode NAME | allow RULE | grant network|directory DIR|command PATTERN | revoke RULE|all | explain CALL]";

export async function runPermissions(
  authority: Authority,
  args: string,
  context: CommandContext,
): Promise<CommandResult> {
  const { session, cwd, origin } = context;
  const venue: Venue = { cwd, session, door: origin.door };
  const places = authority.places(cwd);
  const [action, rest] = split(args);
  if (action === "" || (action === "mode" && rest === "")) return overview(authority, venue);
  if (action === "explain") {
    const { text, ...data } = await explain(authority, rest, venue);
    return { text, data };
  }

  if (action === "mode" || (rest === "" && (action === "next" || APPROVAL_MODES.some((mode) => mode === action)))) {
    const name = rest.toLowerCase() || action;
    const mode = name === "next" ? nextMode(authority.mode(venue)) : APPROVAL_MODES.find((one) => one === name);
    if (!mode)
      throw new CambiumError("failed", `There is no mode "${rest}". The modes are ${APPROVAL_MODES.join(", ")}.`);
    await authority.setMode(session, mode);
    const absence = mode === "sandbox" ? await authority.sandboxes.absence() : undefined;
    const caveat = absence ? ` There is no sandbox here, so commands ask instead. ${absence}` : "";
    return { text: `Approval mode is ${mode}: ${MODE_DESCRIPTIONS[mode]}.${caveat}`, data: { mode } };
  }

  if (action === "allow" || action === "grant") {
    const scope = /(^|\s)--session$/.test(rest) ? "session" : "always";
    const wanted = rest.replace(/(^|\s+)--session$/, "");
    const rule = action === "grant" ? grantOf(wanted, places) : wanted;
    if (!isRule(rule))
      throw new CambiumError(
        "failed",
        `"${rule}" is not a rule. Write it like bash(npm test*) or write_file(docs/**).`,
      );
    await authority.grants.add({ project: places.project, session }, scope, "allow", [rule]);
    const saved = authority.rules(venue).some(({ text, source }) => text === rule && source === "saved");
    const { tool } = parseRule(rule, "allow", "session");
    const denials = authority.rules(venue).filter((one) => one.verdict === "deny" && matchesWildcard(one.tool, tool));
    const limit = denials.length > 0 ? ` Still denied: ${denials.map(({ text }) => text).join(", ")}.` : "";
    return { text: `Allowed ${rule} ${saved ? "in this project" : "for this session"}.${limit}`, data: { rule } };
  }

  if (action === "revoke" && rest !== "") {
    const held = authority.rules(venue).filter(({ source }) => source !== "permissions");
    const revoked = held.map(({ text }) => text).filter((text) => rest === "all" || text === rest);
    if (revoked.length === 0 && rest !== "all") {
      throw new CambiumError(
        "failed",
        `${rest} is not a saved or session grant. /permissions lists them; configured rules change in their file.`,
      );
    }
    await authority.grants.revoke({ project: places.project, session }, revoked);
    return { text: revoked.length > 0 ? `Revoked ${revoked.join(", ")}.` : "There are no grants.", data: { revoked } };
  }
  throw new CambiumError("failed", USAGE);
}

function split(text: string): [first: string, rest: string] {
  const [, first = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [first.toLowerCase(), rest];
}

function grantOf(args: string, places: Places): string {
  const [kind, value] = split(args);
  if (kind === "network" && value === "") return NETWORK;
  if (kind === "command" && value !== "") return `${UNSANDBOXED}(${value})`;
  if (!/^dir(ectory)?$/.test(kind) || value === "") throw new CambiumError("failed", USAGE);
  const { base, glob } = places.pattern(value.replace(/^(["'])(.*)\1$/, "$2"));
  if (glob !== undefined || !statSync(base, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CambiumError("failed", `${value} is not a directory.`);
  }
  if (covering(places.denied, locate(base)) || places.isCredential(locate(base)) || isWithin(base, places.home)) {
    throw new CambiumError(
      "failed",
      `${value} cannot be granted: it is denied, holds credentials or holds your whole home.`,
    );
  }
  return `${DIRECTORY}(${base})`;
}

async function overview(authority: Authority, venue: Venue): Promise<CommandResult> {
  const mode = authority.mode(venue);
  const planning = venue.session !== undefined && authority.isPlanning(venue.session);
  const places = authority.places(venue.cwd);
  const rules = authority.rules(venue);
  const confinement = await authority.sandboxes.confinement(places, rules, venue.session);
  const sandbox = confinement
    ? `${mode === "sandbox" ? "in use" : "available"}, ${confinement.network ? "with" : "without"} network; writes ${confinement.roots.join(", ")}`
    : `none. ${await authority.sandboxes.absence()}`;
  const paths = { Denied: places.denied, Allowed: places.allowed ?? [], Personal: places.personal };
  const lines = [
    `Mode: ${mode} (${MODE_DESCRIPTIONS[mode]})`,
    ...(planning ? ["Plan mode is on: the agent only reads."] : []),
    `Sandbox: ${sandbox}`,
    rules.length > 0 ? "Rules:" : "Rules: none",
    ...rules.map(
      ({ verdict, text, source }) => `  ${verdict.padEnd(5)} ${text}${source === "permissions" ? "" : `  (${source})`}`,
    ),
    ...Object.entries(paths).flatMap(([title, all]) =>
      all.length > 0 ? [`${title} paths: ${[...new Set(all.map(({ text }) => text))].join(", ")}`] : [],
    ),
  ];
  return {
    text: lines.join("\n"),
    data: {
      mode,
      planning,
      sandbox: confinement !== undefined,
      rules: rules.map(({ text, verdict, source }) => ({ rule: text, verdict, source })),
    },
    choices: APPROVAL_MODES.filter((one) => one !== mode).map((one) => ({
      label: `${one}: ${MODE_DESCRIPTIONS[one]}`,
      line: `/permissions mode ${one}`,
    })),
  };
}
