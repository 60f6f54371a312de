import type { TestProject } from "vitest/node";
import { obtainSynapse, type Python } from "./obtain.ts";
import { startSynapse } from "./synapse.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The address of the homeserver that the tests share. */
    homeserver: string;
    /** For a test that needs a Synapse of its own. Null when the homeserver was given. */
    synapse: Python | null;
  }
}

export default async function setup({ provide }: TestProject): Promise<() => Promise<void>> {
  const given = process.env.MATRIX_TEST_HOMESERVER?.replace(/\/+$/, "");
  const python = given ? null : obtainSynapse();
  const synapse = python && (await startSynapse(python));
  provide("homeserver", synapse?.url ?? String(given));
  provide("synapse", python);
  return async () => synapse?.[Symbol.asyncDispose]();
}
