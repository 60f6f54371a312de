export { JOURNAL_CONFORMANCE } from "./conformance/journal.ts";
export {
  type FinishedProgram,
  type ProcessOptions,
  type ProgramOutput,
  parseJsonLines,
  type RunningProgram,
  startProgram,
} from "./program/process.ts";
export { SAMPLE_FILES, SAMPLE_FIX } from "./program/sample-project.ts";
export { createScratch, type RunOptions, type Scratch, type ScratchOptions } from "./program/scratch.ts";
export { hasBubblewrap } from "./sandbox.ts";
export type { PendingRequest } from "./server/director.ts";
export type { Lookup } from "./server/listings.ts";
export type { ModelServerOptions } from "./server/options.ts";
export {
  type Prompt,
  type RecordedRequest,
  type SeenCall,
  type SeenMessage,
  type SeenResult,
  type SeenTool,
  type TokenUsage,
  WIRES,
  type Wire,
} from "./server/request.ts";
export type { Fault, Reply, Responder, Script, ScriptedCall, Step } from "./server/script.ts";
export { type ModelServer, modelEnv, PROVIDER_OF, startModelServer } from "./server/server.ts";
export { type WaitOptions, waitFor } from "./wait.ts";
export { DIALECTS, type Dialect } from "./wires/format.ts";
