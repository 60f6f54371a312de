import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Dirs } from "@cambium/config";
import type { ConsoleOptions } from "@cambium/dispatch";
import type { Channel, Log } from "@cambium/protocol";
import type { SessionOptions } from "../options.ts";
import { readSurroundings, type Surroundings, type SurroundingsOptions } from "../surroundings.ts";
import { storesOf } from "../wiring/sessions.ts";
import type { BotPart } from "./part.ts";

export interface BotOptions
  extends Omit<SurroundingsOptions, "home">,
    Pick<SessionOptions, "provider" | "model" | "baseUrl" | "apiKey" | "system" | "tools" | "features" | "config"> {
  /** The folder for configuration and data. By default the user's own, which the terminal uses too. */
  home?: true | string;
  /** Beside those that the configuration turns on. */
  channels?: readonly Channel[];
  /** Made after the built-in ones. */
  parts?: readonly BotPart[];
  /** By default nothing is logged. A function is given the configuration once it has been read. */
  log?: Log | ((surroundings: Surroundings) => Log | Promise<Log>);
  /** Where the console channel talks, if it is on. By default the process's own streams. */
  console?: Pick<ConsoleOptions, "input" | "output">;
}

export type BotSurroundings = Surroundings & { dirs: Dirs };

/** Reading these writes nothing. */
export async function readBotSurroundings(options: BotOptions): Promise<BotSurroundings> {
  const { config, apiKey, home } = options;
  const values = { ...config, ...(apiKey && { api_key: apiKey }) };
  const overrides = options.overrides ?? { source: "createBot", values };
  const surroundings = (await readSurroundings({ ...options, home: home || true, overrides })) as BotSurroundings;
  surroundings.config.values.workspace_dir = workspaceOf(surroundings);
  return surroundings;
}

/** The terminal's default workspace holds the user's own notes, which are not for everyone who can reach the bot. */
export function workspaceOf({ config, dirs }: Pick<BotSurroundings, "config" | "dirs">): string {
  return config.values.workspace_dir ?? join(dirs.data, "workspaces", "bot");
}

export function makeWorkspace(surroundings: Surroundings): string {
  const { workspace } = storesOf(surroundings);
  mkdirSync(workspace, { recursive: true, mode: 0o700 });
  return realpathSync(workspace);
}
