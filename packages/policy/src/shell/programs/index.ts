import { type Behaviour, type Invocation, mentioned, type Program } from "./behaviour.ts";
import { EDITORS } from "./editors.ts";
import { find } from "./find.ts";
import { git } from "./git.ts";
import { NETWORK_CLIENTS } from "./network.ts";
import { READERS } from "./readers.ts";
import { RUNNERS } from "./runners.ts";
import { WRITERS } from "./writers.ts";

const PROGRAMS = new Map<string, Program>([
  ...READERS,
  ...EDITORS,
  ...WRITERS,
  ...NETWORK_CLIENTS,
  ...RUNNERS,
  ["find", find],
  ["git", git],
]);

export function behaviourOf(invocation: Invocation): Behaviour {
  const name = invocation.name.replace(/^python[\d.]+$/, "python");
  return PROGRAMS.get(name)?.({ ...invocation, name }) ?? { uses: mentioned(invocation.args) };
}
