import { createMask, type Mask, readSurroundings, type Surroundings } from "@cambium/sdk";
import { loadMask } from "@cambium/sdk/program";

let known: Surroundings | undefined;

export async function surroundingsOf(flags: { config?: string }): Promise<Surroundings> {
  return remember(await readSurroundings({ home: true, configFile: flags.config }));
}

/** From now on errors are masked with the secrets of this configuration too. */
export function remember(surroundings: Surroundings): Surroundings {
  known = surroundings;
  return surroundings;
}

/** With a broken configuration it still knows the environment. */
export async function maskForErrors(): Promise<Mask> {
  return (known && (await loadMask(known).catch(() => undefined))) ?? createMask({ env: process.env });
}
