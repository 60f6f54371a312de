import { CambiumError } from "@cambium/protocol";

/** The media type of an image that every provider takes. Anything else is rejected with the reason. */
export async function checkImage(bytes: Buffer, name: string): Promise<string> {
  const { imageFormat, imageOutput } = await import("./image.ts");
  const format = imageFormat(bytes);
  if (!format) throw new CambiumError("failed", `${name} is not a PNG, JPEG, GIF or WebP image. Convert it first.`);
  await imageOutput(bytes, name, format);
  return `image/${format}`;
}
