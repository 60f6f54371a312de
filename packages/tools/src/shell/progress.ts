import { StringDecoder } from "node:string_decoder";
import { fromCharacter, withoutEscapes } from "./capture.ts";

const INTERVAL_MS = 100;
const MAX_BYTES = 4096;

export interface Progress {
  write(chunk: Buffer): void;
  stop(): void;
}

/** Passes on new output a few times a second, and only its end when it floods. A quick command emits nothing. */
export function createProgress(emit: (text: string) => void): Progress {
  const decoder = new StringDecoder("utf8");
  const newest = Buffer.allocUnsafe(MAX_BYTES);
  let size = 0;
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  function flush(): void {
    const skipped = size > MAX_BYTES;
    if (skipped) decoder.end();
    const text = skipped ? `\n…${decoder.write(fromCharacter(newest))}` : decoder.write(newest.subarray(0, size));
    size = 0;
    timer = undefined;
    if (text !== "") emit(withoutEscapes(text));
  }

  return {
    write(chunk) {
      if (stopped) return;
      const fresh = chunk.subarray(-MAX_BYTES);
      const held = Math.min(size, MAX_BYTES);
      const staying = Math.min(held, MAX_BYTES - fresh.length);
      newest.copyWithin(0, held - staying, held);
      fresh.copy(newest, staying);
      size += chunk.length;
      timer ??= setTimeout(flush, INTERVAL_MS);
    },
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
