import { homeDirs } from "@cambium/config";
import type { CommandResult } from "@cambium/protocol";
import { featuresOf } from "../features.ts";
import { type HostOptions, journalOf, startServices } from "../services.ts";
import { readSurroundings, type Surroundings } from "../surroundings.ts";
import { checkToolFilter } from "../tool-filter.ts";
import { commandsOf } from "../wiring/commands.ts";
import { mcpOf } from "../wiring/mcp.ts";
import type { Checks } from "./examine.ts";
import type { Patient } from "./patient.ts";

/** `/doctor` without a session. It works also when the configuration cannot be `read`. */
export async function diagnose(
  read: () => Promise<Surroundings>,
  options: HostOptions,
  call = "",
  checks?: Checks,
): Promise<CommandResult> {
  const journal = await journalOf({ dirs: undefined });
  async function admit(surroundings: Surroundings): Promise<Patient> {
    const services = await startServices(surroundings, { ...options, journal });
    const features = await featuresOf(services);
    checkToolFilter(features, services.config.values.tools);
    return { services, commands: commandsOf(services, features), venue: { cwd: services.cwd } };
  }
  const patient = await read()
    .then(admit)
    .catch(async (broken: unknown) => {
      const defaults = await readSurroundings({ env: {} });
      return { ...(await admit({ ...defaults, env: process.env, dirs: homeDirs(process.env) })), broken };
    });
  try {
    return await (await import("./examine.ts")).examine(patient, call, checks);
  } finally {
    await mcpOf(patient.services)?.close();
    await patient.services.runner.close();
    await journal.close();
  }
}
