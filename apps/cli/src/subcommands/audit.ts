import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import {
  auditedSessions,
  chooseRequest,
  expireIdle,
  pin,
  pinsOf,
  planExpiry,
  readAudit,
  requestsOf,
  verifyAudit,
} from "@cambium/journal/audit/read";
import { counted, formatSize, hasCode, type Journal, messageOf, printable } from "@cambium/protocol";
import { journalOf, type Surroundings, version } from "@cambium/sdk";
import { loadMask } from "@cambium/sdk/program";
import { auditDir, findAudit } from "../audited.ts";
import { UsageError } from "../exit.ts";
import { surroundingsOf } from "../start.ts";

const DAY_MS = 86_400_000;
const USAGE = `Usage: cambium audit verify [SESSION]
       cambium audit pin [SESSION] [--request N|ROLE] [--reason TEXT] [--remove]
       cambium audit expire [SESSION] [--days N] [--apply]

verify  Checks every record and payload, and that every request can be rebuilt. Exits with 1 on damage.
pin     Protects a session's payloads, or one request's, from expiry.
expire  Shows which unpinned payloads were last used more than --days ago (30), and deletes them with --apply.

SESSION is a key, an id or the path of an audit folder. Without it, verify and expire take
every session, and pin the latest in this directory. Each takes --config FILE.
`;

const OPTIONS = {
  request: { type: "string", short: "r" },
  reason: { type: "string" },
  remove: { type: "boolean" },
  days: { type: "string" },
  apply: { type: "boolean" },
  config: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];
type Action = (surroundings: Surroundings, session: string | undefined, values: Values) => Promise<number>;

const ACTIONS = new Map<string, { run: Action; flags: string[] }>([
  ["verify", { run: verify, flags: [] }],
  ["pin", { run: pinning, flags: ["request", "reason", "remove"] }],
  ["expire", { run: expiring, flags: ["days", "apply"] }],
]);

const say = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const [name = "", session, extra] = positionals;
  const action = ACTIONS.get(name);
  if (!action) throw new UsageError('Say verify, pin or expire. "cambium audit --help" describes them.');
  if (extra !== undefined) throw new UsageError(`Unexpected argument "${extra}". Name one session.`);
  const stray = Object.keys(values).find((flag) => flag !== "config" && !action.flags.includes(flag));
  if (stray) throw new UsageError(`--${stray} does not go with "cambium audit ${name}".`);
  return action.run(await surroundingsOf({ config: values.config }), session, values);
}

async function foldersOf(surroundings: Surroundings, session: string | undefined): Promise<string[]> {
  if (session !== undefined) {
    const { audit, apart } = await findAudit(surroundings, session);
    return [audit.folder, ...apart];
  }
  const dir = auditDir(surroundings);
  return auditedSessions(dir).map((id) => join(dir, id));
}

async function verify(surroundings: Surroundings, session: string | undefined): Promise<number> {
  const folders = await foldersOf(surroundings, session);
  if (folders.length === 0) say("Nothing has been recorded yet.");
  let code = 0;
  for (const folder of folders) {
    try {
      const { records, requests, rebuildable, problems, notes } = verifyAudit(readAudit(folder));
      const counts = `${counted(records, "record")}; ${rebuildable} of ${counted(requests, "request")} can be rebuilt`;
      say(`${basename(folder)}: ${problems.length > 0 ? "DAMAGED" : "ok"}; ${counts}`);
      for (const line of [...problems, ...notes]) say(`  ${line}`);
      if (problems.length > 0) code = 1;
    } catch (error) {
      say(`${basename(folder)}: UNREADABLE; ${messageOf(error)}`);
      code = 1;
    }
  }
  return code;
}

async function pinning(surroundings: Surroundings, session: string | undefined, values: Values): Promise<number> {
  const { audit } = await findAudit(surroundings, session);
  const chosen = values.request === undefined ? undefined : chooseRequest(requestsOf(audit), values.request);
  if (chosen && values.remove && pinsOf(audit).has(undefined))
    throw new UsageError("The whole session is pinned. Remove that pin first, by leaving out --request.");
  // A pin on what is already gone would promise evidence that is not there.
  if (chosen && !values.remove) audit.body(chosen.start);
  const reason = values.reason && (await loadMask(surroundings)).text(values.reason);
  pin(audit, version(), { pinned: !values.remove, request: chosen?.start.request, reason });
  const what = `${chosen ? `request #${chosen.number} of ` : ""}session ${basename(audit.folder)}`;
  say(`${values.remove ? "Unpinned" : "Pinned"} ${what}.`);
  return 0;
}

async function expiring(surroundings: Surroundings, session: string | undefined, values: Values): Promise<number> {
  const { days = "30", apply = false } = values;
  if (!/^\d{1,6}(\.\d+)?$/.test(days)) throw new UsageError(`--days must be a number of days, not "${days}".`);
  const before = Math.round(Date.now() - Number(days) * DAY_MS);
  const folders = await foldersOf(surroundings, session);
  const journal = await journalOf(surroundings);
  let [bytes, code] = [0, 0];
  for (const folder of folders) {
    bytes += await expireFolder(journal, folder, before, apply).catch((error: unknown) => {
      const why = hasCode(error, "session_busy") ? "it is open in another process" : messageOf(error);
      say(`${basename(folder)}: skipped; ${why}`);
      code = 1;
      return 0;
    });
  }
  await journal.close();
  if (bytes === 0) say(code === 0 ? `No unpinned payload is older than ${days} days.` : "Nothing was deleted.");
  else say(apply ? `Deleted ${formatSize(bytes)}.` : `This was a dry run. Add --apply to delete ${formatSize(bytes)}.`);
  return code;
}

async function expireFolder(journal: Journal, folder: string, before: number, apply: boolean): Promise<number> {
  const plan = apply ? await expireIdle(journal, folder, before, version()) : planExpiry(readAudit(folder), before);
  if (plan.payloads.length > 0)
    say(`${basename(folder)}: ${counted(plan.payloads.length, "payload")}, ${formatSize(plan.bytes)}`);
  return plan.bytes;
}
