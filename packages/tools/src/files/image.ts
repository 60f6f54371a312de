import { readFile } from "node:fs/promises";
import { formatSize, type ToolOutput } from "@cambium/protocol";
import { failure } from "./failure.ts";

// Anthropic's limits, the tightest: 5 MB after base64, and 8,000 pixels a side.
const MAX_BYTES = 3_750_000;
const MAX_SIDE = 8000;

/** The formats that every provider takes, by the hex of their first bytes. */
const SIGNATURES = {
  png: /^89504e470d0a1a0a/,
  jpeg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
};

export type ImageFormat = keyof typeof SIGNATURES;

export function imageFormat(head: Buffer): ImageFormat | undefined {
  const hex = head.toString("hex", 0, 12);
  return (Object.keys(SIGNATURES) as ImageFormat[]).find((format) => SIGNATURES[format].test(hex));
}

export async function readImage(file: string, path: string, size: number, format: ImageFormat): Promise<ToolOutput> {
  requireSize(size, path);
  return imageOutput(await readFile(file), path, format);
}

/** An image that a provider rejects would fail every later request too, so a doubtful one is never sent. */
export async function imageOutput(bytes: Buffer, name: string, format: ImageFormat): Promise<ToolOutput> {
  requireSize(bytes.length, name);
  const kind = `${format.toUpperCase()} image`;
  const { width, height } = await dimensions(bytes);
  if (!width || !height || !isComplete(bytes, format)) throw failure(`${name} is a damaged or incomplete ${kind}.`);
  if (Math.max(width, height) > MAX_SIDE) throw tooLarge(name, `${width}×${height} pixels`, `${MAX_SIDE} a side`);
  const text = `${name}: ${kind}, ${width}×${height}, ${formatSize(bytes.length)}`;
  return { text, images: [{ mediaType: `image/${format}`, bytes }], display: { summary: text } };
}

function requireSize(size: number, name: string): void {
  if (size > MAX_BYTES) throw tooLarge(name, formatSize(size), `${MAX_BYTES / 1e6} MB`);
}

function tooLarge(name: string, measure: string, limit: string): Error {
  return failure(`${name} is an image of ${measure}, over the ${limit} that models accept. Read a scaled-down copy.`);
}

async function dimensions(bytes: Buffer): Promise<{ width?: number | undefined; height?: number | undefined }> {
  const { imageMeta } = await import("image-meta");
  try {
    return imageMeta(bytes);
  } catch {
    return {};
  }
}

function isComplete(bytes: Buffer, format: ImageFormat): boolean {
  switch (format) {
    case "png":
      return bytes.includes("IEND");
    case "jpeg":
      return bytes.includes("ffd9", bytes.indexOf("ffda", 0, "hex"), "hex");
    case "gif":
      return bytes.includes("003b", -16, "hex");
    case "webp":
      return bytes.readUInt32LE(4) + 8 <= bytes.length;
  }
}
