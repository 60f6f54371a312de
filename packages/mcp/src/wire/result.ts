import type { Image, ToolOutput } from "@cambium/protocol";
import type { CallToolResult } from "@modelcontextprotocol/client";

const MOST_IMAGES = 8;
/** Five megabytes once in base64, which is the smallest limit among the providers. */
const MOST_IMAGE_BYTES = 3_750_000;

const SIGNATURES: [mediaType: string, start: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^47494638/],
  ["image/webp", /^52494646.{8}57454250/],
];

export function outputOf({ content = [], structuredContent, isError }: CallToolResult): ToolOutput {
  const images: Image[] = [];

  /** A provider refuses every later request over one image that is not what it claims, so the bytes decide. */
  function attach(base64: string, claimed = "binary data"): string {
    const bytes = Buffer.from(base64, "base64");
    const start = bytes.subarray(0, 12).toString("hex");
    const [mediaType] = SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
    if (!mediaType) return `[${claimed}, ${bytes.length} bytes, cannot be shown]`;
    if (bytes.length > MOST_IMAGE_BYTES || images.length === MOST_IMAGES)
      return `[${mediaType}, ${bytes.length} bytes, not shown: the limit is ${MOST_IMAGES} images of 3.75 MB]`;
    return `[image ${images.push({ mediaType, bytes })}]`;
  }

  const parts = content.map((block) => {
    if (block.type === "text") return block.text;
    if (block.type === "image" || block.type === "audio") return attach(block.data, block.mimeType);
    if (block.type === "resource_link") return `${block.name} <${block.uri}> ${block.description ?? ""}`.trimEnd();
    const { resource } = block;
    return `<${resource.uri}>\n${"text" in resource ? resource.text : attach(resource.blob, resource.mimeType)}`;
  });
  // Servers are told to repeat structured content as text, so it is added only where they have not.
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text"))
    parts.push(JSON.stringify(structuredContent));
  return { text: parts.join("\n"), ok: !isError, images };
}
