import { createMask, loadMask, type Mask, readSurroundings, type Surroundings } from "@cambium/sdk";

let read: Surroundings | undefined;

export async function surroundingsOf(flags: { config?: string }): Promise<Surroundings> {
  read = await readSurroundings({ home: true, configFile: flags.config });
  return read;
}

/** With a broken configuration it still knows the environment. */
export async function maskForErrors(): Promise<Mask> {
  return (read && (await loadMask(read).catch(() => undefined))) ?? createMask({ env: process.env });
}
