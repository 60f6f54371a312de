import { defineConfig } from "vitest/config";

/** Tests that start many processes each. `npm run test:slow` runs them, so that `npm test` stays within five minutes. */
export const SLOW = "{apps/*,packages/*,tooling}/test/**/*.slow.test.ts";

export default defineConfig({
  // Workspace packages resolve to their source, so only the app's bundle has to be built first.
  ssr: { resolve: { conditions: ["@cambium/source", "node"] } },
  test: {
    include: ["{apps,packages}/*/test/**/*.test.{ts,tsx}", "tooling/test/**/*.test.ts"],
    exclude: [SLOW, "**/node_modules/**"],
    setupFiles: ["tooling/config/clean-environment.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: "100%",
  },
});
