import { readFileSync } from "node:fs";
import { createScratch, modelEnv, type RunningProgram, type Scratch, type Wire, waitFor } from "@cambium/testkit";
import { freePort } from "../config/free-port.ts";
import { buildTinyModel } from "./tiny-model.ts";

export const MODEL = "tiny";

/** A real model server on loopback, with the tiny model and a home of its own. */
export interface RealServer {
  url: string;
  env(wire?: Wire): Record<string, string>;
  stop(): Promise<void>;
}

export async function startLlamaCpp(program: string, window: number): Promise<RealServer> {
  const scratch = scratchWithModel();
  const port = await freePort();
  const flags = {
    model: "tiny.gguf",
    alias: MODEL,
    host: "127.0.0.1",
    port,
    "ctx-size": window,
    parallel: 1,
    threads: 1,
  };
  const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
  return whenReady(scratch, scratch.start(program, [...args, "--jinja", "--offline"]), port, "/health");
}

export async function startOllama(program: string): Promise<RealServer> {
  const scratch = scratchWithModel();
  const port = await freePort();
  // The default window grows with video memory; this is what a small machine gets.
  const env = { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1", OLLAMA_CONTEXT_LENGTH: "4096" };
  const server = await whenReady(scratch, scratch.start(program, ["serve"], { env }), port, "/api/version");
  scratch.write("Modelfile", readFileSync(new URL("./Modelfile", import.meta.url)));
  const created = await scratch.run(program, ["create", MODEL], { env });
  if (created.code === 0) return server;
  await server.stop();
  throw new Error(`Ollama could not load the model:\n${created.stderr}`);
}

function scratchWithModel(): Scratch {
  return createScratch({ git: false, files: { "tiny.gguf": buildTinyModel() } });
}

async function whenReady(scratch: Scratch, running: RunningProgram, port: number, probe: string): Promise<RealServer> {
  const url = `http://127.0.0.1:${port}`;
  let ended = false;
  void running.exited.then(() => {
    ended = true;
  });
  async function stop(): Promise<void> {
    // SIGTERM, so that Ollama takes its runner with it.
    await running.kill("SIGTERM");
    await scratch.remove();
  }
  const answers = async (): Promise<boolean> => (await fetch(url + probe).catch(() => undefined))?.ok ?? false;
  await waitFor(() => ended || answers(), { timeoutMs: 120_000 }).catch(() => {});
  if (await answers()) return { url, env: (wire = "chat") => modelEnv(wire, url, MODEL), stop };
  await stop();
  throw new Error(`The server did not start:\n${running.stderr}`);
}
