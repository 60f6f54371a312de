import type { Streams } from "@cambium/acp";
import type { HostOptions } from "./services.ts";
import type { Surroundings } from "./surroundings.ts";

export interface EditorOptions extends Streams {
  /** Each session is configured for its own directory. Without one, it is the process's. */
  surroundings(cwd?: string): Promise<Surroundings>;
  host?: HostOptions;
  /** Masks an error that arises outside any session. */
  mask(text: string): Promise<string>;
}

/** Speaks the Agent Client Protocol until the editor goes away. */
export async function serveEditor(options: EditorOptions): Promise<void> {
  const [{ serveAcp }, { editorBackend }] = await Promise.all([import("@cambium/acp"), import("./editor-backend.ts")]);
  await serveAcp(editorBackend(options), options);
}
