import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { attachedFile, CambiumError, type Content, decodeTextFile, type InputBody, textOf } from "@cambium/protocol";
import type { Backend, Conversation } from "./backend.ts";

/** What an editor's prompt is to the session: a slash command or a message. */
export async function inputOf(
  blocks: readonly ContentBlock[],
  conversation: Conversation,
  { isCommandLine }: Pick<Backend, "isCommandLine">,
): Promise<InputBody> {
  const content: Content[] = [];
  for (const block of blocks) content.push(await contentOf(block, conversation));
  const hasImage = content.some(({ type }) => type === "image");
  if (!hasImage && textOf(content).trim() === "") throw new CambiumError("failed", "The prompt is empty.");
  const [first] = blocks;
  if (first?.type !== "text" || !isCommandLine(first.text)) return { type: "message", content };

  if (hasImage) throw new CambiumError("failed", "A slash command takes no image. Send the image in a message.");
  const [word = ""] = first.text.trim().toLowerCase().split(/\s/, 1);
  if (conversation.commands.some(({ name, takesText }) => takesText && `/${name}` === word))
    return { type: "command", line: textOf(content) };
  // To any other command, a file that was mentioned is its path.
  const words = blocks.map((block, at) =>
    block.type === "resource" ? placeOf(block.resource.uri) : textOf(content.slice(at, at + 1)),
  );
  return { type: "command", line: words.join("") };
}

async function contentOf(block: ContentBlock, conversation: Conversation): Promise<Content> {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "image":
      return conversation.storeImage(Buffer.from(block.data, "base64"), "The attachment");
    case "resource_link":
      // The model reads it with a tool, and so through the gate.
      return { type: "text", text: placeOf(block.uri) };
    case "resource": {
      const { resource } = block;
      const place = placeOf(resource.uri);
      if ("text" in resource) return attachedFile(place, resource.text);
      const bytes = Buffer.from(resource.blob, "base64");
      if (resource.mimeType?.startsWith("text/")) return attachedFile(place, decodeTextFile(bytes));
      if (/^image\/(?!svg)/.test(resource.mimeType ?? "")) return conversation.storeImage(bytes, place);
      return attachedFile(place, `(${bytes.length} bytes of ${resource.mimeType ?? "binary data"}, not shown)`);
    }
    default:
      throw new CambiumError("failed", `A prompt cannot hold ${block.type}. Send text, files or images.`);
  }
}

/** A selection's lines are in the fragment, as in `#L3:9`. */
function placeOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}
