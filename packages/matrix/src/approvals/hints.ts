import { type Arrival, reply } from "../arrival.ts";
import { chatOf, keyOf, type Place } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { requestKey } from "./prompt.ts";

const VERDICT = /^(approved?|deny|denied)[.!]*$/i;
const YES_OR_NO =
  /^(y|yes|yep|ok|okay|sure|go ahead|do it|n|no|nope|(👍|👎|✅|❌)[\p{Emoji_Modifier}\p{Variation_Selector}]?)[.!]*$/iu;

type Waiting = { question: { question: string }; place: Place; holdsConversation?: boolean };

/**
 * Words alone answer no request, and an operator who tries them must not be left waiting in silence.
 * Resolves to `true` if the message was such a try, which is then not worth a turn.
 */
export async function hintAtRequest(rooms: Rooms, arrival: Arrival, waiting: readonly Waiting[]): Promise<boolean> {
  const { place, origin, command, message, mention, said } = arrival;
  if (origin.role !== "admin" || command) return false;
  for (const { question, place: asked, holdsConversation } of waiting) {
    if (keyOf(asked) !== keyOf(place)) continue;
    const id = question.question;
    const how = `\`approve ${id}\` or \`deny ${id}\``;
    const prompt = await rooms.host.receipt(chatOf(asked), requestKey(id));
    const quotesIt = prompt !== undefined && prompt === message?.replyTo;
    // While a job waits the conversation goes on, and a "yes" may be for that.
    const heldUp = holdsConversation && (quotesIt || mention === "us" || rooms.isTwosome(place.room));
    if (VERDICT.test(said) || ((quotesIt || heldUp) && YES_OR_NO.test(said))) {
      await reply(rooms, arrival, `Nothing was answered, since an answer has to name its request. Send ${how}.`);
      return true;
    }
    const text = `That has to wait for request ${id}. Send ${how}, or \`!stop\`.`;
    if (heldUp) await rooms.post(place, { key: `behind:${id}`, text, replyTo: arrival.event.id });
  }
  return false;
}
