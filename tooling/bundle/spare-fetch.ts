import { join } from "node:path";
import type { Plugin } from "rolldown";

const STAND_INS = join(import.meta.dirname, "fetch-stand-ins.ts");
const OWN_HEADERS = 'getOwnPropertyDescriptor(name === "Headers" ? { Headers } : globalThis, name)';
const IS_WEB_STREAM = /(typeof )?globalThis\.ReadableStream( !== 'undefined')?(?= &&\s+(options\.)?body instanceof)/g;

/**
 * Merely naming `Headers`, `Response` or `FormData` makes Node load undici and HTTP/2, a quarter of the time to the
 * first request. The providers' SDKs name them, but send through Cambium's transport, so they get stand-ins.
 */
export function spareFetch(): Plugin {
  return {
    name: "spare-fetch",
    transform: {
      filter: { id: /node_modules[\\/](openai|@anthropic-ai[\\/]sdk)[\\/]/, code: /\b(Headers|Response|FormData)\b/ },
      handler: (code) =>
        `import { FormData, Headers, Response } from ${JSON.stringify(STAND_INS)};` +
        // Asking for the global's descriptor loads it too.
        code
          .replaceAll("getOwnPropertyDescriptor(globalThis, name)", OWN_HEADERS)
          // Web streams are slow to load too, and no body that Cambium posts is one.
          .replaceAll(IS_WEB_STREAM, "false"),
    },
  };
}
