import type { Flag } from "../../part.ts";
import { realPath, under } from "../../paths.ts";
import { matchesBelow } from "../../tree.ts";
import type { Use } from "../touches.ts";
import { sliced, type Word } from "../word.ts";
import { type Arguments, scan } from "./arguments.ts";
import { type Behaviour, HERE, type Invocation, using } from "./behaviour.ts";
import { namesPrograms } from "./git-config.ts";

const SHOWS_CONTENT = /^(diff|show|log|whatchanged|cat-file|diff-tree|diff-index|diff-files|stash)$/;
const READS =
  /^(status|diff|log|show|blame|annotate|grep|shortlog|describe|whatchanged|rev-parse|rev-list|ls-files|ls-tree|cat-file|merge-base|name-rev|show-ref|for-each-ref|count-objects|check-ignore|diff-tree|diff-index|diff-files|version)$/;

/** These write a file or start a program, whatever the subcommand. */
const UNSAFE = "output ext-diff textconv filters O open-files-in-pager show-signature help";

const LISTING = /^(-[arvl]+|-n\d*|--(all|remotes|verbose|list|show-current|no-color|(sort|format|color)=.*))$/s;

function onlyReads(subcommand: string, args: readonly Word[], { has, operands }: Arguments): boolean {
  const [action = ""] = operands.map(({ text }) => text);
  if (has(UNSAFE) || args.some(({ text }) => /%G|%\(signature/.test(text))) return false;
  switch (subcommand) {
    case "branch":
    case "tag": {
      const filters = /^--(contains|merged|no-merged|points-at)$/;
      const lists = args.every(({ text }) => !text.startsWith("-") || LISTING.test(text) || filters.test(text));
      const verifies = subcommand === "tag" && has("v a");
      return lists && !verifies && (operands.length === 0 || has("l list contains merged no-merged points-at"));
    }
    case "remote":
      return action === "" || action === "get-url";
    case "stash":
    case "worktree":
      return args[0]?.text === "list" || (subcommand === "stash" && args[0]?.text === "show");
    case "reflog":
      return action === "" || action === "show";
    default:
      return READS.test(subcommand);
  }
}

function lostWork(subcommand: string, { has, operands }: Arguments): string | undefined {
  const texts = operands.map(({ text }) => text);
  const [action = ""] = texts;
  const everything = texts.some((text) => /^(\.\/?|:\/|\*)$/.test(text));
  const discards: Record<string, boolean> = {
    reset: has("hard"),
    clean: !has("n dry-run"),
    checkout: has("f force") || everything,
    switch: has("f force discard-changes"),
    restore: everything && (!has("S staged") || has("W worktree")),
    rm: everything && has("f force") && !has("cached"),
    stash: action === "drop" || action === "clear",
    worktree: action === "remove" && has("f force"),
  };
  if (discards[subcommand] === true) return "discards uncommitted work";
  const rewrites: Record<string, boolean> = {
    rebase: !has("abort continue quit"),
    commit: has("amend"),
    branch: has("D M f force"),
    reflog: action === "expire" || action === "delete",
    gc: has("prune"),
    "update-ref": true,
    "filter-branch": true,
    "filter-repo": true,
    prune: true,
  };
  return rewrites[subcommand] === true ? "rewrites history" : undefined;
}

function configures(subcommand: string, { has, operands }: Arguments): boolean {
  const action = operands[0]?.text ?? "";
  if (subcommand === "remote") return /^(add|set-url|remove|rm|rename)$/.test(action);
  if (subcommand !== "config" || action === "get" || has("get get-all get-regexp list l")) return false;
  return operands.length > 1 || action === "edit" || has("unset unset-all remove-section e edit");
}

export function git({ args, cwd, places }: Invocation): Behaviour {
  const global = scan(args, "C c git-dir work-tree namespace config-env", true);
  const [command, ...rest] = global.operands;
  const subcommand = command?.text ?? "";
  const base = global
    .values("C")
    .reduce((from, to) => ({ text: under(from.text, to.text), known: from.known && to.known }), HERE);
  const inBase = (word: Word): Word =>
    base === HERE ? word : { text: under(base.text, word.text), known: word.known };

  const valued = /^(commit|tag|merge|stash)$/.test(subcommand) ? "m message" : "";
  const own = scan(rest, `${valued} ${subcommand === "grep" ? "e f" : "S G grep author format pretty output"}`);
  const operands = subcommand === "grep" && !own.has("e f") ? own.operands.slice(1) : own.operands;
  // `HEAD:path` names a file too.
  const paths = operands.map((word) => sliced(word, /^[^:/]*:(?!\/\/)/.exec(word.text)?.[0].length ?? 0));
  const files = [...paths, ...own.strays, ...own.values("f S")];
  const uses: Use[] = [
    ...using("name", [base, ...files.map(inBase)], { unopened: /^(check-ignore|ls-files)$/.test(subcommand) }),
    ...using("write", own.values("output").map(inBase)),
  ];
  if (subcommand === "grep" || own.has("no-index")) {
    const untracked = own.has("no-index untracked");
    uses.push(...using("search", paths.length > 0 ? paths.map(inBase) : [base], { opens: () => untracked }));
  }

  const leading = args.slice(0, args.length - global.operands.length).filter(({ text }) => text.startsWith("-"));
  const directory = cwd === undefined ? undefined : realPath(under(cwd, base.text));
  const reads = onlyReads(subcommand, rest, own);
  // A diff can show a denied file without naming it.
  const showsDenied = (): boolean =>
    SHOWS_CONTENT.test(subcommand) &&
    (!/^(log|stash)$/.test(subcommand) || own.has("p u U L patch")) &&
    [...places.denied, ...places.deniedByRule.read].some(
      (pattern) => !matchesBelow(places.project, pattern).next().done,
    );
  const readOnly =
    reads &&
    global.known &&
    directory !== undefined &&
    leading.every(({ text }) => /^(-C|-P|--no-pager|--no-optional-locks)$/.test(text)) &&
    !namesPrograms(directory) &&
    !showsDenied();

  if (!reads && base !== HERE) uses.push(...using("write", [base]));
  if (/^(clone|init)$/.test(subcommand))
    uses.push(
      ...using(
        "write",
        operands
          .slice(subcommand === "init" ? 0 : 1)
          .slice(-1)
          .map(inBase),
      ),
    );
  const loses = lostWork(subcommand, own);
  const flags: Flag[] = loses ? [{ kind: "lost work", does: loses, leaves: true }] : [];
  if (configures(subcommand, own)) {
    flags.push({ kind: "writes elsewhere", does: "changes git's configuration", leaves: true });
  }
  if (global.values("c config-env").some(({ text }) => /^alias\./i.test(text))) {
    flags.push({ kind: "unreadable", does: "defines an alias, which can stand for any command" });
  }
  return { readOnly, uses, flags, essence: global.operands };
}
