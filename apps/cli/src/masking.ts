import { createMask, loadMask, type Mask, readSurroundings } from "@cambium/sdk";

/** A mask for when no session is open. With a broken configuration it still knows the environment. */
export function standaloneMask(configFile?: string): Promise<Mask> {
  return readSurroundings({ home: true, configFile })
    .then(loadMask)
    .catch(() => createMask({ env: process.env }));
}
