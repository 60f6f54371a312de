import { printableLine } from "../../printable-line.ts";
import { createEditor, draftOf, layOut } from "../input/draft.ts";
import type { Key } from "../input/keys.ts";
import { clip, hang, linesOf, paragraph, widthOf } from "../text/cells.ts";
import { bold, cyan, dim } from "../text/style.ts";
import type { Choice, Field, Size, View } from "./terminal.ts";

/** Takes the keyboard from the prompt until it is settled. */
export interface Dialog {
  view(size: Size): View;
  /** `false` hands the key on to the prompt. */
  press(key: Key): boolean;
}

const MOST_OPTIONS = 10;
/** A key that comes this soon after a dialog appears was not meant for it. */
export const READING_MS = 400;
const DISMISS = ["escape", "ctrl+c"];
export const STEPS: Record<string, 1 | -1> = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1 };

/** The first of `count` items to show in `room` rows, so that the selected one is among them. */
export function windowStart(selected: number, count: number, room: number): number {
  return Math.max(0, Math.min(selected - (room >> 1), count - room));
}

/** What each option is numbered, or nothing for one that has no number among others that do. */
export function numbersOf({ options }: Choice): string[] {
  const own = options.some(({ number }) => number !== undefined);
  return options.map(({ number }, at) => String(own ? (number ?? "") : at + 1));
}

/** The positions of the options that a search finds: by number first, then by every word. */
export function matches(choice: Choice, query: string): number[] {
  const words = query.toLowerCase().split(/\s+/);
  const found = choice.options.flatMap(({ label }, at) =>
    words.every((word) => label.toLowerCase().includes(word)) ? [at] : [],
  );
  const numbered = numbersOf(choice).flatMap((number, at) => (number !== "" && number === query ? [at] : []));
  return [...new Set([...numbered, ...found])];
}

/** `unmatched` gets a search that was entered although it found nothing, which was probably meant as a message. */
export function picker(
  choice: Choice,
  settle: (at: number | undefined) => void,
  unmatched?: (text: string) => void,
): Dialog {
  const { title, options } = choice;
  const searchable = options.every(({ key }) => key === undefined);
  const numbers = numbersOf(choice);
  const digits = numbers.reduce((most, { length }) => Math.max(most, length), 0);
  const search = createEditor();
  let shownAt: number | undefined;
  let found = matches(choice, "");
  let selected = 0;

  function optionRow(at: number, width: number): string {
    const { label = "", key } = options[at] ?? {};
    const number = (numbers[at] ? `${numbers[at]}. ` : "").padStart(digits + 2);
    const hint = key ? ` (${key})` : "";
    const text = clip(linesOf(label).join(" "), width - 2 - number.length - hint.length);
    return (at === found[selected] ? cyan(`› ${number}${text}`) : `  ${dim(number)}${text}`) + dim(hint);
  }

  function type(key: Key): void {
    search.press(key.name === "paste" ? { name: "text", text: printableLine(key.text, 20_000) } : key);
    found = matches(choice, search.draft.text);
    selected = 0;
  }

  return {
    view({ columns, rows }) {
      shownAt ??= performance.now();
      const titles = choice.columns ? [dim(clip(" ".repeat(digits + 4) + linesOf(choice.columns)[0], columns))] : [];
      const room = Math.max(1, Math.min(MOST_OPTIONS, rows - 2 - titles.length));
      const start = windowStart(selected, found.length, room);
      const list = found.slice(start, start + room).map((at) => optionRow(at, columns));
      const heading = `  ${bold(printableLine(title, 200))}`;
      if (!searchable) return { rows: [heading, ...list], cursor: { x: 0, y: 1 + selected - start } };
      const { text, at } = search.draft;
      const more = found.length > room ? `${selected + 1} of ${found.length} · ` : "";
      const help = dim(
        `  ${found.length === 0 ? "Nothing matches · " : more}type a number or search · enter picks · esc cancels`,
      );
      return {
        rows: [`${heading} ${text}`, ...titles, ...list, help],
        cursor: { x: widthOf(`${heading} ${text.slice(0, at)}`), y: 0 },
      };
    },
    press(key) {
      const { name, text } = key;
      const step = STEPS[name] ?? { pageup: -MOST_OPTIONS, pagedown: MOST_OPTIONS }[name];
      if (name === "shift+tab" || (name === "ctrl+d" && search.draft.text === "")) return false;
      if (DISMISS.includes(name)) settle(undefined);
      else if (step) selected = Math.max(0, Math.min(found.length - 1, selected + step));
      else if (name === "enter" && found.length > 0) settle(found[selected]);
      else if (name === "enter" && unmatched) {
        settle(undefined);
        unmatched(search.draft.text);
        return false;
      } else if (!searchable) {
        const at = options.findIndex(
          (option, at) => name === "text" && [option.key, numbers[at]].includes(text.toLowerCase()),
        );
        if (options[at]?.lasting && performance.now() - (shownAt ?? performance.now()) < READING_MS) return false;
        if (at >= 0) settle(at);
      } else if (search.draft.text === "" && /^[/!]/.test(text)) {
        // Whoever starts another command has seen enough of this list.
        settle(undefined);
        return false;
      } else type(key);
      return true;
    },
  };
}

export function textField({ title, secret }: Field, settle: (text: string | undefined) => void): Dialog {
  const editor = createEditor();
  return {
    view({ columns }) {
      const { draft } = editor;
      const { rows, cursor } = layOut(
        secret ? draftOf("•".repeat(Math.min(draft.text.length, 40))) : draft,
        columns - 2,
      );
      const heading = paragraph("  ", title, columns, bold);
      return {
        rows: [
          ...heading,
          ...hang(
            cyan("› "),
            rows.map(({ text }) => text),
          ),
        ],
        cursor: { x: cursor.x + 2, y: cursor.y + heading.length },
      };
    },
    press(key) {
      if (DISMISS.includes(key.name)) settle(undefined);
      else if (key.name === "enter") settle(editor.draft.text.trim());
      else if (key.name === "ctrl+d" && editor.draft.text === "") return false;
      else editor.press(key.name === "paste" ? { name: "text", text: printableLine(key.text, 20_000) } : key);
      return true;
    },
  };
}
