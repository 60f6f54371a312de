import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { stage } from "./start.ts";

/** A typed line, and the one word that completes it. */
const LINES = {
  "cambium doc": "doctor",
  "cambium --approval": "--approval-mode",
  "cambium --resume --approval-mode sa": "sandbox",
  "cambium --output j": "json",
  "cambium --provider anth": "anthropic",
  "cambium --config sum.t": "sum.test.js",
  "cambium --add-dir su": "sub",
  "cambium completion z": "zsh",
};

/** Each prints the completion of every line in its arguments. zsh completes only in a terminal, so it opens one. */
const DRIVERS = {
  bash: `source ./script
    for line; do read -ra COMP_WORDS <<<"$line"; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _cambium; echo "\${COMPREPLY[*]}"; done`,
  fish: `function cambium; end; source ./script
    for line in $argv; complete -C $line | string replace -r '/?\\t.*|/$' '' | head -n 1; end`,
  zsh: `zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell 'autoload compinit; compinit -u -D; source ./script; cambium() { print -r -- "GOT:$@[-1]:END" }; print RE""ADY'
    zpty -r shell out '*READY*'
    for line; do zpty -w shell "$line"$'\\t'; zpty -r shell out '*GOT:*:END*'; print -r -- \${\${\${out##*GOT:}%%:END*}%[=/]}; done
    zpty -d shell`,
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  test.skipIf(spawnSync(shell, ["--version"]).error)(
    `${shell} completes subcommands, flags and their values`,
    async () => {
      const { run, scratch } = await stage([], { files: { "sub/file": "" } });
      scratch.write("script", (await run(["completion", shell])).stdout);
      scratch.write("driver", driver);
      const options = { cwd: scratch.project, env: { ...scratch.env(), TERM: "xterm" }, timeout: 25_000 };
      const { stdout, stderr } = await promisify(execFile)(shell, ["driver", ...Object.keys(LINES)], options);
      expect([stdout.trimEnd().split("\n"), stderr]).toEqual([Object.values(LINES), ""]);
    },
  );
}

test("an unknown shell is a usage error that names the known ones", async () => {
  const { code, stderr } = await (await stage()).run(["completion", "csh"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("bash, zsh or fish")]);
});
