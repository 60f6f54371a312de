import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";

const READ_END = constants.O_RDONLY | constants.O_NONBLOCK;

export interface Pipe {
  /** For the child. The caller closes its own copy once the child has it. */
  writeEnd: number;
  /** Closes when the last writer has gone. */
  reader: Socket;
}

export interface Pipes {
  /** `undefined` where none can be made, and Node's own will have to do. */
  open(onData: (chunk: Buffer) => void): Pipe | undefined;
  close(): void;
}

/**
 * Real pipes. What Node gives a child is a socket, on which Linux fails `> /dev/stderr` and `tee /dev/stdout`, and
 * which allocates for every read. A FIFO is made once, unlinked, and reopened for each command through its descriptor.
 */
export function createPipes(scratch: () => string): Pipes {
  const idle: number[] = [];
  let usable = process.platform === "linux";
  let buffer: Buffer | undefined;

  function make(): number {
    const path = join(scratch(), "pipe");
    spawnSync("mkfifo", ["-m", "600", path], { stdio: "ignore", env: { PATH: "/usr/bin:/bin" } });
    const anchor = openSync(path, READ_END);
    unlinkSync(path);
    return anchor;
  }

  return {
    open(onData) {
      if (!usable) return undefined;
      try {
        const anchor = idle.pop() ?? make();
        const fd = openSync(`/proc/self/fd/${anchor}`, READ_END);
        const writeEnd = openSync(`/proc/self/fd/${anchor}`, constants.O_WRONLY);
        buffer ??= Buffer.allocUnsafeSlow(65536);
        const shared = buffer;
        const callback = (size: number): boolean => {
          onData(shared.subarray(0, size));
          return true;
        };
        const reader = new Socket({ fd, readable: true, writable: false, onread: { buffer: shared, callback } });
        // Short of its end a pipe may still have a writer, whose output must not reach another command.
        reader.once("close", () => (usable && reader.readableEnded ? idle.push(anchor) : closeSync(anchor)));
        return { writeEnd, reader: reader.resume() };
      } catch {
        usable = false;
        return undefined;
      }
    },
    close() {
      for (const anchor of idle.splice(0)) closeSync(anchor);
    },
  };
}
