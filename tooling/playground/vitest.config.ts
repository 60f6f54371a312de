import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, "../.."),
  test: { ...base.test, include: ["tooling/playground/harness.test.ts"], testTimeout: 300_000 },
});
