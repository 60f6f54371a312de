import { expect, test } from "vitest";
import { HAS_PTY } from "../terminal/pty.ts";
import { soakTerminal } from "../terminal/soak.ts";

test.skipIf(!HAS_PTY)(
  "a terminal session that is killed at random moments always resumes, and no tool runs twice",
  async () => {
    const report = await soakTerminal({ seed: 7, kills: 8, wire: "anthropic" });
    expect(report.problems).toEqual([]);
    expect(report.kills).toBe(8);
    expect(report.toolRuns).toBeGreaterThan(8);
    expect(report.folds).toBeGreaterThan(0);
  },
  240_000,
);
