import { type ChildProcess, spawn } from "node:child_process";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Standing } from "@cambium/jobs";
import type { ModelRef } from "@cambium/protocol";
import type { HostOptions, Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

/** A worker's first message. It reads no configuration of its own, so nothing that a job writes can loosen it. */
export interface Brief extends Pick<Surroundings, "cwd" | "dirs"> {
  id: string;
  config: Omit<Surroundings["config"], "watched" | "reload">;
  options: Pick<HostOptions, "model" | "canAsk" | "addDirs" | "system" | "holdsCheckout">;
  /** The conversation's model, which settles whose the configured key and endpoint are. */
  model: ModelRef;
  standing: Standing;
  /** What the conversation has now, which may be less than when the job was asked for. */
  tools: string[];
}

/** Keys travel in the environment and on the pipe: never in a file or on the command line. */
export function launch(services: Services, order: Pick<Brief, "id" | "model" | "standing" | "tools">): ChildProcess {
  const { cwd, dirs, env } = services;
  const { watched: _watched, reload: _reload, ...config } = services.config;
  const { model, canAsk, addDirs, system, holdsCheckout } = services.options;
  const extension = extname(import.meta.url);
  const entry = fileURLToPath(new URL(`./job.worker${extension}`, import.meta.url));
  const conditions = extension === ".ts" ? ["--conditions=@cambium/source"] : [];
  const child = spawn(process.execPath, [...conditions, entry], {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
    // Ctrl-C is for the conversation. The worker ends when its pipe does.
    detached: true,
    windowsHide: true,
  });
  const options = { model, canAsk, addDirs, system, holdsCheckout };
  const values = { ...config.values, ...services.options.jobs?.config };
  const brief: Brief = { ...order, cwd, dirs, config: { ...config, values }, options };
  // A process that could not start has no pipe, and says why through its `error` event.
  if (child.connected) child.send(brief, () => {});
  return child;
}
