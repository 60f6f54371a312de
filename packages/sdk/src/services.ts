import { type Budget, createBudget } from "@cambium/core";
import type { Frame, Instructions } from "@cambium/instructions";
import type { Rooms } from "@cambium/jobs";
import { openJournal } from "@cambium/journal";
import type { Audit } from "@cambium/journal/audit";
import type { Policy, PolicyOptions } from "@cambium/policy";
import type {
  Attempt,
  Command,
  CommandContext,
  Feature,
  FileView,
  Gate,
  Journal,
  Origin,
  Provider,
  SessionContext,
  SessionInfo,
  Tool,
} from "@cambium/protocol";
import type { Access, ModelFlags } from "@cambium/providers/access";
import type { Runner } from "@cambium/tools/shell";
import { journalFile } from "./journal-file.ts";
import type { Config } from "./settings.ts";
import { existingDirectory, type Surroundings } from "./surroundings.ts";
import { access as wireAccess } from "./wiring/access.ts";
import { audit as wireAudit } from "./wiring/audit.ts";
import { instructions as wireInstructions } from "./wiring/instructions.ts";
import type { JsOptions } from "./wiring/js.ts";
import { policy as wirePolicy } from "./wiring/policy.ts";
import { provider as wireProvider } from "./wiring/provider.ts";
import { runner as wireRunner } from "./wiring/shell.ts";

export interface HostOptions {
  /** These override the configuration, and also the model that a resumed session saved. */
  model?: ModelFlags;
  /** Whether anyone can answer a question. */
  canAsk?: boolean;
  /** Whether a door shows text as it arrives. */
  streaming?: boolean;
  /** The turn limit when none is configured. */
  defaultMaxTurns?: number;
  /** Directories that count as part of the project. */
  addDirs?: readonly string[];
  plan?: boolean;
  /** Whether `mcp_import` applies: set by a door that only the user works at. */
  importServers?: boolean;
  /** Others than the user talk to it, so nothing of the user's other agents is read. */
  guests?: boolean;
  /** The system prompt's text, in place of the configured one. */
  system?: string;
  /** More tools, commands and hooks. A tool takes the place of a built-in one of the same name. */
  features?: readonly Feature[];
  /** In place of the built-in ones. The caller closes a journal that it supplies. */
  provider?: Provider;
  journal?: Journal;
  /** The home's own journal, already open, for hosts that share it. The caller closes it. */
  homeJournal?: Journal;
  /** In place of the configured limits on cost and tokens. */
  budget?: Budget;
  /** The limits of one conversation and its children, or with an origin those of the work that it starts for that sender. */
  budgetOf?(session: SessionInfo, origin?: Origin): Budget;
  /** Where relative paths start in the program that this one works for. */
  paths?: Pick<PolicyOptions, "anchors" | "allowedFrom" | "twin">;
  /** All that its sessions see, through file tools and programs alike. */
  view?: FileView;
  /** Parts of the system prompt, asked for as each turn starts. */
  frame?(usual: Frame): Frame;
  /** Wraps each tool, once. */
  adapt?(tool: Tool): Tool;
  /** Whether `/help` shows a command to whoever asks. */
  listsCommand?(command: Command, context: CommandContext): boolean;
  /** Whether a role decides a sender's calls, so that nobody is asked. */
  goesByRole?(session: SessionContext, origin: Origin): boolean;
  /** Where a sender's calls work, if that is not the session's directory. */
  directoryOf?(session: SessionContext, origin: Origin): string | undefined;
  /** In place of the usual check of `/cd`, for a program that then opens the session under that project's settings. */
  checkMove?(directory: string): void;
  /** Wraps the gate. */
  guard?(gate: Gate): Gate;
  /** Gives jobs to a bot's rooms. Its guard and hooks do not reach them, so only operators may start one. */
  jobs?: Rooms & { /** The settings in which a doer differs from the rooms. */ config?: Partial<Config> };
  /** The program holds the checkout's lock itself, so its jobs take none and run side by side. */
  holdsCheckout?: boolean;
  js?: JsOptions;
  onAttempt?(attempt: Attempt): void;
  onChunk?(session: SessionContext): void;
}

/** The implementations behind the ports, shared by all sessions of a host. */
export interface Services extends Surroundings {
  options: HostOptions;
  access: Access;
  provider: Provider;
  journal: Journal;
  budget: Budget;
  runner: Runner;
  policy: Policy;
  instructions: Instructions;
  audit: Audit;
  /** Every credential known so far. */
  secrets(): string[];
}

export function journalOf(surroundings: Pick<Surroundings, "dirs">): Promise<Journal> {
  return openJournal(journalFile(surroundings));
}

export async function startServices(surroundings: Surroundings, given: HostOptions): Promise<Services> {
  const { config, cwd } = surroundings;
  const options = { ...given, addDirs: given.addDirs?.map((path) => existingDirectory(cwd, path)) };
  const access = wireAccess(surroundings, options.provider);
  const services = {
    ...surroundings,
    options,
    access,
    budget: options.budget ?? createBudget(config.values),
    provider: options.provider ?? wireProvider(surroundings, access),
    runner: wireRunner(surroundings, () => [...access.secretVariables(), ...config.secretVariables]),
    secrets: () => [...access.secrets(), ...config.secrets],
    journal: options.journal ?? options.homeJournal ?? (await journalOf(surroundings)),
  };
  const audited = { ...services, audit: wireAudit(services) };
  const policy = wirePolicy(audited);
  return { ...audited, policy, instructions: wireInstructions(surroundings, policy, options) };
}
