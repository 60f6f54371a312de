import type { Dirs } from "@cambium/config";
import type { OwnedSession } from "@cambium/core";
import type { BotEvent, Queue, Spend, Venue, Verdict } from "@cambium/dispatch";
import type {
  Channel,
  Chat,
  Database,
  Feature,
  Gate,
  Inbound,
  Journal,
  Log,
  Origin,
  Role,
  SessionContext,
} from "@cambium/protocol";
import type { Host } from "../host.ts";
import type { HostOptions } from "../services.ts";
import type { Config } from "../settings.ts";
import type { Surroundings } from "../surroundings.ts";

export type BotPhase = "new" | "starting" | "running" | "draining" | "stopped";

/** What a bot's parts are given. `cwd` is the bot's workspace. */
export interface BotServices extends Surroundings {
  dirs: Dirs;
  log: Log;
  /** The bot's own database, with the tables of `migrations.ts`. */
  db: Database;
  journal: Journal;
  queue: Queue;
  spend: Spend;
  readonly phase: BotPhase;
  /** Complete once every part has been made. */
  readonly channels: readonly Channel[];
  /** The hosts that run chats, one for each profile in use. The first exists from when the parts start. */
  readonly hosts: readonly Host[];
  /** The credentials that the configuration or any host knows of. */
  secrets(): string[];
  /** The role that a message from this sender would have now. */
  roleOf(chat: Chat, sender: string): Role;
  /** Whether a post in the chat might be read: its channel is on, and does not know it to be deserted. */
  reaches(chat: Chat): boolean;
  /** The chat that a session, or the conversation that it is a child of, works for. */
  venueOf(session: SessionContext): Venue | undefined;
  /** Returns what ends the listening. A listener must neither throw nor wait. */
  on(listener: (event: BotEvent) => void): () => void;
  /** Tells the people who run the bot, through every channel that can. */
  alert(text: string): Promise<void>;
  /** Where a part leaves a function that returns its figures for `/status` and `/metrics`, under its name. */
  figures: Map<string, () => object>;
}

export type OwnOptions = Omit<HostOptions, "journal" | "homeJournal" | "budgetOf" | "onChunk" | "guard">;

export interface HostProfile {
  /** Chats whose hosts have the same name share one, so name it after what is in it and not after the chat. */
  name: string;
  /** When this changes, a new host takes over the chats, and the old one is closed once they have left. */
  revision?: string;
  /** Replaces whole top-level keys: `reasoning_effort`, `tools`, `context_edit`… */
  config?: Partial<Config>;
  options?: OwnOptions;
  /** In place of those two, once, for a host whose `base` is not the bot's own configuration. */
  load?(): Promise<Pick<HostProfile, "config" | "options"> & { base: Surroundings["config"] }>;
}

/** How a chat differs from the bot's configuration. */
export interface Profile {
  /** The directory that its session starts in. A later `/cd` holds until this changes. */
  cwd?: string;
  host?: HostProfile;
}

/** Whose role is asked for. There is no `id` when no message is at hand. */
export type Speaker = Pick<Inbound, "sender" | "role" | "door"> & { id?: string };

/** What a part adds to a bot. */
export interface Contribution {
  channels?: readonly Channel[];
  /** Tools, commands and hooks for every chat. A function is called for each host, which exists once a session runs. */
  features?: readonly Feature[] | ((host: () => Host) => readonly Feature[]);
  /** Options for every host: `guests`, `adapt`… A profile's take their place. */
  options?(host: () => Host): Omit<OwnOptions, "features">;
  /** Wraps each host's gate. */
  guard?(gate: Gate, host: () => Host): Gate;
  /** Asked as a turn starts, and given what earlier parts said: at first the inbound's own role, or `normal`. */
  role?(chat: Chat, inbound: Speaker, role: Role): Role;
  /**
   * Asked, quickly and often, with what earlier parts said. `directory` is where the session works, if there is
   * one. Another host takes it over between turns, and any other change takes effect when the chat is next loaded.
   * The start asks for each channel's model with an empty chat id.
   */
  profile?(venue: Venue, profile: Profile, directory?: string): Profile;
  /** A chat's session has been loaded, and has not yet started. */
  opened?(venue: Venue, session: OwnedSession, host: Host): void | Promise<void>;
  /** A message, or a command that waited its turn, is about to be submitted, and no turn is running. */
  beforeInput?(venue: Venue, session: OwnedSession, origin: Origin): void | Promise<void>;
  /** `false` keeps an answer or a dead letter's notice from being posted. */
  review?(verdict: Verdict): boolean | Promise<boolean>;
  /** Runs before the channels start and the queue is served. */
  start?(): void | Promise<void>;
  /** Stops making work. */
  drain?(): void | Promise<void>;
  /** Runs last, in reverse order, also when the start failed. */
  stop?(): void | Promise<void>;
}

export type BotPart = (bot: BotServices) => Contribution | Promise<Contribution>;
