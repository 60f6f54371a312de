import { createEvaluator } from "./runtime/evaluator.ts";
import type { JsOptions } from "./settings.ts";
import { createTranscript } from "./transcript.ts";
import { type Workspace, watchLimits } from "./workspace.ts";

/** A workspace inside this process. Its variables stay out of `globalThis`, and the host's console is left alone. */
export function startInProcess(cwd: string, { settings, objects = {} }: JsOptions): Workspace {
  const transcript = createTranscript();
  let onOutput: ((text: string) => void) | undefined;
  const evaluator = createEvaluator(
    { cwd, libpath: settings.run_js_worker_options.libpath, limits: settings.workspace },
    (text) => {
      transcript.add(text);
      onOutput?.(text);
    },
    objects,
  );
  return {
    lost: undefined,
    async run(cell, limits) {
      const watch = watchLimits(limits);
      onOutput = limits.onOutput;
      const running = evaluator.run(cell);
      const first = await Promise.race([running, watch.reached]);
      watch.release();
      onOutput = undefined;
      if (typeof first !== "string") return { ...first, output: transcript.take() };
      evaluator.interrupt();
      return { ...(await running), output: transcript.take(), stopped: first };
    },
    close: async () => evaluator.close(),
  };
}
