import { createMask, type Mask, readSurroundings } from "@cambium/sdk";
import { loadMask } from "@cambium/sdk/program";

/** A mask for when no session is open. With a broken configuration it still knows the environment. */
export function standaloneMask(configFile?: string): Promise<Mask> {
  return readSurroundings({ home: true, configFile })
    .then(loadMask)
    .catch(() => createMask({ env: process.env }));
}
