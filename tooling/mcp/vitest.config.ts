import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, "../.."),
  test: {
    ...base.test,
    include: ["tooling/mcp/*.test.ts"],
    globalSetup: ["tooling/mcp/install.ts"],
    testTimeout: 180_000,
  },
});
