import { basename } from "node:path";
import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { listed, type Recorded, rawBody, readAudit, VIEWS, type View } from "@cambium/journal/audit/read";
import { counted } from "@cambium/protocol";
import { loadMask } from "@cambium/sdk/program";
import { findAudit } from "../audited.ts";
import { UsageError } from "../exit.ts";
import { surroundingsOf } from "../start.ts";

const USAGE = `Usage: cambium trace [VIEW] [SESSION] [N|ROLE] [--raw] [--config FILE]

  timeline  One line for each thing that happened (the default)
  prompt    Every message of one request, as its provider saw it
  system    That request's system prompt and tools
  tools     Each call with its arguments, who allowed it, and the start of its result
  usage     Tokens and cost of each request, the cache hit rate, and the cause of each cache break
  errors    Failed requests, calls, turns and deliveries

SESSION is a key, an id or the path of an audit folder; by default the latest in this directory.
prompt and system show the main model's last request. N (or --request N) chooses another by its number,
and ROLE the last of that role, such as monitor or summary. prompt --raw prints the body itself.
The other views go on to the session's jobs. For a job's requests, give its id as SESSION.
Credentials are masked in every view.
`;

/** What reads as a request where a session could stand. To reach a session with such a key, give the request too. */
const REQUEST = /^(#?\d{1,6}|monitor|explorer|summary|pruner|subagent|memory)$/;

export async function run(args: string[]): Promise<number> {
  const options = {
    request: { type: "string", short: "r" },
    raw: { type: "boolean" },
    config: { type: "string" },
    help: { type: "boolean", short: "h" },
  } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const [name = "timeline", ...rest] = positionals;
  const ofOneRequest = name === "prompt" || name === "system";
  const requestAlone = ofOneRequest && rest.length === 1 && !values.request && REQUEST.test(rest[0] ?? "");
  const [session, request = values.request, extra] = requestAlone ? [undefined, ...rest] : rest;
  const views: Record<string, View> = VIEWS;
  const view = Object.hasOwn(views, name) ? views[name] : undefined;
  if (!view) throw new UsageError(`Unknown view "${name}". The views are ${Object.keys(views).join(", ")}.`);
  if (extra !== undefined) throw new UsageError(`Unexpected argument "${extra}". Run "cambium trace --help".`);
  if (request !== undefined && !ofOneRequest) throw new UsageError("Only the views prompt and system take a request.");
  if (values.raw && name !== "prompt") throw new UsageError("--raw goes with the view prompt.");

  const surroundings = await surroundingsOf({ config: values.config });
  const { audit, child, apart } = await findAudit(surroundings, session);
  const mask = await loadMask(surroundings);
  const print = (lines: string[]): void => void process.stdout.write(`${printable(lines.join("\n"))}\n`);
  warnOfDamage(audit);
  if (values.raw) process.stdout.write(rawBody(audit, mask, request ?? child));
  else print(view(audit, mask, request ?? child));
  for (const folder of ofOneRequest ? [] : apart) {
    const job = readAudit(folder);
    print(["", headingOf(job)]);
    warnOfDamage(job);
    print(view(job, mask));
  }
  return 0;
}

function warnOfDamage({ skipped }: Recorded): void {
  if (skipped.length > 0)
    process.stderr.write(`cambium: Skipped ${counted(skipped.length, "damaged line")}: ${listed(skipped)}.\n`);
}

function headingOf(audit: Recorded): string {
  const { role = "child", parent } = audit.of("open")[0] ?? {};
  const cause = parent ? `, started by ${parent.call ?? parent.session}` : "";
  return `== ${role} ${basename(audit.folder)}${cause} ==`;
}
