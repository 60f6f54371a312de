import { printableLine } from "../../printable-line.ts";
import { commandSuggestions, fileSuggestions, mentionAt, type Suggestion } from "../input/completion.ts";
import { createEditor, type Draft, draftOf, layOut, movedByRow, splice } from "../input/draft.ts";
import { createHistory } from "../input/history.ts";
import type { Key } from "../input/keys.ts";
import { createPastes } from "../input/pastes.ts";
import { clip, hang, widthOf } from "../text/cells.ts";
import { bold, cyan, dim, magenta } from "../text/style.ts";
import { STEPS, windowStart } from "./dialogs.ts";
import { shortcutRows } from "./shortcuts.ts";
import type { Client, Size, View } from "./terminal.ts";

export interface Composer {
  /** The whole draft, with its pastes. */
  text: string;
  readonly searching: boolean;
  attach(client: Client | undefined): void;
  view(size: Size): View;
  press(key: Key): void;
}

export interface ComposerHost {
  readonly columns: number;
  redraw(): void;
  leave(code: number): void;
}

const MOST_SUGGESTIONS = 8;
const NEWLINES = ["ctrl+j", "alt+enter", "shift+enter"];

export function createComposer(host: ComposerHost): Composer {
  const editor = createEditor();
  const pastes = createPastes();
  const history = createHistory();
  const early: string[] = [];
  let client: Client | undefined;
  let files: string[] | undefined;
  let menu: { suggestions: Suggestion[]; selected: number } = { suggestions: [], selected: 0 };
  let search: { query: string; skip: number; before: Draft } | undefined;
  let leaving = false;

  const whole = (): string => pastes.unfold(editor.draft.text);
  const replace = (text: string): void => editor.set(draftOf(pastes.fold(text)));
  const insert = (text: string): void => editor.set(splice(editor.draft, editor.draft.at, text));
  const closeMenu = (): void => {
    menu = { suggestions: [], selected: 0 };
  };

  function suggest(): void {
    const { draft } = editor;
    // Listed anew for each mention, since the agent makes files as it works.
    if (!mentionAt(draft)) files = undefined;
    else if (!files && client) {
      files = [];
      void client.files().then((listed) => {
        files = listed;
        suggest();
        host.redraw();
      });
    }
    // Listing the commands looks for Markdown files.
    const commands = draft.text.startsWith("/") ? (client?.commands ?? []) : [];
    const suggestions = [...commandSuggestions(draft, commands), ...fileSuggestions(draft, files ?? [])];
    menu = { suggestions, selected: 0 };
  }

  function send(delivery: "steer" | "queue"): void {
    const text = whole().trimEnd();
    if (text === "") return;
    history.add(text);
    editor.set(draftOf(""));
    if (client) client.send(text, delivery);
    else early.push(text);
  }

  function pressInMenu({ name }: Key): boolean {
    const { suggestions, selected } = menu;
    const chosen = suggestions[selected];
    if (!chosen) return false;
    if (STEPS[name]) menu.selected = (selected + STEPS[name] + suggestions.length) % suggestions.length;
    else if (name === "escape") closeMenu();
    else if (name === "tab" || name === "enter") {
      const { text, at } = editor.draft;
      const typedOut = text.slice(chosen.start, at) === chosen.text.trimEnd();
      editor.set(splice(editor.draft, chosen.start, chosen.text));
      closeMenu();
      if (name === "enter" && (typedOut || chosen.whole)) send("steer");
      // A directory goes on to what is in it.
      else if (chosen.text.endsWith("/")) suggest();
    } else return false;
    return true;
  }

  function pressInSearch({ name, text }: Key): boolean {
    if (!search) return false;
    if (name === "text") search = { ...search, query: search.query + text, skip: 0 };
    else if (name === "backspace") search = { ...search, query: search.query.replace(/.$/u, ""), skip: 0 };
    else if (name === "ctrl+r") search.skip = Math.min(search.skip + 1, history.search(search.query).length - 1);
    else {
      const cancelled = ["escape", "ctrl+c", "ctrl+g"].includes(name);
      if (cancelled) editor.set(search.before);
      search = undefined;
      return cancelled || name === "enter";
    }
    const found = history.search(search.query)[search.skip];
    if (found !== undefined) replace(found);
    return true;
  }

  function moveOrRecall(by: 1 | -1): void {
    const moved = movedByRow(editor.draft, by, host.columns - 2);
    if (moved) editor.set(moved);
    else if (by === 1 || editor.draft.text !== "" || !client?.takeBack()) {
      const recalled = history.step(by, whole());
      if (recalled !== undefined) replace(recalled);
    }
  }

  function pressInDraft(key: Key, wasLeaving: boolean): void {
    const { name } = key;
    const { text, at } = editor.draft;
    const token = name === "backspace" ? pastes.tokenAtEnd(text.slice(0, at)) : 0;
    if (name === "enter" && text[at - 1] === "\\") editor.set(splice(editor.draft, at - 1, "\n"));
    else if (name === "enter") send("steer");
    else if (name === "tab" && client?.busy) send("queue");
    else if (NEWLINES.includes(name)) insert("\n");
    else if (name === "paste") insert(pastes.fold(key.text));
    else if (name === "shift+tab") client?.cycleMode();
    else if ((name === "escape" || name === "ctrl+c") && client?.busy) client.interrupt();
    else if ((name === "ctrl+c" && wasLeaving) || (name === "ctrl+d" && at === text.length)) host.leave(0);
    else if (name === "ctrl+c") {
      if (text !== "") history.add(whole());
      editor.set(draftOf(""));
      leaving = true;
    } else if (name === "ctrl+r") search = { query: "", skip: -1, before: editor.draft };
    else if (token > 0) editor.set(splice(editor.draft, at - token));
    else editor.press(key);
  }

  function menuRows({ columns, rows }: Size): string[] {
    const room = Math.max(1, Math.min(MOST_SUGGESTIONS, rows >> 1));
    const start = windowStart(menu.selected, menu.suggestions.length, room);
    const shown = menu.suggestions.slice(start, start + room);
    const column = Math.min(Math.floor(columns / 3), Math.max(...shown.map(({ label }) => widthOf(label))));
    return shown.map(({ label, detail }, at) => {
      const name = clip(printableLine(label, 1000), detail ? column : columns - 2);
      const gap = " ".repeat(Math.max(0, column - widthOf(name)) + 2);
      const about = detail ? gap + clip(printableLine(detail, 1000), columns - column - 4) : "";
      return start + at === menu.selected ? `  ${cyan(bold(name) + about)}` : `  ${name}${dim(about)}`;
    });
  }

  function footer(size: Size): string[] {
    if (leaving) return [dim("  Press Ctrl-C again to exit.")];
    if (!search) return editor.draft.text === "?" ? shortcutRows(size.columns) : menuRows(size);
    const failed = history.search(search.query).length === 0 ? "no match · " : "";
    return [`  ${dim("Search history:")} ${search.query}  ${dim(`${failed}ctrl+r older · enter keeps · esc cancels`)}`];
  }

  return {
    get text() {
      return whole();
    },
    set text(text) {
      replace(text);
      closeMenu();
    },
    get searching() {
      return search !== undefined;
    },
    attach(attached) {
      client = attached;
      if (!attached) return;
      for (const text of early.splice(0)) attached.send(text, "queue");
      void attached.history().then(history.extend);
      suggest();
    },
    view(size) {
      const { text } = editor.draft;
      const { rows, cursor } = layOut(editor.draft, size.columns - 2);
      const below = footer(size);
      const room = Math.max(1, Math.min(size.rows - below.length, Math.ceil(size.rows * 0.6)));
      const start = windowStart(cursor.y, rows.length, room);
      const hint = client?.busy
        ? "enter steers · tab queues"
        : "Ask anything · / commands · @ files · ! shell · ? keys";
      const shown =
        text === "" ? [dim(clip(hint, size.columns - 2))] : rows.slice(start, start + room).map((row) => row.text);
      const mark = start > 0 ? dim("⋮ ") : bold((text.startsWith("!") ? magenta : cyan)("› "));
      return {
        rows: [...hang(mark, shown), ...below],
        cursor: { x: cursor.x + 2, y: cursor.y - start },
      };
    },
    press(key) {
      const wasLeaving = leaving;
      leaving = false;
      if (pressInSearch(key) || pressInMenu(key)) return;
      const step = STEPS[key.name];
      // A recalled command opens no menu, which would take the arrows from the history.
      if (step) return moveOrRecall(step);
      pressInDraft(key, wasLeaving);
      if (search) closeMenu();
      else suggest();
    },
  };
}
