import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, "../.."),
  test: {
    ...base.test,
    include: ["tooling/pack/*.test.ts"],
    globalSetup: ["tooling/pack/setup.ts"],
    // npm needs the user's registry settings. Whatever it installs is run in a scratch home, which inherits nothing.
    setupFiles: [],
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
