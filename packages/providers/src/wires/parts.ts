import type { BlobId, Content, ImageBlock, Message } from "@cambium/protocol";
import type { Plan } from "./adapter.ts";
import { isBlank } from "./body.ts";

export type ImagePart = { type: "image"; mediaType: string; base64: string };
export type Part = { type: "text"; text: string } | ImagePart;

const SIGNATURES: readonly (readonly [string, RegExp])[] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

/** Never empty and never blank. An image that cannot be sent becomes a line that says why. */
export function partsOf(
  content: readonly Content[],
  images: ReadonlyMap<BlobId, Uint8Array | undefined>,
  plan: Plan,
): Part[] {
  const parts = content.flatMap((block): Part[] => {
    if (block.type === "image") return [imagePart(block, images.get(block.blob), plan)];
    return isBlank(block.text) ? [] : [{ type: "text", text: block.text }];
  });
  return parts.length > 0 ? parts : [{ type: "text", text: "(empty)" }];
}

function imagePart(block: ImageBlock, stored: Uint8Array | undefined, { traits, refusedImages }: Plan): Part {
  const omitted = (why: string): Part => ({ type: "text", text: `[An image was left out: ${why}.]` });
  if (traits.images === false) return omitted("this model does not take images");
  if (refusedImages.has(block.blob)) return omitted("the provider refused it");
  if (!stored?.length) return omitted("it is no longer stored");
  const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  const head = bytes.toString("latin1", 0, 12);
  // Anthropic rejects an image whose declared type is not its real one, and file names often lie.
  const known =
    SIGNATURES.find(([, magic]) => magic.test(head)) ?? SIGNATURES.find(([type]) => type === block.mediaType);
  if (!known) return omitted("it is not a PNG, JPEG, GIF or WebP");
  return { type: "image", mediaType: known[0], base64: bytes.toString("base64") };
}

export function imagesOf(messages: readonly Message[]): BlobId[] {
  return messages
    .flatMap((message) =>
      message.role === "user" ? message.content : Object.values(message.results).flatMap(({ content }) => content),
    )
    .flatMap((block) => (block.type === "image" ? [block.blob] : []));
}

export function textIn(parts: readonly Part[]): string {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

export function imagesIn(parts: readonly Part[]): ImagePart[] {
  return parts.filter((part) => part.type === "image");
}

export function dataUrl({ mediaType, base64 }: ImagePart): string {
  return `data:${mediaType};base64,${base64}`;
}
