import { format } from "node:util";
import type { Log } from "@cambium/protocol";
import { logger as globalLogger, type Logger } from "matrix-js-sdk/lib/logger.js";

/** The SDK reports routine events as warnings, and what matters reaches us as a failure, so all of it is detail. */
export function sdkLogger(log: Log): Logger {
  const ignore = (): void => {};
  const detail = (...parts: unknown[]): void => log.debug({ source: "matrix-js-sdk" }, format(...parts));
  const logger = { trace: ignore, debug: ignore, info: ignore, warn: detail, error: detail, getChild: () => logger };
  // Parts of the SDK write to the console through its global logger, whatever the client was given.
  Object.assign(globalLogger, logger, { log: ignore });
  return logger;
}
