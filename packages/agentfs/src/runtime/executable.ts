import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { finished } from "node:stream/promises";
import { defineTool, type Tool } from "@cambium/protocol";
import * as z from "zod";
import type { TreeTool } from "../tools/path.ts";
import { EXECUTABLE } from "./ceiling.ts";

const MAX_SECONDS = 600;
const MAX_CHARACTERS = 1_000_000;

/** A program on the agent's path, as a tool that runs in the agent's sandbox. */
export function executableTool({ name, file, description }: TreeTool): Tool {
  return defineTool({
    name: EXECUTABLE + name,
    description,
    input: z.object({ args: z.array(z.string()), stdin: z.string().optional() }),
    effects: ({ args }) => [{ kind: "code", language: "tsh", source: [name, ...args].join(" ") }],
    async run({ args, stdin }, { exec, view, signal }) {
      const seen = view?.show(join(realpathSync(dirname(file)), name)) ?? file;
      const program = exec.spawn([seen, ...args], { stdin });
      let output = "";
      let stopped: string | undefined;
      function stop(reason: string): void {
        stopped ??= reason;
        void program.stop();
      }
      const streams = [program.stdout, program.stderr].map((stream) =>
        stream.setEncoding("utf8").on("data", (text: string) => {
          if (output.length < MAX_CHARACTERS) output += text;
          else stop("Stopped, since it printed over a million characters.");
        }),
      );
      const interrupt = (): void => stop("Interrupted.");
      const timer = setTimeout(() => stop(`Stopped after ${MAX_SECONDS} seconds.`), MAX_SECONDS * 1000);
      signal.addEventListener("abort", interrupt);
      const [exit] = await Promise.all([program.exited, Promise.allSettled(streams.map((stream) => finished(stream)))]);
      clearTimeout(timer);
      signal.removeEventListener("abort", interrupt);
      const failure = stopped ?? exit.error ?? (exit.code === 0 ? undefined : `Exit code ${exit.code ?? exit.signal}.`);
      return {
        ok: failure === undefined,
        text: [output.trimEnd(), failure].filter(Boolean).join("\n") || "(no output)",
      };
    },
  });
}
