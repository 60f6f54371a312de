import { randomBytes } from "node:crypto";

export function randomId(bytes = 10): string {
  return randomBytes(bytes).toString("hex");
}
