import { join } from "node:path";
import { createScratch } from "@cambium/testkit";
import { expect, test } from "vitest";
import { official } from "./install.ts";

// Not offered, and so not run: elicitation, signed client assertions and cross-app access.
const SIGN_IN = `metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd pre-registration
  scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit
  token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none client-credentials-basic
  2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback
  resource-mismatch offline-access-scope offline-access-not-supported`;
const SCENARIOS = ["initialize", "tools_call", "sse-retry", ...SIGN_IN.split(/\s+/).map((name) => `auth/${name}`)];

test.each(SCENARIOS)("the built program passes the client scenario %s", async (scenario) => {
  await using scratch = createScratch({ git: false });
  const command = `node --conditions=@cambium/source ${join(import.meta.dirname, "conformance-user.ts")}`;
  const args = ["client", "--command", command, "--scenario", scenario, "--timeout", "150000"];
  const { code, stdout, stderr } = await scratch.run(official("conformance"), args);
  expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  expect(code, stdout + stderr).toBe(0);
});
