import { fingerprint } from "../../server/prefix.ts";
import type { Circumstances } from "../format.ts";
import { Refusal } from "../refusal.ts";
import { blocksOf, type MessagesBody } from "./body.ts";

/** It holds no secret and needs no state, so a session can go on against another server. */
export function sign(thinking: string, prefixHash: string): string {
  return fingerprint(`thinking:${thinking}`) + prefixHash;
}

export function checkSignatures(body: MessagesBody, { prefixes, replayed }: Circumstances): void {
  let position = (body.tools?.length ?? 0) + blocksOf(body.system).length;
  // Neighbouring thinking blocks of one reply are all bound to what came before the first.
  let beforeRun = prefixes[position - 1]?.hash ?? "";
  for (const block of body.messages.flatMap(({ content }) => blocksOf(content))) {
    const before = prefixes[position - 1]?.hash ?? "";
    const prefix = prefixes[position++];
    if (block.type !== "thinking" && block.type !== "redacted_thinking") {
      beforeRun = prefix?.hash ?? "";
      continue;
    }
    const [field, signature, text] =
      block.type === "thinking" ? ["signature", block.signature, block.thinking] : ["data", block.data, ""];
    if (signature === sign(text, beforeRun) || signature === sign(text, before) || replayed(signature)) continue;
    const invalid = `${prefix?.segment.path}: Invalid \`${field}\` in \`${block.type}\` block`;
    const genuine = signature.startsWith(sign(text, ""));
    throw new Refusal(genuine ? `${invalid}. The block is bound to a different conversation.` : invalid);
  }
}
