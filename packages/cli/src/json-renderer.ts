import { createPlainRenderer, type PlainOptions } from "./plain-renderer.ts";
import type { Output, Renderer } from "./renderer.ts";

/** One object a line on stdout. Refusals and failures are named on stderr too, for whoever watches the run. */
export function createJsonRenderer(
  { stdout, stderr }: Output,
  { program }: Pick<PlainOptions, "program"> = {},
): Renderer {
  const problems = createPlainRenderer({ stdout: { write: () => undefined }, stderr }, { problemsOnly: true, program });
  return (event) => {
    if (event.type === "delta" || event.type === "discard" || event.type === "progress") return;
    problems(event);
    stdout.write(`${JSON.stringify(event)}\n`);
  };
}
