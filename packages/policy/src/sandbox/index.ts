export { type Backend, type Detection, detectSandbox } from "./detect.ts";
export { createFileView } from "./file-view.ts";
export { createSandbox, type SandboxOptions } from "./sandbox.ts";
