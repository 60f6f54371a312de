import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type Finding, failureOf } from "@cambium/commands";
import type { Dirs } from "@cambium/config";
import { type Address, checkAddress } from "@cambium/http";
import { inspectDatabase } from "@cambium/journal/backup";
import { type CommandResult, hasCode } from "@cambium/protocol";
import { diagnose } from "../doctor/diagnose.ts";
import type { Checks } from "../doctor/examine.ts";
import { checkConfiguration, checkData, checkSandbox } from "../doctor/machine.ts";
import { checkMcp } from "../doctor/mcp.ts";
import { checkContext, checkKey, checkProvider } from "../doctor/model.ts";
import type { Patient } from "../doctor/patient.ts";
import { mcpOf } from "../wiring/mcp.ts";
import { hostOptionsOf } from "./bot.ts";
import { lockBot } from "./database.ts";
import { checkMatrix } from "./matrix/check.ts";
import { SCHEMAS } from "./migrations.ts";
import { type BotOptions, type BotSurroundings, readBotSurroundings } from "./options.ts";
import { webhookTokenFile } from "./webhook.ts";

const CHECKS: Checks = {
  config: checkConfiguration,
  provider: checkReach,
  key: checkKey,
  context: checkContext,
  sandbox: checkSandbox,
  data: (patient) => checkData(patient, false),
  database: checkDatabases,
  ports: checkPorts,
  webhook: checkWebhook,
  matrix: checkMatrix,
  mcp: checkMcpFiles,
};

/** Says whether a bot with these options could start. It upgrades nothing, and works beside a bot that is running. */
export async function preflight(options: BotOptions): Promise<CommandResult> {
  const reading = readBotSurroundings(options);
  const model = await reading.then(roomsModel, () => undefined);
  return diagnose(() => reading, { ...hostOptionsOf({ ...options, ...model }), guests: true }, "", CHECKS);
}

/** A bot that speaks only in rooms needs no model but theirs. */
function roomsModel({ config }: BotSurroundings): BotOptions | undefined {
  const { matrix, webhook, cli } = config.values;
  const { server, provider, model } = matrix;
  return server && (provider || model) && !webhook.enabled && !cli.enabled ? { provider, model } : undefined;
}

/** A provider that is down does not keep a bot from starting, but one that refuses its key will never answer. */
async function checkReach(patient: Patient): Promise<Finding> {
  const finding = await checkProvider(patient);
  return finding.status === "fail" && !/\b40[13]\b/.test(finding.text) ? { ...finding, status: "warn" } : finding;
}

async function checkDatabases({ services }: Patient): Promise<Finding[]> {
  const present = [...SCHEMAS].filter(([name]) => existsSync(join((services.dirs as Dirs).data, name)));
  return present.map(([name, latest]) => {
    const file = join((services.dirs as Dirs).data, name);
    try {
      const version = inspectDatabase(file, latest);
      const upgrade = version < latest ? ` The next start backs it up and takes it to version ${latest}.` : "";
      return { status: "ok", text: `${basename(file)} is whole, at version ${version}.${upgrade}` };
    } catch (error) {
      return failureOf(error);
    }
  });
}

async function checkPorts({ services: { config, dirs }, broken }: Patient): Promise<Finding | Finding[]> {
  if (broken) return [];
  const { webhook, observability } = config.values;
  const wanted = Object.entries({ webhook, "observability.http": observability.http }).filter(([, it]) => it.enabled);
  if (wanted.length === 2 && webhook.port !== 0 && webhook.port === observability.http.port)
    return failureOf(`webhook.port and observability.http.port are both ${webhook.port}. Change one of them.`);
  if (isRunning(dirs as Dirs))
    return {
      status: "warn",
      text: "A bot is running on this data, so no port was tried.",
      fix: "Stop it before you start another.",
    };
  return Promise.all(wanted.map(([block, address]) => checkPort(block, address)));
}

async function checkPort(block: string, address: Address): Promise<Finding> {
  try {
    await checkAddress(address, block);
  } catch (error) {
    return failureOf(error);
  }
  const text = `${block} can listen on ${address.host}, port ${address.port}.`;
  if (/^(127\.[\d.]+|::1|localhost)$/.test(address.host)) return { status: "ok", text };
  return {
    status: "warn",
    text: `${text} Other machines can reach it there, without TLS.`,
    fix: `Put a proxy or a firewall in front of it, or set ${block}.host to 127.0.0.1.`,
  };
}

function isRunning(dirs: Dirs): boolean {
  if (!existsSync(join(dirs.data, "locks"))) return false;
  try {
    lockBot(dirs)();
    return false;
  } catch (error) {
    if (hasCode(error, "session_busy")) return true;
    throw error;
  }
}

async function checkWebhook({ services: { config, dirs }, broken }: Patient): Promise<Finding | []> {
  const { enabled, auth_token: token } = config.values.webhook;
  if (broken || !enabled) return [];
  if (!token?.trim())
    return { status: "ok", text: `The bot makes its own token, in ${webhookTokenFile(dirs as Dirs)}.` };
  if (token.length >= 16) return { status: "ok", text: "A token is set." };
  return { status: "warn", text: "The token is short enough to guess.", fix: "Use at least 16 random characters." };
}

/** A server that is down may come back, but a file that is wrong would be rolled out wrong. */
async function checkMcpFiles(patient: Patient): Promise<Finding[]> {
  const { problems = [] } = (await mcpOf(patient.services)?.status()) ?? {};
  return problems.length > 0 ? problems.map((problem) => failureOf(problem)) : checkMcp(patient);
}
