import type { Flag } from "../../part.ts";
import { mentionsIn } from "../touches.ts";
import { literal, type Word } from "../word.ts";
import { scan } from "./arguments.ts";
import { type Behaviour, each, type Invocation, mentioned, type Program, UNKNOWN, using } from "./behaviour.ts";
import { SECRET_NAME } from "./readers.ts";

const DOWNLOADED: Flag = { kind: "other machines", does: "runs code that it downloads", leaves: true };
const UNSEEN: Flag = { kind: "unreadable", does: "runs shell code that is known only at run time" };
const PRINTS_ENVIRONMENT: Flag = { kind: "credentials", does: "prints the environment" };

/** A program that only changes how another is run. With an option that is not `plain` it is judged too. */
function wrapper(valued: string, plain: string, skipped = 0): Program {
  return ({ name, args }) => {
    const { operands } = scan(args, valued, true);
    const words = operands.slice(skipped);
    const own = args.slice(0, args.length - words.length);
    const allowed = `${valued} ${plain}`.split(" ");
    const understood = own.every(
      ({ text, known }) =>
        known &&
        (!/^-[^\d-]|^--./.test(text) || allowed.includes(/^--([^=]*)|^-(.)/.exec(text)?.slice(1).join("") ?? "")),
    );
    if (words.length === 0) return {};
    return { transparent: understood, runs: [{ words }], sameShell: /^(command|builtin|time)$/.test(name) };
  };
}

/** A wrapper that does something of its own besides. */
function companion(valued: string, skipped = 0): Program {
  return (invocation) => ({
    ...wrapper(valued, "", skipped)(invocation),
    uses: mentioned(invocation.args),
    transparent: false,
    absorbs: true,
  });
}

function printenv({ args }: Invocation): Behaviour {
  const { operands, known } = scan(args);
  const plain = known && operands.length > 0 && !operands.some(({ text }) => SECRET_NAME.test(text.toUpperCase()));
  return { flags: plain ? [] : [PRINTS_ENVIRONMENT] };
}

function env({ args }: Invocation): Behaviour {
  const { operands, has, values } = scan(args, "u unset C chdir S split-string", true);
  if (has("S split-string")) return { flags: [UNSEEN] };
  const start = operands.findIndex(({ text }) => !/^(\w+=|-$)/.test(text));
  if (start < 0) return { flags: [PRINTS_ENVIRONMENT] };
  const inner = {
    words: operands.slice(start),
    assignments: operands.slice(0, start),
    directory: values("C chdir")[0],
  };
  return { transparent: true, runs: [inner] };
}

function xargs({ args }: Invocation): Behaviour {
  const { operands, has, values, known } = scan(args, "n P I L d s E a arg-file max-args max-procs delimiter", true);
  const marker = values("I")[0]?.text ?? (has("i replace") ? "{}" : undefined);
  const words = operands.length > 0 ? operands : [literal("echo")];
  const filled = marker
    ? words.map((word) =>
        word.text.includes(marker) ? { ...UNKNOWN, text: word.text.replaceAll(marker, "{}") } : word,
      )
    : [...words, UNKNOWN];
  const transparent = known && !has("a arg-file process-slot-var");
  return { transparent, uses: using("read", values("a arg-file")), runs: [{ words: filled }] };
}

function elevates({ args }: Invocation): Behaviour {
  const { operands } = scan(args, "u user g group C D h p R T U", true);
  const words = operands.slice(
    Math.max(
      0,
      operands.findIndex(({ text }) => !/^\w+=/.test(text)),
    ),
  );
  return words.length > 0 ? { absorbs: true, runs: [{ words }] } : {};
}

function source(word: Word): Behaviour {
  if (word.downloaded) return { flags: [DOWNLOADED], readsCode: true };
  // What a variable holds becomes code here, so the text is read for what it shows and still flagged.
  if (!word.known) return { flags: [UNSEEN], script: word.text, readsCode: true };
  return { transparent: word.text.trim() !== "", script: word.text };
}

function shell({ args, stdin }: Invocation): Behaviour {
  const { operands, has } = scan(args, "o O rcfile init-file", true);
  const [first] = operands;
  const startup = has("i rcfile init-file O");
  if (has("c") && first) return { ...source(first), ...(startup && { transparent: false }) };
  if (first?.downloaded) return source(first);
  if (first && !has("s") && !/^(-|\/dev\/(stdin|fd\/\d+))$/.test(first.text)) return { uses: mentioned(args) };
  if (stdin?.kind === "text") return { ...source(stdin.word), ...(startup && { transparent: false }) };
  if (!stdin && !first) return {};
  return { flags: [stdin?.downloaded ? DOWNLOADED : UNSEEN], readsCode: true };
}

function evaluates({ args }: Invocation): Behaviour {
  const text = args.map((word) => word.text).join(" ");
  const word = { text, known: args.every(({ known }) => known), downloaded: args.some((one) => one.downloaded) };
  return { ...source(word), sameShell: true };
}

/** Another language is not read, except for the paths that its string literals name. */
function interpreter({ name, args, stdin, places }: Invocation): Behaviour {
  const inline = /^python/.test(name) ? "c" : name === "php" ? "r" : name === "node" ? "e eval p print" : "e E";
  const { operands, has, values } = scan(args, `${inline} m W X I M require import`, true);
  const [module] = /^python/.test(name) ? values("m") : [];
  if (module) return { absorbs: true, runs: [{ words: [module, ...args.slice(args.indexOf(module) + 1 || 1)] }] };

  const fromStdin = !has(inline) && /^(-|\/dev\/stdin)?$/.test(operands[0]?.text ?? "");
  const code = [...values(inline), ...(fromStdin && stdin?.kind === "text" ? [stdin.word] : [])];
  const downloaded = [...code, ...operands.slice(0, 1)].some((word) => word.downloaded);
  const literals = code.flatMap(({ text }) => text.match(/(?<=["'`])[^\s"'`]+(?=["'`])/g) ?? []);
  const inPlace = /^(perl|ruby)$/.test(name) && has("i");
  return {
    readsCode: fromStdin && stdin !== undefined,
    flags: downloaded || (fromStdin && stdin?.kind === "stream" && stdin.downloaded) ? [DOWNLOADED] : [],
    uses: [...(inPlace ? using("write", operands) : mentioned(args)), ...mentionsIn(literals, places.home)],
  };
}

/** `npx x`, `pnpm exec x`, `uv run x`. */
function launcher(subcommands?: RegExp): Program {
  return ({ args }) => {
    const valued = "p package C dir cwd prefix filter F w workspace with";
    const outer = scan(args, valued, true).operands;
    if (subcommands && !subcommands.test(outer[0]?.text ?? "")) {
      const global = args.slice(0, args.length - outer.length).filter(({ text }) => /^(-g|--global)$/.test(text));
      return { uses: mentioned(args), essence: [...outer, ...global] };
    }
    const words = subcommands ? scan(outer.slice(1), valued, true).operands : outer;
    return { uses: mentioned(args), absorbs: true, runs: words.length > 0 ? [{ words }] : [] };
  };
}

function declares({ name, args }: Invocation): Behaviour {
  if (name === "set") {
    const options = args.map(({ text }) => text).join(" ");
    if (options === "") return { flags: [PRINTS_ENVIRONMENT] };
    return { readOnly: /^([-+][euxv]*(o (pipefail|errexit|nounset))? ?)+$/.test(options) };
  }
  return { flags: scan(args).operands.length === 0 ? [PRINTS_ENVIRONMENT] : [] };
}

export const RUNNERS: [string, Program][] = [
  ["timeout", wrapper("s signal k kill-after", "foreground preserve-status v", 1)],
  ["nice", wrapper("n adjustment", "")],
  ["stdbuf", wrapper("i o e", "")],
  ...each("time builtin exec setsid", wrapper("", "p")),
  ...each("nohup watch busybox xvfb-run valgrind unbuffer chronic caffeinate", companion("n")),
  ...each("strace ltrace", companion("e o s p")),
  ["ionice", companion("c n")],
  ["flock", companion("w E", 1)],
  ["taskset", companion("", 1)],
  [
    "command",
    (invocation) => (scan(invocation.args, "", true).has("v V") ? { readOnly: true } : wrapper("", "p")(invocation)),
  ],
  ["env", env],
  ["printenv", printenv],
  ...each("set export declare typeset", declares),
  ["xargs", xargs],
  ...each("sudo doas pkexec", elevates),
  ...each("sh bash dash", shell),
  // These have syntax of their own, so what the grammar makes of their source is not the whole of it.
  ...each("zsh ksh", (invocation) => ({ ...shell(invocation), transparent: false })),
  ...each("source .", shell),
  ["eval", evaluates],
  ["trap", ({ args: [action] }) => ({ ...(action && source(literal(action.text))), transparent: false })],
  ...each("python node perl ruby php Rscript lua", interpreter),
  ...each("npx bunx pnpx uvx", launcher()),
  ...each("npm pnpm yarn bun bundle", launcher(/^(exec|dlx|x)$/)),
  ...each("uv poetry pipx pipenv", launcher(/^run$/)),
];
