import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, lstatSync, readlinkSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import type { Writable } from "node:stream";
import { CambiumError, errnoOf } from "@cambium/protocol";
import { makeDirectory, writeLink } from "../tree/files.ts";
import { type Environment, sessionDir, type Tree } from "../tree/layout.ts";

/** What `sockaddr_un` holds on macOS; Linux has four bytes more. Node cuts a longer name short without a word. */
const MAX_NAME_BYTES = 103;
/** A reader that is this far behind is dropped. It can `resume`. */
const MAX_UNSENT_BYTES = 32 * 1024 * 1024;

export interface Listener {
  close(): void;
}

export function terminalSocket(tree: Tree, agent: string, session: string): string {
  return join(sessionDir(tree, agent, session), "terminal/main.sock");
}

/** Serves at `path`, for its owner only. Where that is too long for a socket's name, it is a link to a short one. */
export async function listenAt(path: string, env: Environment, serve: (socket: Socket) => void): Promise<Listener> {
  const name = fits(path) ? path : shortName(path, env);
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    // A client may leave at any moment; `close` follows.
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    serve(socket);
  });
  makeDirectory(dirname(path));
  rmSync(name, { force: true });
  // Binding is synchronous, and the mask leaves no moment in which others could connect.
  const mask = process.umask(0o177);
  server.listen(name);
  process.umask(mask);
  await once(server, "listening");
  chmodSync(name, 0o600);
  if (name !== path) writeLink(path, name);
  return {
    close() {
      server.close();
      removeSocket(path);
      for (const socket of sockets) socket.end();
    },
  };
}

/** Resolves to `undefined` when nobody serves there. */
export async function connectTo(path: string): Promise<Socket | undefined> {
  const name = targetOf(path);
  if (!fits(name)) return undefined;
  const socket = connect(name);
  try {
    await once(socket, "connect");
    return socket.on("error", () => {});
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ENOTSOCK"].includes(errnoOf(error))) return undefined;
    throw error;
  }
}

export function removeSocket(path: string): void {
  const name = targetOf(path);
  if (lstatSync(name, { throwIfNoEntry: false })?.isSocket()) rmSync(name, { force: true });
  rmSync(path, { force: true });
}

/** Writes without waiting for the reader, which must never hold up a run. */
export function offer(socket: Writable, text: string): void {
  if (socket.writableLength > MAX_UNSENT_BYTES) socket.destroy();
  else if (socket.writable) socket.write(text);
}

function fits(path: string): boolean {
  return Buffer.byteLength(path) <= MAX_NAME_BYTES;
}

function targetOf(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : path;
}

function shortName(path: string, env: Environment): string {
  const uid = process.getuid?.();
  const tail = join(`cambium-${uid}`, `${createHash("sha256").update(path).digest("hex").slice(0, 20)}.sock`);
  const name =
    [env.XDG_RUNTIME_DIR, env.TMPDIR].flatMap((base) => (base?.startsWith("/") ? join(base, tail) : [])).find(fits) ??
    join("/tmp", tail);
  makeDirectory(dirname(name));
  const folder = lstatSync(dirname(name));
  if (folder.isDirectory() && folder.uid === uid && (folder.mode & 0o077) === 0) return name;
  throw new CambiumError(
    "config",
    `${dirname(name)} is not a private directory of yours, so no socket goes there. Remove it, or set XDG_RUNTIME_DIR.`,
  );
}
