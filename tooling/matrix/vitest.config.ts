import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";
import { obtainSynapse } from "./obtain.ts";

/** Not being able to get Synapse is the only excuse. One that does not start fails the run. */
function hasHomeserver(): boolean {
  try {
    return Boolean(process.env.MATRIX_TEST_HOMESERVER || obtainSynapse());
  } catch (error) {
    const rule = "!".repeat(100);
    const advice = "Run `pip install matrix-synapse`, or set MATRIX_TEST_HOMESERVER to one with open registration.";
    console.error(
      [rule, "EVERY MATRIX TEST WAS SKIPPED: Synapse could not be obtained.", error, advice, rule].join("\n"),
    );
    return false;
  }
}

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, "../.."),
  // The global setup runs in an environment of its own.
  environments: { __vitest__: { resolve: { conditions: ["@cambium/source", "node"] } } },
  test: {
    ...base.test,
    ...(hasHomeserver()
      ? { include: ["tooling/matrix/*.test.ts"], globalSetup: ["tooling/matrix/setup.ts"] }
      : { include: [], passWithNoTests: true }),
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
