import { defineConfig } from "vitest/config";

export default defineConfig({
  // Workspace packages resolve to their source, so only the app's bundle has to be built first.
  ssr: { resolve: { conditions: ["@cambium/source", "node"] } },
  test: {
    include: ["{apps,packages}/*/test/**/*.test.{ts,tsx}", "tooling/test/**/*.test.ts"],
    setupFiles: ["tooling/config/clean-environment.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: "100%",
  },
});
