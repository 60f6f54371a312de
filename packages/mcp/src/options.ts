import type { Exec, JsonObject } from "@cambium/protocol";
import type { Imported } from "./other-agents.ts";
import type { McpSettings } from "./settings.ts";

/** Where servers are named. The settings must be the user's own, or trusted. */
export interface Sources {
  settings: McpSettings;
  /** The folder that the servers of `mcp_servers` start in. */
  cwd: string;
  /** A `.mcp.json`: its content, or why it could not be read. Its servers start in `root`, if it is trusted. */
  file?: { file: string; root: string; trusted: boolean; content?: JsonObject; problem?: string } | undefined;
  /** The user's servers in other agents. */
  imported?: Imported | undefined;
  /** What was left out for lack of trust. */
  withheld?: readonly string[];
  /** The files whose change calls for a reload. */
  watched?: readonly string[];
}

/** Owner-only texts that outlast the process. */
export interface Shelf {
  read(key: string): string | undefined;
  write(key: string, text: string): Promise<void>;
  /** Runs `work` while no other process works on that key. */
  lock<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
}

/** The browser's half of a sign-in. */
export interface Browser {
  /** Waits on loopback for the redirect that carries this `state`. `answer` is its query. */
  listen(state: string, redirectUri?: string): Promise<Disposable & { redirectUri: string; answer: Promise<string> }>;
  open(url: string): void;
}

export interface McpOptions {
  sources: Sources;
  /** Reads the sources again. */
  reread?(): Promise<Sources>;
  /** For `${NAME}` in a server's entry. */
  env: Readonly<Record<string, string | undefined>>;
  exec: Pick<Exec, "spawn">;
  /** Starts the servers now instead of with the first request, for a door where a person has yet to type. */
  eager?: boolean;
  /** Without them, each is kept in memory. */
  catalogues?: Shelf | undefined;
  signIns?: Shelf | undefined;
  browser?: Browser;
  /** Told of each credential, so that it can be masked. */
  onSecret?(secret: string): void;
}
