import { buffer } from "node:stream/consumers";
import { deserialize, serialize } from "node:v8";
import type { ToolOutput } from "@cambium/protocol";
import type { Order, Report } from "./order.ts";

async function carryOut(order: Order): Promise<ToolOutput> {
  // An interrupt ends the whole process.
  const { signal } = new AbortController();
  if (order.kind === "fetch") return (await import("../web/fetch-url.ts")).fetchUrl(order.input, order.web, signal);
  if (order.kind === "search")
    return (await import("../web/search.ts")).search(order.input, order.service, order.web, signal);
  await (await import("../files/atomic-write.ts")).writeBytes(order.file, order.bytes);
  return { text: "" };
}

void buffer(process.stdin)
  .then((order) => carryOut(deserialize(order)))
  .then(
    (output): Report => ({ output }),
    (error: Error): Report => ({ error: error.message }),
  )
  .then((report) => process.stdout.write(serialize(report), () => process.exit(0)));
