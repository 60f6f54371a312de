import type { SessionEvent } from "@cambium/protocol";

export interface Output {
  stdout: { write(text: string): unknown; isTTY?: boolean };
  stderr: { write(text: string): unknown; isTTY?: boolean };
}

export type Renderer = (event: SessionEvent) => void;
