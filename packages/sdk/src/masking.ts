import { createMask, type Mask } from "@cambium/policy/masking";
import type { Services } from "./services.ts";
import type { Surroundings } from "./surroundings.ts";
import { access as wireAccess } from "./wiring/access.ts";

type Secretive = Pick<Services, "env" | "secrets">;

const masks = new WeakMap<Secretive["secrets"], Mask>();

/** The one mask of a host, so that what it learns in one place is masked in every other. */
export function maskOf({ env, secrets }: Secretive): Mask {
  const mask = masks.get(secrets) ?? createMask({ env, secrets });
  masks.set(secrets, mask);
  return mask;
}

/** For a door that shows sessions without running any. */
export async function loadMask(surroundings: Surroundings): Promise<Mask> {
  const access = wireAccess(surroundings);
  // Selecting reads the stored keys, whether or not there is a model to select.
  await access.select({}).catch(() => undefined);
  return createMask({ env: surroundings.env, secrets: () => [...access.secrets(), ...surroundings.config.secrets] });
}
