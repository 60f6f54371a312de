import { Writable } from "node:stream";
import { Box, render, Static, Text, useCursor, useStdout } from "ink";
import { createElement, type ReactElement } from "react";
import { widthOf } from "../text/cells.ts";
import type { Environment } from "../text/style.ts";
import type { Streams, View } from "./terminal.ts";

export interface Screen {
  /** Adds `finished` to the scrollback and redraws `view` below it, in one write. */
  draw(finished: readonly string[], view: View): void;
  /** Leaves only what was finished. */
  close(): void;
}

/** Ink lays out every row that it is given, which for a long listing takes seconds. */
const MOST_LAID_OUT = 100;

interface FrameProps {
  batch: number;
  finished: string[];
  view: View;
  /** Is given Ink's way to write above the frame. */
  bypass: { write?(text: string): void };
}

// No JSX, so that Node can run this package from its source.
function Frame({ batch, finished, view, bypass }: FrameProps): ReactElement {
  bypass.write = useStdout().write;
  useCursor().setCursorPosition(view.cursor);
  const line = (row: string, key: number): ReactElement => createElement(Text, { key }, row || " ");
  return createElement(
    Box,
    { flexDirection: "column" },
    // A new `Static` for each batch holds no list that grows with the session.
    createElement(Static<string>, { key: batch, items: finished, children: line }),
    view.rows.map((row, key) => createElement(Text, { key, wrap: "truncate-end" }, row || " ")),
  );
}

/** Erases from some rows up to the end. Begun in the screen's first cell, that would make tmux save it all. */
const erase = (up: number): string => `${up > 0 ? `\x1b[${up}A` : ""}\x1b[2G\x1b[J\x1b[2K\r`;

interface Mounted extends Screen {
  readonly view: View;
  readonly columns: number;
  /** Ends Ink without letting it write again. */
  abandon(): void;
}

/** Ink, for as long as the terminal keeps its size. */
function mount({ stdin, stdout }: Streams, first: View): Mounted {
  const { columns, rows } = stdout;
  let props: FrameProps = { batch: 0, finished: [], view: first, bypass: {} };
  let drawn = first;
  let abandoned = false;
  const output = new Writable({
    decodeStrings: false,
    write(text: string, _encoding, done) {
      if (!abandoned) stdout.write(text.replaceAll("\x1b[1G\x1b[J", erase(0)));
      done();
    },
  });
  const ink = render(createElement(Frame, props), {
    stdin,
    stdout: Object.assign(output, { isTTY: true, columns: columns || 80, rows: rows || 24 }),
    interactive: true,
    incrementalRendering: true,
    // The caller paces the drawing, so that a key never waits for a frame's turn.
    maxFps: 1000,
    onRender() {
      drawn = props.view;
    },
  });

  function draw(finished: readonly string[], view: View): void {
    props = { ...props, view };
    stdout.cork();
    if (finished.length > MOST_LAID_OUT) props.bypass.write?.(`${finished.join("\n")}\n`);
    else if (finished.length > 0) props = { ...props, batch: props.batch + 1, finished: [...finished] };
    ink.rerender(createElement(Frame, props));
    stdout.uncork();
  }

  return {
    get view() {
      return drawn;
    },
    columns,
    draw,
    close() {
      // Ink leaves its last frame standing, with the cursor under it.
      ink.unmount();
      stdout.write(erase(drawn.rows.length));
    },
    abandon() {
      abandoned = true;
      ink.unmount();
    },
  };
}

export function openScreen(streams: Streams, view: () => View): Screen {
  const { stdout, env } = streams;
  let mounted = mount(streams, view());

  // Left to itself, Ink erases only as many rows as it drew, though the terminal has rewrapped them into more.
  function resized(): void {
    const { view: shown, columns } = mounted;
    const extra = stdout.columns < columns ? rowsGained(shown, Math.max(1, stdout.columns), env) : 0;

    mounted.abandon();
    stdout.cork();
    stdout.write(erase(shown.cursor.y + extra));
    mounted = mount(streams, view());
    stdout.uncork();
  }

  stdout.on("resize", resized);
  return {
    draw: (finished, next) => mounted.draw(finished, next),
    close() {
      stdout.off("resize", resized);
      mounted.close();
    },
  };
}

/** How much further the top of a view now is from the cursor. Where in doubt, a stray row beats an erased one. */
function rowsGained({ rows, cursor }: View, columns: number, env: Environment): number {
  const gained = (some: string[]): number =>
    some.reduce((sum, row) => sum + Math.max(0, Math.ceil(widthOf(row) / columns) - 1), 0);
  const above = gained(rows.slice(0, cursor.y));
  const withOwnRow = above + Math.floor(cursor.x / columns);
  if (env.TMUX) return withOwnRow;
  // xterm.js leaves the cursor's own row alone, but moves the cursor down for the rows below it too.
  if (env.TERM_PROGRAM === "vscode") return above + gained(rows.slice(cursor.y + 1));
  if (env.TERM_PROGRAM || env.VTE_VERSION || env.KITTY_WINDOW_ID) return withOwnRow;
  // These cut a row off instead of rewrapping it.
  return env.XTERM_VERSION || /^(linux|vt\d)/.test(env.TERM ?? "") ? 0 : above;
}
