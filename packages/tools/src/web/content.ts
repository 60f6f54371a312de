import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf, type ToolOutput } from "@cambium/protocol";
import { imageFormat, imageOutput } from "../files/image.ts";
import type { WebResponse } from "./exchange.ts";

const BOMS = { "utf-8": "\xef\xbb\xbf", "utf-16le": "\xff\xfe", "utf-16be": "\xfe\xff" };

/** A response's body as the model should read it. */
export async function readContent(
  { bytes, headers, truncated }: WebResponse,
  url: string,
  raw: boolean,
  signal: AbortSignal,
): Promise<Pick<ToolOutput, "text" | "images">> {
  const type = headers["content-type"] ?? "";
  const start = bytes.toString("latin1", 0, 4096);
  // By its bytes: a server's word for the type is often wrong, and a provider rejects a mislabelled image.
  const format = imageFormat(bytes);
  if (format && truncated) return { text: "" };
  if (format) return imageOutput(bytes, "The response", format).catch((error) => ({ text: messageOf(error) }));

  const isHtml = type ? /html/i.test(type) : /^\s*<(!doctype html|html)/i.test(start);
  const text = decode(bytes, charsetOf(type, start, isHtml), truncated);
  if (start.startsWith("%PDF-") || text.slice(0, 4096).includes("\0")) {
    return { text: "The content is binary and is not shown." };
  }
  if (raw || !isHtml || text === "") return { text };
  return toMarkdown(text, url, signal).then(
    (markdown) => ({ text: markdown || "The page has no text; it may need JavaScript. raw: true shows its source." }),
    (error) => ({ text: `The page could not be converted (${messageOf(error)}), so this is its source.\n\n${text}` }),
  );
}

function charsetOf(type: string, start: string, isHtml: boolean): string | undefined {
  const inside = isHtml ? /<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)/i : /^<\?xml[^>]+encoding=["']([\w-]+)/;
  return (
    Object.entries(BOMS).find(([, bom]) => start.startsWith(bom))?.[0] ??
    /charset\s*=\s*["']?([\w-]+)/i.exec(type)?.[1] ??
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    inside.exec(start)?.[1]?.replace(/^utf-16.*/i, "utf-8")
  );
}

function decode(bytes: Buffer, charset: string | undefined, truncated: boolean): string {
  for (const [label, fatal] of [
    [charset ?? "utf-8", !charset],
    ["utf-8", true],
  ] as const) {
    try {
      // Streaming holds back a character that the size limit cut in two.
      return new TextDecoder(label, { fatal }).decode(bytes, { stream: truncated });
    } catch {
      // The label is unknown, or the bytes are not UTF-8.
    }
  }
  return new TextDecoder("windows-1252").decode(bytes);
}

/** In a thread, so that a hostile page can neither freeze the program nor outlast the time limit. */
async function toMarkdown(html: string, url: string, signal: AbortSignal): Promise<string> {
  const worker = new Worker(new URL(`./markdown.worker${extname(import.meta.url)}`, import.meta.url), {
    workerData: { html, url },
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  try {
    const [markdown] = await once(worker, "message", { signal });
    return markdown;
  } finally {
    void worker.terminate();
  }
}
