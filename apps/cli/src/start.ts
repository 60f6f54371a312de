import { printable } from "@cambium/cli";
import { keepHeapSmall } from "@cambium/cli/process";
import { type HostOptions, readSurroundings, type Surroundings, type Target } from "@cambium/sdk";
import { setValueAt, trustWarnings } from "@cambium/sdk/program";
import { FLAG_LIST, type Flags } from "./flags.ts";
import { asTyped } from "./program.ts";

/** Reads the configuration with the flags as its last layer. */
export function surroundingsOf(flags: Flags, cwd?: string): Promise<Surroundings> {
  const given: Record<string, unknown> = flags;
  const setters = FLAG_LIST.flatMap(([name, { key }]) => (key && given[name] !== undefined ? [{ name, key }] : []));
  const values: Record<string, unknown> = {};
  for (const { name, key } of setters) setValueAt(values, key.split("."), given[name]);
  const spell = (key: string): string => `--${setters.find((setter) => setter.key === key)?.name ?? key}`;
  return readSurroundings({
    cwd,
    home: true,
    configFile: flags.config,
    overrides: { source: "the flags", values, textual: true, spell },
  });
}

export function printWarnings({ config }: Surroundings): void {
  for (const warning of [...config.warnings, ...trustWarnings(config)])
    process.stderr.write(`cambium: ${asTyped(printable(warning))}\n`);
}

export function hostOptionsOf({ provider, model, plan, ...flags }: Flags): HostOptions {
  return {
    model: { provider, model, baseUrl: flags["base-url"] },
    addDirs: flags["add-dir"],
    plan,
    onAttempt: keepHeapSmall,
    importServers: true,
  };
}

export function targetOf({ session, resume, fork }: Flags): Target {
  return { key: session, latest: resume, fork };
}
