// Runs before the environment is cleaned, because an install needs the user's proxy and certificates.
import type { TestProject } from "vitest/node";
import { type ProgramName, provideProgram } from "./programs.ts";

declare module "vitest" {
  interface ProvidedContext extends Record<ProgramName, string> {}
}

export default function setup(project: TestProject): void {
  project.provide("llama-server", provideProgram("llama-server"));
  project.provide("ollama", provideProgram("ollama"));
}
