// Nothing that this file loads may import a Cambium package: from source, plain Node could not resolve it.
import { isMainThread } from "node:worker_threads";

if (isMainThread) await (await import("./runtime/serve.ts")).serve(new URL(import.meta.url));
else (await import("./runtime/relay.ts")).relay();
