import { basename, dirname } from "node:path";
import { isWithin } from "@cambium/protocol";
import type { Flag } from "../../part.ts";
import { realPath, under } from "../../paths.ts";
import { onHost } from "../../places.ts";
import { entriesIn } from "../../tree.ts";
import { literal, sliced, type Word } from "../word.ts";
import { scan } from "./arguments.ts";
import { type Behaviour, each, HERE, type Invocation, mentioned, type Program, using } from "./behaviour.ts";

/** Whether deleting these trees would take the project with them, or cannot be told in advance. */
export function deletionFlags(words: readonly Word[], { cwd, places }: Invocation): Flag[] {
  const { project } = places;
  const targets = words.filter(({ made, named, known }) => made !== "temporary" && !(named && known && cwd));
  if (targets.some(({ known, tree, text }) => !known || tree || (cwd === undefined && !text.startsWith("/")))) {
    return [{ kind: "lost work", does: "recursively deletes a path that is known only at run time" }];
  }
  const paths = targets.map(({ text }) => realPath(onHost(places, under(cwd ?? "/", text))));
  const everything = (): boolean =>
    entriesIn(project).every(({ name }) => name.startsWith(".") || paths.includes(realPath(under(project, name))));
  const several = paths.filter((path) => dirname(path) === project).length > 1;
  const whole = paths.some((path) => isWithin(path, project)) || (several && everything());
  return whole ? [{ kind: "lost work", does: "deletes the whole project" }] : [];
}

function rm(invocation: Invocation): Behaviour {
  const { operands, has } = scan(invocation.args);
  const recursive = has("r R recursive");
  return { uses: using("write", operands, { recursive }), flags: recursive ? deletionFlags(operands, invocation) : [] };
}

function writer(valued: string, skipped = 0): Program {
  return ({ args }) => {
    const { operands, has } = scan(args, valued);
    // `chmod -x file` has its mode among the options.
    const files = operands.length > skipped ? operands.slice(skipped) : operands;
    return { uses: using("write", files, { recursive: has("R recursive") }) };
  };
}

function copies({ name, args }: Invocation): Behaviour {
  const valued = name === "rsync" ? "e rsh exclude include filter f" : "t target-directory S suffix m mode o g";
  const { operands, has, values } = scan(args, valued);
  if (name === "rsync" && operands.some(({ text }) => /^[^/]*:/.test(text))) {
    return {
      uses: mentioned(args),
      flags: [{ kind: "other machines", does: "reaches another machine", leaves: true }],
    };
  }
  if (name === "install" && has("d directory")) return { uses: using("write", operands) };
  const named = name === "rsync" ? [] : values("t target-directory");
  const targets = named.length > 0 ? named : operands.length > 1 ? operands.splice(-1) : [HERE];
  // Into a directory, the file that is written has the source's name.
  const arrivals = targets.flatMap((target) =>
    operands.map(({ text, known }) => ({ text: `${target.text}/${basename(text)}`, known: known && target.known })),
  );
  const deep = has("r R a recursive archive");
  const sources =
    name === "mv" ? using("write", operands, { recursive: true }) : using(deep ? "search" : "read", operands);
  return {
    uses: [
      ...sources,
      ...using("write", [...targets, ...arrivals.filter(({ text }) => !/^\/dev\/|\/\.\.$/.test(text))]),
    ],
  };
}

function tar({ args }: Invocation): Behaviour {
  const [first, ...rest] = args;
  const dashed = first && !first.text.startsWith("-") ? [literal(`-${first.text}`), ...rest] : args;
  const { operands, has, values } = scan(dashed, "f file C directory T X exclude strip-components");
  const directories = values("C directory");
  if (has("x extract get")) {
    const flags: Flag[] = has("P absolute-names") ? [{ kind: "writes elsewhere", does: "may unpack anywhere" }] : [];
    const targets = directories.length > 0 ? directories : [HERE];
    return { uses: [...using("read", values("f file")), ...using("write", targets)], flags };
  }
  const [base = HERE] = directories;
  const members = operands.map(({ text, known }) => ({ text: under(base.text, text), known: known && base.known }));
  return { uses: [...using(has("t list") ? "read" : "write", values("f file")), ...using("search", members)] };
}

function unzip({ args }: Invocation): Behaviour {
  const { operands, has, values } = scan(args, "d x P");
  const targets = has("l p t v") ? [] : [values("d")[0] ?? HERE];
  return { uses: [...using("read", operands.slice(0, 1)), ...using("write", targets)] };
}

function zip({ args }: Invocation): Behaviour {
  const { operands } = scan(args, "x i P");
  return { uses: [...using("write", operands.slice(0, 1)), ...using("search", operands.slice(1))] };
}

function compresses({ args }: Invocation): Behaviour {
  const { operands, has } = scan(args, "S suffix");
  return { uses: using(has("c stdout l list t test") ? "read" : "write", operands) };
}

function patch({ args }: Invocation): Behaviour {
  const { operands, values } = scan(args, "p strip d directory i input o output");
  const written = [...operands.slice(0, 1), ...values("d directory o output")];
  return { uses: [...using("write", written), ...using("read", [...operands.slice(1), ...values("i input")])] };
}

function dd({ args }: Invocation): Behaviour {
  const file = (key: string): Word[] => args.filter(({ text }) => text.startsWith(key)).map((word) => sliced(word, 3));
  return { uses: [...using("read", file("if=")), ...using("write", file("of="))] };
}

export const WRITERS: [string, Program][] = [
  ["rm", rm],
  ...each("tee rmdir unlink shred mkfifo", writer("")),
  ["mkdir", writer("m mode")],
  ["touch", writer("d date t r reference")],
  ["truncate", writer("s size r reference")],
  ...each("chmod chown chgrp", writer("", 1)),
  ...each("cp mv ln install rsync", copies),
  ...each("gzip gunzip bzip2 bunzip2 xz unxz zstd", compresses),
  ["tar", tar],
  ["unzip", unzip],
  ["zip", zip],
  ["patch", patch],
  ["dd", dd],
];
