export { type Backend, type Detection, detectSandbox } from "./detect.ts";
export { createSandbox, type SandboxOptions } from "./sandbox.ts";
