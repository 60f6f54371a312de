import { type CommandResult, messageOf } from "@cambium/protocol";

export type Finding =
  | { status: "ok"; text: string }
  /** Cambium works in spite of a warning, and not in spite of a failure. */
  | { status: "warn" | "fail"; text: string; fix: string };

/** One line of `doctor`. A check that throws has failed, and its error says what to do. */
export interface Check {
  name: string;
  run(): Promise<Finding | readonly Finding[]>;
}

/** Runs all checks at once and reports them in order. */
export async function runChecks(checks: readonly Check[]): Promise<CommandResult> {
  const settled = checks.map(async ({ name, run }) => {
    const found = await run().catch((error: unknown) => failureOf(error));
    return [found].flat().map((finding) => ({ name, ...finding }));
  });
  const findings = (await Promise.all(settled)).flat();
  const width = Math.max(...findings.map(({ name }) => name.length));
  const margin = `\n${" ".repeat(width + 8)}`;
  const lines = findings.map((finding) => {
    const text = "fix" in finding ? `${finding.text}\nFix: ${finding.fix}` : finding.text;
    return `${finding.status.padEnd(4)}  ${finding.name.padEnd(width)}  ${text.replaceAll("\n", margin)}`;
  });
  return { text: lines.join("\n"), ok: findings.every(({ status }) => status !== "fail"), data: findings };
}

/** Cambium's errors give the cause in their first sentence and the remedy after it. */
export function failureOf(
  error: unknown,
  fallback = "Correct that, and run this again.",
): Extract<Finding, { fix: string }> {
  const message = messageOf(error);
  const [, text = message, fix = fallback] = /^(.+?\.)\s+([A-Z].*)$/s.exec(message) ?? [];
  return { status: "fail", text, fix };
}
