import { globFault } from "@cambium/protocol";
import picomatch from "picomatch/posix.js";
import type { Use } from "../touches.ts";
import { literal } from "../word.ts";
import { scan } from "./arguments.ts";
import { type Behaviour, each, HERE, type Invocation, type Program, UNKNOWN, using } from "./behaviour.ts";

interface Reader {
  /** Options that take a value which is no file. */
  valued?: string;
  /** Options whose value is a file that is read, or written. */
  reads?: string;
  writes?: string;
  /** Options that run a program, follow links out of a tree, or take file names from elsewhere. */
  unsafe?: string;
  /** Options that make it descend into directories; `true` if it always does. */
  deep?: string | true;
  /** It reads names only, and of the current directory when it is given none. */
  lists?: boolean;
  /** A second operand is its output. */
  secondIsOutput?: boolean;
}

function reader({ valued = "", reads = "", writes = "", unsafe = "", deep = "", ...kind }: Reader): Program {
  return ({ args }) => {
    const { operands, has, values, strays, known } = scan(args, `${valued} ${reads} ${writes}`);
    const outputs = [...values(writes), ...(kind.secondIsOutput ? operands.splice(1) : [])];
    const descends = deep === true || has(deep);
    const how = descends ? (kind.lists ? "list" : "search") : "read";
    return {
      readOnly: known && outputs.length === 0 && !has(`${unsafe} ${writes} files0-from`),
      uses: [
        ...using(how, operands.length === 0 && kind.lists ? [HERE] : operands, { unopened: kind.lists }),
        ...using("read", values(reads)),
        ...using("name", strays),
        ...using("write", outputs),
      ],
    };
  };
}

const inert: Program = () => ({ readOnly: true });

export const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/;

function prints({ name, args }: Invocation): Behaviour {
  const secret = args.some(({ text, known }) => !known && SECRET_NAME.test(text.match(/\$\{?\w+/g)?.join() ?? ""));
  // `printf -v` and `%n` assign to a variable, and evaluate a subscript in its name.
  const assigns =
    name === "printf" && (args[0]?.known === false || /^-|%[^a-zA-Z%]*[hjlLtz]*n/.test(args[0]?.text ?? ""));
  return { readOnly: !assigns, flags: secret ? [{ kind: "credentials", does: "prints a secret variable" }] : [] };
}

const GREP_VALUED = "e regexp f file m max-count A after-context B before-context C context";

function opensOnly(globs: readonly { text: string }[]): Use["opens"] {
  const patterns = globs.map(({ text }) => text);
  if (patterns.length === 0 || patterns.some((text) => !/^[\w*.{},-]{1,60}$/.test(text) || globFault(text)))
    return undefined;
  return picomatch(patterns, { dot: true });
}

function grep({ name, args }: Invocation): Behaviour {
  const ripgrep = name === "rg";
  const valued = ripgrep
    ? "g glob iglob t type T type-not r replace j threads M max-columns d max-depth E encoding color sort ignore-file"
    : "d directories D devices include exclude exclude-dir exclude-from";
  const { operands, has, values, strays, known } = scan(args, `${GREP_VALUED} ${valued}`);
  const namesOnly = ripgrep && args.some(({ text }) => text === "--files");
  const paths = has("e regexp f file") || namesOnly ? operands : operands.slice(1);
  const deep = ripgrep || has("r R recursive dereference-recursive d directories");
  const hidden = !ripgrep || has("u unrestricted hidden . g glob iglob");
  const opens = opensOnly(values(ripgrep ? "g glob" : "include")) ?? ((file) => hidden || !file.startsWith("."));
  const unsafe = ripgrep ? "pre hostname-bin z search-zip L follow" : "R dereference-recursive";
  return {
    readOnly: known && !has(unsafe),
    uses: [
      ...using(namesOnly ? "list" : deep ? "search" : "read", deep && paths.length === 0 ? [HERE] : paths, { opens }),
      ...using("read", values("f file exclude-from ignore-file")),
      ...using("name", strays),
    ],
  };
}

function jq({ args }: Invocation): Behaviour {
  const rest = [...args];
  for (let at = rest.length - 1; at >= 0; at--) {
    if (/^--arg(json)?$/.test(rest[at]?.text ?? "")) rest.splice(at, 3);
  }
  const { operands, has, known } = scan(rest, "indent");
  const opaque = has("f from-file L library-path rawfile slurpfile run-tests");
  const [filter, ...files] = operands;
  const escapes = /(?<![.\w])(env|import|include)\b|\$ENV/.test(filter?.text ?? "");
  return { readOnly: known && !opaque && !escapes, uses: using("read", opaque ? operands : files) };
}

function cd({ name, args, places }: Invocation): Behaviour {
  const [target = name === "cd" ? literal(places.home) : UNKNOWN] = scan(args).operands;
  const movesTo = name === "popd" || /^[-+]\d*$/.test(target.text) ? UNKNOWN : target;
  return { readOnly: true, movesTo, uses: using("name", [movesTo]) };
}

export const READERS: [string, Program][] = [
  ...each("true false : pwd whoami id uname nproc sleep seq basename dirname which type tr exit expr", inert),
  ...each("echo printf", prints),
  ...each("cd pushd popd", cd),
  ...each("grep egrep fgrep rg", grep),
  ...each("cat tac rev wc cmp comm realpath readlink strings cksum", reader({})),
  ...each("md5sum sha1sum sha256sum sha512sum shasum", reader({ unsafe: "c check" })),
  ...each("head tail", reader({ valued: "n lines c bytes" })),
  ["nl", reader({ valued: "b w s v n" })],
  ["cut", reader({ valued: "d delimiter f fields c characters b bytes" })],
  ["paste", reader({ valued: "d delimiters" })],
  ["column", reader({ valued: "s c o" })],
  ["fold", reader({ valued: "w width" })],
  ["od", reader({ valued: "A t N j" })],
  ["hexdump", reader({ valued: "n s e", reads: "f" })],
  ["base64", reader({ valued: "w wrap", writes: "o output", unsafe: "i" })],
  ["stat", reader({ valued: "c format printf" })],
  ["file", reader({ unsafe: "C compile f files-from m magic-file z Z uncompress" })],
  ["xxd", reader({ valued: "l s c g", secondIsOutput: true })],
  ["uniq", reader({ valued: "f s w", secondIsOutput: true })],
  ["sort", reader({ valued: "k key t S", writes: "o output", unsafe: "compress-program T temporary-directory" })],
  ["diff", reader({ valued: "U C x I", reads: "X", deep: true, unsafe: "l paginate r recursive" })],
  ["ls", reader({ valued: "I ignore hide", lists: true, deep: "R recursive", unsafe: "L dereference" })],
  ["tree", reader({ valued: "L I P", writes: "o", lists: true, deep: true, unsafe: "l R fromfile" })],
  ["du", reader({ valued: "d max-depth exclude", reads: "X", lists: true, deep: true, unsafe: "L dereference" })],
  ["jq", jq],
  ["wait", ({ args }) => ({ readOnly: args.length === 0 })],
  ["date", ({ args }) => ({ readOnly: args.every(({ text, known }) => known && /^(\+|-(u|R|I\w*)$)/.test(text)) })],
  ["test", ({ args }) => ({ readOnly: args.every(({ text, known }) => known && text !== "-v") })],
];
