import {
  type BlobId,
  type Content,
  isJsonObject,
  type Json,
  type JsonObject,
  type Message,
  modelKey,
  resultOf,
} from "@cambium/protocol";
import type { Wire } from "../catalog.ts";
import { sameModel } from "../models/name.ts";
import type { Plan } from "./adapter.ts";
import { isBlank, toItems } from "./body.ts";
import { imagesOf, type Part, partsOf } from "./parts.ts";
import { wireName } from "./tool-name.ts";

/** `data` is present only when this wire wrote it for this model. */
export type WireBlock = { data: JsonObject | undefined } & (
  | { type: "text" | "thinking"; text: string }
  | { type: "opaque" }
  | { type: "call"; id: string; name: string; arguments: JsonObject; failed: boolean; result: Part[] }
);
export type WireCall = Extract<WireBlock, { type: "call" }>;

/** How a wire spells a conversation. What it is given is already valid, so it only has to rename things. */
export interface Dialect {
  wire: Wire;
  legalId: RegExp;
  user(parts: Part[]): object[];
  /** There is at least one block, and the last is not reasoning. */
  step(blocks: WireBlock[], plan: Plan): object[];
}

interface Encoded {
  message: Message;
  run: Buffer;
  ids: string[];
  /** Whose words the conversation ends with, up to and including this message. */
  last: "user" | "assistant";
  /** Whether those words are a message in the `tool` role. */
  endsWithResult: boolean;
}

interface Transcript {
  variant: string;
  encoded: Encoded[];
  ids: Set<string>;
}

/** Providers want a user's turn first, last and between any two replies. */
const PROMPT_TO_GO_ON: Part[] = [{ type: "text", text: "Continue." }];
const SHORT_ID = /^[A-Za-z0-9]{9}$/;

/** Keyed by a conversation's first message, so that an encoding lives exactly as long as its conversation. */
const transcripts = new WeakMap<Message, Transcript>();

/**
 * One run of items for each message, and one more if the conversation must be handed back to the model.
 * Only messages after those that the previous request began with are encoded.
 */
export async function encodeMessages(plan: Plan, dialect: Dialect): Promise<Buffer[]> {
  const { messages, traits } = plan;
  const variant = [
    dialect.wire,
    modelKey(plan.model),
    traits.images,
    traits.echo_reasoning,
    traits.shortIds,
    traits.replyAfterResults,
    traits.signedCalls,
    traits.staleSignatures,
    traits.staleSearches,
    plan.refusedImages.size,
  ].join();
  const transcript = checkOut(messages, variant);
  const { encoded } = transcript;
  const fresh = messages.slice(encoded.length);
  const images = new Map<BlobId, Uint8Array | undefined>();
  for (const blob of imagesOf(fresh)) images.set(blob, await plan.readBlob(blob).catch(() => undefined));
  for (const message of fresh) encoded.push(encodeMessage(message, transcript, plan, dialect, images));
  if (messages[0]) transcripts.set(messages[0], transcript);

  const runs = encoded.map(({ run }) => run);
  if (encoded.at(-1)?.last !== "user") runs.push(toItems(dialect.user(PROMPT_TO_GO_ON)));
  return runs;
}

/** Takes the transcript out of the cache, so that a request running beside this one cannot change it. */
function checkOut(messages: readonly Message[], variant: string): Transcript {
  const [first] = messages;
  const kept = first && transcripts.get(first);
  if (!first || kept?.variant !== variant) return { variant, encoded: [], ids: new Set() };
  transcripts.delete(first);
  const changed = kept.encoded.findIndex(({ message }, index) => message !== messages[index]);
  if (changed >= 0) for (const { ids } of kept.encoded.splice(changed)) for (const id of ids) kept.ids.delete(id);
  return kept;
}

function encodeMessage(
  message: Message,
  transcript: Transcript,
  plan: Plan,
  dialect: Dialect,
  images: ReadonlyMap<BlobId, Uint8Array | undefined>,
): Encoded {
  const parts = (content: readonly Content[]): Part[] => partsOf(content, images, plan);
  const afterResult = transcript.encoded.at(-1)?.endsWithResult ?? false;
  if (message.role === "user") {
    const items = [...(afterResult ? replyToResults(dialect, plan) : []), ...dialect.user(parts(message.content))];
    return { message, run: toItems(items), ids: [], last: "user", endsWithResult: false };
  }
  const own = sameModel(message.model, plan.model);
  const legal = plan.traits.shortIds ? SHORT_ID : dialect.legalId;
  const all = message.blocks.flatMap((block): WireBlock[] => {
    const refused = plan.traits.staleSearches && (block.type === "text" || block.type === "opaque");
    const mine = own && !refused ? dataFor(dialect.wire, block.data) : undefined;
    if (block.type === "text") return isBlank(block.text) ? [] : [{ type: "text", text: block.text, data: mine }];
    if (block.type !== "call") return mine ? [{ ...block, data: mine }] : [];
    const { outcome, content } = resultOf(message, block.label);
    const id = claimId(block.id, block.label, legal, transcript.ids);
    const name = wireName(block.name);
    return [{ ...block, id, name, data: mine, failed: outcome !== "ok", result: parts(content) }];
  });
  // Providers reject reasoning that leads to nothing.
  const blocks = all.slice(0, all.findLastIndex((block) => block.type !== "thinking") + 1);
  const ids = blocks.flatMap((block) => (block.type === "call" ? [block.id] : []));
  const items = [
    ...(transcript.encoded.at(-1)?.last === "user" ? [] : dialect.user(PROMPT_TO_GO_ON)),
    ...(blocks.length > 0 ? dialect.step(blocks, plan) : []),
  ];
  const spokeLast = blocks.length > 0 && ids.length === 0;
  const final = items.at(-1);
  const endsWithResult = final ? "role" in final && final.role === "tool" : afterResult;
  return { message, run: toItems(items), ids, last: spokeLast ? "assistant" : "user", endsWithResult };
}

/** What must stand between results and a user's message, which for most providers is nothing. */
export function replyToResults(dialect: Dialect, plan: Plan): object[] {
  return plan.traits.replyAfterResults
    ? dialect.step([{ type: "text", text: "I have the results.", data: undefined }], plan)
    : [];
}

function dataFor(wire: Wire, data: Json | undefined): JsonObject | undefined {
  const mine = isJsonObject(data) ? data[wire] : undefined;
  return isJsonObject(mine) ? mine : undefined;
}

/** Models do better with the ids that they made, so one is replaced only if it is illegal here or already taken. */
function claimId(given: string, label: string, legal: RegExp, taken: Set<string>): string {
  let id = given;
  for (let tries = 0; !legal.test(id) || taken.has(id); tries++) {
    // Nine letters and digits suit every provider.
    id = `c${(Number(label.slice(1)) + tries * 36 ** 6).toString(36).padStart(8, "0")}`;
  }
  taken.add(id);
  return id;
}

/** For a wire whose replies hold one text. */
export function proseIn(blocks: readonly WireBlock[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("");
}
