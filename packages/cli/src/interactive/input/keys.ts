/** `name` is `text`, `paste`, or a key such as `enter`, `ctrl+a`, `alt+left` or `shift+tab`. */
export interface Key {
  name: string;
  text: string;
}

export interface KeyDecoder {
  write(chunk: string): void;
  close(): void;
}

const ESC = "\x1b";
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
const PLAIN = /^(?:\P{Cc}|[\t\r\n])+/u;
const CONTROL = /[^\P{Cc}\t\r\n]/u;

/** How long to wait for more: after Esc or a line's end, within a burst of lines, and within a sequence or a paste. */
const PATIENCE_MS = { key: 20, burst: 100, sequence: 500, paste: 3000 };

const CONTROLS: Record<string, string> = {
  "\r": "enter",
  "\t": "tab",
  "\x7f": "backspace",
  "\b": "backspace",
  "\x1f": "ctrl+_",
  [ESC]: "escape",
};
const FINALS: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  Z: "shift+tab",
  M: "enter",
};
const TILDES: Record<string, string> = {
  1: "home",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
};
const MODIFIERS: Record<string, string> = { 2: "shift+", 3: "alt+", 5: "ctrl+", 9: "alt+" };

/**
 * Turns a terminal's input into keys. Ink's own decoder has no notion of time, and so cannot tell a paste that
 * comes without markers from lines that were each sent with Enter.
 */
export function keyDecoder(emit: (key: Key) => void): KeyDecoder {
  let buffer = "";
  let pasted: string[] | undefined;
  let inBurst = false;
  let timer: NodeJS.Timeout | undefined;
  const press = (name: string, text = ""): void => emit({ name, text });

  function wait(ms: number): false {
    // Timers run before input is read, so a busy process would mistake its own delay for a pause.
    const mine = setTimeout(() => setImmediate(() => timer === mine && drain(true)), ms);
    timer = mine;
    return false;
  }

  function takePaste(parts: string[], quiet: boolean): boolean {
    const end = buffer.indexOf(PASTE_END);
    if (end < 0 && !quiet) {
      parts.push(buffer.slice(0, -PASTE_END.length));
      buffer = buffer.slice(-PASTE_END.length);
      return wait(PATIENCE_MS.paste);
    }
    const text = parts.join("") + (end < 0 ? buffer : buffer.slice(0, end));
    buffer = end < 0 ? "" : buffer.slice(end + PASTE_END.length);
    pasted = undefined;
    press("paste", text);
    return true;
  }

  function takePlain(quiet: boolean): boolean {
    const end = buffer.search(CONTROL);
    const run = end < 0 ? buffer : buffer.slice(0, end);
    const lines = /[\r\n]./s.test(run.replace(/\r\n$/, "\r"));
    inBurst = lines && end < 0 && !quiet;
    if (end < 0 && !quiet && /[\r\n]/.test(run)) return wait(lines ? PATIENCE_MS.burst : PATIENCE_MS.key);
    buffer = buffer.slice(run.length);
    if (lines) press("paste", run);
    else
      for (const [part] of run.matchAll(/\r\n?|[\t\n]|[^\t\r\n]+/g))
        /^[\t\r\n]/.test(part) ? press(nameOf(part.charAt(0))) : press("text", part);
    return true;
  }

  function takeEscape(quiet: boolean): boolean {
    const rest = buffer.slice(1, 64);
    if (!quiet && /^(\[[0-?]*[ -/]*|O)?$/.test(rest)) return wait(rest === "" ? PATIENCE_MS.key : PATIENCE_MS.sequence);
    const [sequence, parameters = "", final = ""] = /^(?:\[([0-?]*)[ -/]*|O)([@-~])/.exec(rest) ?? [];
    const alt = sequence === undefined && /^[\r\b -\x7f]/.test(rest) ? rest.charAt(0) : "";
    if (buffer.startsWith(PASTE_START)) pasted = [];
    buffer = buffer.slice(1 + (sequence ?? alt).length);
    const name = sequence ? sequenceName(parameters, final) : alt ? `alt+${nameOf(alt)}` : "escape";
    if (name) press(name);
    return true;
  }

  function take(quiet: boolean): boolean {
    if (pasted) return takePaste(pasted, quiet);
    if (buffer === "") return false;
    if (buffer.startsWith(ESC)) return takeEscape(quiet);
    if (PLAIN.test(buffer.charAt(0))) return takePlain(quiet);
    const control = buffer.charAt(0);
    buffer = buffer.slice(1);
    press(nameOf(control));
    return true;
  }

  function close(): void {
    clearTimeout(timer);
    timer = undefined;
  }

  function drain(quiet: boolean): void {
    close();
    while (take(quiet));
  }

  return {
    write(chunk) {
      buffer += chunk;
      if (!inBurst || CONTROL.test(chunk)) return drain(false);
      close();
      wait(PATIENCE_MS.burst);
    },
    close,
  };
}

function nameOf(character: string): string {
  const code = character.charCodeAt(0);
  return CONTROLS[character] ?? (code < 32 ? `ctrl+${String.fromCharCode(code + 96)}` : character);
}

/** Reports that are not keys, such as a change of focus, have no name. */
function sequenceName(parameters: string, final: string): string | undefined {
  const [first = "", modifier = "", third] = parameters.split(";");
  // Terminals that can tell Shift-Enter from Enter send it in one of these two forms.
  const code = final === "u" ? first : final === "~" && first === "27" ? third : undefined;
  const name = code ? nameOf(String.fromCharCode(Number(code))) : final === "~" ? TILDES[first] : FINALS[final];
  return name && !parameters.startsWith("<") ? (MODIFIERS[modifier] ?? "") + name : undefined;
}
