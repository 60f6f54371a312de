import type { Question } from "@cambium/protocol";
import { fitsOneEvent } from "../posts/content.ts";
import { escapeHtml } from "../posts/html.ts";
import type { RoomPost } from "../rooms.ts";

/** Names the request in its prompt, which is how a reaction finds it. */
export const REQUEST_MARK = "org.cambium.request";

export interface PromptOptions {
  /** Such as `Job 1a2b`. */
  asker: string;
  /** The people who can answer. */
  operators: string[];
  /** Whether reactions have to be encrypted, which in most clients they are not. */
  encrypted: boolean;
  /** A terminal shows the question too. */
  inTerminal?: boolean;
}

/** The key that a request's prompt is posted under. */
export const requestKey = (id: string): string => `request:${id}`;

export function whereToReview(inTerminal = false): string {
  return inTerminal ? "in the terminal" : "with `cambium jobs review` on the bot's machine";
}

/** The whole call, neither masked nor shortened. One that cannot be shown so is `local`, and none of it is shown. */
export function promptOf(asked: Question, options: PromptOptions): { post: RoomPost; local: boolean } {
  const { question: id, name, reason } = asked;
  const { asker, operators, encrypted } = options;
  const style = { key: requestKey(id), mentions: operators, loud: true, fields: { [REQUEST_MARK]: id } };
  const pills = operators.map((user) => `<a href="https://matrix.to/#/${escapeHtml(user)}">${escapeHtml(user)}</a> `);

  function compose(why: string, call: string | undefined, how: string): RoomPost {
    const opening = visible(`${asker} asks to run ${name} (request ${id}). ${why}`);
    const code = call === undefined ? "" : `<pre><code>${escapeHtml(call)}</code></pre>`;
    const text = [
      [...operators, opening].join(" "),
      ...(call === undefined ? [] : [call]),
      how.replaceAll("`", ""),
    ].join("\n\n");
    return {
      ...style,
      text,
      exact: text,
      html: `<p>${pills.join("")}${escapeHtml(opening)}</p>${code}<p>${how.replace(/`(.*?)`/g, "<code>$1</code>")}</p>`,
    };
  }

  // Later lines are indented, so that no value can pass for another argument.
  const lines = Object.entries(asked.arguments).map(([key, value]) =>
    `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`.replaceAll("\n", "\n  "),
  );
  const how = `Send \`approve ${id}\` or \`deny ${id}\`${encrypted ? " as a message." : ", or react with 👍 or 👎."}`;
  const whole = compose(reason, visible(lines.join("\n")) || "(no arguments)", how);
  if (!asked.localOnly && fitsOneEvent(whole.text, whole)) return { post: whole, local: false };
  const why = asked.localOnly ? "The call holds a credential." : "The call is too large to show here in full.";
  const instead = `Review it ${whereToReview(options.inTerminal)}${asked.localOnly ? "" : `, or send \`deny ${id}\``}.`;
  return { post: compose(why, undefined, instead), local: true };
}

/** Control and direction characters would let a call read as something that it is not. */
function visible(text: string): string {
  const spelt = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text.replace(/[^\P{Cc}\n\t]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, spelt);
}
