// Nothing that this file loads may import a Cambium package: from source, plain Node could not resolve it.
import { isMainThread } from "node:worker_threads";

if (isMainThread) void import("./runtime/serve.ts").then(({ serve }) => serve(new URL(import.meta.url)));
else void import("./runtime/relay.ts").then(({ relay }) => relay());
