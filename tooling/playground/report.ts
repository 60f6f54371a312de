import type { RunResult } from "./result.ts";

const MANY_CALLS = 100;
const SCRIPTED = "These runs replayed a script. They test the harness, and are no score of any model or setting.";

const whole = (value: number | null): string => (value === null ? "?" : Math.round(value).toLocaleString("en-US"));
const dollars = (value: number | null): string => (value === null ? "?" : `$${value.toFixed(4)}`);

export function settingsText({ settings }: Pick<RunResult, "settings">): string {
  const pairs = Object.entries(settings).map(([key, value]) => `${key}=${value}`);
  return pairs.sort().join(" ") || "as configured";
}

/** What deserves a look in the run's trace. */
function flagsOf(run: RunResult): string[] {
  const useless = run.edits.filter(({ saved }) => saved !== null && saved <= 0).length;
  return [
    run.status !== "done" && `${run.status}${run.reason ? `: ${run.reason}` : ""}`,
    run.changed_files === 0 && "no diff",
    run.failed_calls > 0 && `failed calls: ${run.failed_calls}`,
    run.refused_calls > 0 && `refused calls: ${run.refused_calls}`,
    useless > 0 && `edits that saved nothing: ${useless}`,
    run.calls > MANY_CALLS && "many calls",
  ].filter((flag) => flag !== false);
}

/** Markdown. Scripted runs are listed apart, and never counted or compared. */
export function report(results: readonly RunResult[]): string {
  const { real = [], scripted = [] } = Object.groupBy(results, (run) => (run.scripted ? "scripted" : "real"));
  const sections = [
    ...(real.length > 0 ? ["## Summary", summary(real), "Figures are medians.", "## Runs", runs(real)] : []),
    ...(scripted.length > 0 ? ["## Harness checks", SCRIPTED, runs(scripted)] : []),
  ];
  return `${sections.join("\n\n") || "There are no runs."}\n`;
}

function summary(results: readonly RunResult[]): string {
  const groups = Map.groupBy(results, (run) => JSON.stringify([run.task, run.model, settingsText(run)]));
  const rows = [...groups].sort(([a], [b]) => a.localeCompare(b));
  return table(
    ["Task", "Model", "Settings", "Passed", "Steps", "Peak context", "Input", "Cached", "Cost", "Seconds"],
    rows.map(([key, group]) => {
      const middle = (of: (run: RunResult) => number | null): number | null => median(group.map(of));
      return [
        ...JSON.parse(key),
        `${group.filter(({ passed }) => passed).length} of ${group.length}`,
        whole(middle((run) => run.steps)),
        whole(middle((run) => run.peak_tokens)),
        whole(middle((run) => run.input_tokens)),
        whole(middle((run) => run.cache_read_tokens)),
        dollars(middle((run) => run.cost_usd)),
        whole(middle((run) => run.seconds)),
      ];
    }),
  );
}

function runs(results: readonly RunResult[]): string {
  return table(
    ["Run", "Settings", "Verifier", "Steps", "Calls", "Edits", "Peak context", "Cost", "Look at"],
    results.map((run) => [
      run.run,
      settingsText(run),
      run.passed ? "pass" : "FAIL",
      whole(run.steps),
      whole(run.calls),
      Array.from(
        Map.groupBy(run.edits, ({ reason }) => reason),
        ([reason, { length }]) => `${length} ${reason}`,
      ).join(", "),
      whole(run.peak_tokens),
      dollars(run.cost_usd),
      flagsOf(run).join("; "),
    ]),
  );
}

function median(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null).sort((a, b) => a - b);
  const [low, high] = [known[Math.floor((known.length - 1) / 2)], known[Math.floor(known.length / 2)]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

function table(heading: readonly string[], body: readonly string[][]): string {
  const rows = [heading, ...body].map((row) => row.map((cell) => cell.replace(/\s+/g, " ").replace(/[|<]/g, "\\$&")));
  const widths = heading.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}
