// Tests must never see the developer's keys, proxies or agent files.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const KEPT = /^(PATH|CI|NODE_ENV|SystemRoot|VITEST.*)$/;
const outerTemp = tmpdir();
const scratch = realpathSync(mkdtempSync(join(outerTemp, "cambium-test-")));

for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
process.env.LANG = "C.UTF-8";
process.env.HOME = mkdtempSync(join(scratch, "home-"));
process.env.TMPDIR = scratch;
// Each test has a temp folder of its own, where the built program would otherwise compile itself afresh.
process.env.NODE_COMPILE_CACHE = join(import.meta.dirname, "../../.cache/compiled");

afterAll(() => {
  process.env.TMPDIR = outerTemp;
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
