import { stripVTControlCharacters } from "node:util";
import { messageOf } from "@cambium/protocol";
import { type Key, keyDecoder } from "../input/keys.ts";
import { exactRows, paragraph } from "../text/cells.ts";
import { dim, red, wantsColour, yellow } from "../text/style.ts";
import { createComposer } from "./composer.ts";
import { type Dialog, picker, READING_MS, textField } from "./dialogs.ts";
import { watchForEnd } from "./ending.ts";
import { awaitPrompt } from "./prompting.ts";
import { openScreen, type Screen } from "./screen.ts";
import type { Client, Streams, Terminal, View } from "./terminal.ts";

const PASTE_MARKERS = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
const MOST_UNSENT_ROWS = 200;
const FRAME_MS = 33;
/** A dialog that opens under someone's fingers waits for this long a pause, so that a stray `y` approves nothing. */
const TYPING_PAUSE_MS = 1000;

export function openFullTerminal(streams: Streams): Terminal {
  const { stdin, stdout, env } = streams;
  const left = Promise.withResolvers<number>();
  const closing = new AbortController();
  const styled = wantsColour(env, true) ? (row: string): string => row : stripVTControlCharacters;
  const decoder = keyDecoder(press);
  const { isRaw, readableFlowing } = stdin;
  // A program that calls chat(), such as a REPL, may be reading the keyboard itself.
  const otherReaders = stdin.listeners("data") as ((chunk: string) => void)[];
  const dialogs: Dialog[] = [];
  let finished: string[] = [];
  let client: Client | undefined;
  let screen: Screen | undefined;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;
  let pressed = false;
  let typedAt = Number.NEGATIVE_INFINITY;
  let lastKey = "";

  function isTyping(pauseMs = TYPING_PAUSE_MS): boolean {
    return performance.now() - typedAt < pauseMs && composer.text !== "";
  }

  function view(): View {
    const { columns } = terminal;
    // Ink ends a frame with a newline, and would clear the screen for one that did not fit.
    const height = Math.max(1, (stdout.rows || 24) - 1);
    const dialog = isTyping() ? undefined : dialogs.at(-1);
    const input = (dialog ?? composer).view({ columns, rows: Math.max(1, height - 2) });
    // Above the prompt, since terminals disagree on where the cursor goes when a row below it is rewrapped.
    const status = dialog
      ? []
      : dialogs.length > 0
        ? [yellow("  A question waits until you pause.")]
        : [client?.status(columns) ?? ""];
    const room = height - input.rows.length;
    const above = room > 0 ? [...(client?.activity(columns) ?? []), "", ...status].slice(-room) : [];
    const start = Math.max(0, input.cursor.y + 1 - height);
    return {
      rows: [...above, ...input.rows].slice(start, start + height).map(styled),
      cursor: { x: Math.min(input.cursor.x, columns - 1), y: above.length + input.cursor.y - start },
    };
  }

  function draw(): void {
    pressed = false;
    clearTimeout(timer);
    timer = undefined;
    // Asked first, so that a pause which ends during this frame still gets another.
    if (dialogs.length > 0 && isTyping()) redraw();
    screen?.draw(finished.splice(0).map(styled), view());
  }

  function redraw(): void {
    if (screen) timer ??= setTimeout(draw, FRAME_MS);
  }

  function read(chunk: string): void {
    decoder.write(chunk);
    if (pressed) draw();
  }

  function take(): void {
    if (closing.signal.aborted) return;
    stdin.setRawMode(true).setEncoding("utf8").on("data", read).resume();
    stdout.write(PASTE_MARKERS.on);
    screen = openScreen(streams, view);
    if (finished.length > 0) draw();
  }

  function release(): void {
    if (!screen) return;
    const open = screen;
    screen = undefined;
    clearTimeout(timer);
    timer = undefined;
    // Reports go off before raw mode does, or the shell would be handed one as typing.
    stdout.write(PASTE_MARKERS.off);
    open.draw(finished.splice(0).map(styled), { rows: [""], cursor: { x: 0, y: 0 } });
    open.close();
    stdin.off("data", read).pause().setRawMode(isRaw);
  }

  async function editDraft(): Promise<void> {
    release();
    try {
      const { editExternally } = await import("./external-editor.ts");
      composer.text = await editExternally(composer.text, streams, closing.signal);
    } catch (error) {
      terminal.print(["", ...paragraph(red("✗ "), messageOf(error), terminal.columns)]);
    }
    take();
  }

  function press(key: Key): void {
    if (!screen) return;
    const chord = `${lastKey} ${key.name}`;
    lastKey = key.name;
    // Unless it only clears a draft, Ctrl-C takes the session back from a room.
    const disconnects = key.name === "ctrl+c" && (composer.text === "" || client?.busy);

    if (key.name === "ctrl+z" && process.platform !== "win32") {
      release();
      // The whole group stops, since a launcher may stand between this process and the shell. It returns on `fg`.
      process.kill(0, "SIGTSTP");
      take();
    } else if (key.name === "ctrl+l") {
      release();
      stdout.write("\x1b[H\x1b[2J");
      take();
    } else if (isTyping(TYPING_PAUSE_MS + READING_MS) || !dialogs.at(-1)?.press(key)) {
      typedAt = performance.now();
      if (chord === "ctrl+x ctrl+e" || (key.name === "ctrl+g" && !composer.searching)) void editDraft();
      else composer.press(key);
    }
    if (disconnects) client?.disconnect();
    pressed = true;
    clearTimeout(timer);
    timer = setTimeout(draw);
  }

  const terminal: Terminal = {
    get columns() {
      return stdout.columns || 80;
    },
    left: left.promise,
    leave(code) {
      left.resolve(code);
      closing.abort();
    },
    print(rows) {
      finished = finished.concat(rows);
      redraw();
    },
    redraw,
    bell: () => void stdout.write("\x07"),
    choose: (choice) =>
      awaitPrompt(
        dialogs,
        (settle) => picker(choice, settle, client && terminal.restoreDraft),
        [closing.signal, choice.signal],
        draw,
      ),
    ask: (field) => awaitPrompt(dialogs, (settle) => textField(field, settle), [closing.signal, field.signal], draw),
    restoreDraft(text) {
      composer.text = composer.text === "" ? text : `${text}\n${composer.text}`;
      redraw();
    },
    attach(attached) {
      client = attached;
      composer.attach(attached);
      draw();
    },
    close() {
      if (closed) return;
      closed = true;
      terminal.leave(0);
      decoder.close();
      if (composer.text !== "")
        terminal.print([
          "",
          ...exactRows(`Not sent: ${composer.text}`, terminal.columns).slice(0, MOST_UNSENT_ROWS).map(dim),
        ]);
      release();
      unwatch();
      process.off("exit", release).off("uncaughtExceptionMonitor", terminal.close);
      for (const reader of otherReaders) stdin.on("data", reader);
      if (readableFlowing) stdin.resume();
    },
  };

  const composer = createComposer(terminal);
  // While an editor has the terminal, Ctrl-C is the editor's.
  const unwatch = watchForEnd(streams, (code, signal) =>
    signal === "SIGINT" && !screen ? undefined : terminal.leave(code),
  );
  process.on("exit", release).on("uncaughtExceptionMonitor", terminal.close);
  for (const reader of otherReaders) stdin.off("data", reader);
  take();
  return terminal;
}
