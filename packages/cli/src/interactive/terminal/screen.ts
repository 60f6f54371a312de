import { Box, render, Static, Text, useCursor } from "ink";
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

const NOTHING: View = { rows: [], cursor: { x: 0, y: 0 } };

// No JSX, so that Node can run this package from its source.
function Frame({ batch, finished, view }: { batch: number; finished: string[]; view: View }): ReactElement {
  useCursor().setCursorPosition(view.rows.length > 0 ? view.cursor : undefined);
  const line = (row: string, key: number): ReactElement => createElement(Text, { key }, row || " ");
  return createElement(
    Box,
    { flexDirection: "column" },
    // A new `Static` for each batch holds no list that grows with the session.
    createElement(Static<string>, { key: batch, items: finished, children: line }),
    view.rows.map((row, key) => createElement(Text, { key, wrap: "truncate-end" }, row || " ")),
  );
}

export function openScreen({ stdin, stdout, env }: Streams, first: View, onResize: () => void): Screen {
  let props = { batch: 0, finished: [] as string[], view: first };
  let columns = stdout.columns;

  // Ink erases as many rows as it drew, but by now a narrower terminal has rewrapped them into more.
  function beforeResize(): void {
    const extra = stdout.columns < columns ? rowsGained(props.view, Math.max(1, stdout.columns), env) : 0;
    if (extra > 0) stdout.write(`\x1b[${extra}A`);
    columns = stdout.columns;
  }

  stdout.on("resize", beforeResize);
  const ink = render(createElement(Frame, props), {
    stdin,
    stdout,
    interactive: true,
    incrementalRendering: true,
    // The caller paces the drawing, so that a key never waits for a frame's turn.
    maxFps: 1000,
  });
  stdout.on("resize", onResize);

  function draw(finished: readonly string[], view: View): void {
    props = finished.length > 0 ? { batch: props.batch + 1, finished: [...finished], view } : { ...props, view };
    stdout.cork();
    ink.rerender(createElement(Frame, props));
    stdout.uncork();
  }

  return {
    draw,
    close() {
      stdout.off("resize", beforeResize).off("resize", onResize);
      draw([], NOTHING);
      ink.unmount();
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
