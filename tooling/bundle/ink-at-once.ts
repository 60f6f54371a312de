import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";

/** CommonJS has no top-level `await`. Ink uses it for its developer tools, and Yoga to start its WebAssembly. */
export function inkAtOnce(): Plugin {
  return {
    name: "ink-at-once",
    transform: {
      filter: { id: /node_modules[\\/](ink[\\/]build[\\/]reconciler|yoga-layout[\\/]dist[\\/]src[\\/]index)\.js$/ },
      handler: (code, id) =>
        id.endsWith("reconciler.js")
          ? code.replaceAll(/^if \(process\.env\['DEV'\] === 'true'\) \{$.*?^\}$/gms, "")
          : code.replace("await loadYoga()", yogaStarted(join(id, "../../binaries/yoga-wasm-base64-esm.js"))),
    },
  };
}

/** Emscripten fills in the object that it is given, and is ready as soon as `instantiateWasm` has called back. */
function yogaStarted(binary: string): string {
  const wasm = /octet-stream;base64,([\w+/=]{100,})/.exec(readFileSync(binary, "utf8"))?.[1];
  if (!wasm) throw new Error(`${binary} no longer holds its WebAssembly. Adapt ink-at-once.ts.`);
  return `((yoga) => (loadYoga(yoga), yoga))({
    instantiateWasm: (imports, receive) =>
      receive(new WebAssembly.Instance(new WebAssembly.Module(Buffer.from("${wasm}", "base64")), imports)),
  })`;
}
