import { UsageError } from "../exit.ts";
import { bashScript, fishScript, zshScript } from "./completion/scripts.ts";
import { vocabulary } from "./completion/vocabulary.ts";

const USAGE = `Usage: cambium completion bash|zsh|fish

Prints a script that completes Cambium's commands and flags. To use it, add one line:
  ~/.bashrc                    eval "$(cambium completion bash)"
  ~/.zshrc, after compinit     eval "$(cambium completion zsh)"
  ~/.config/fish/config.fish   cambium completion fish | source
`;

const SCRIPTS = new Map([
  ["bash", bashScript],
  ["zsh", zshScript],
  ["fish", fishScript],
]);

export async function run(args: string[]): Promise<number> {
  const help = args.includes("--help") || args.includes("-h");
  const script = SCRIPTS.get(args.join(" "));
  if (!help && !script) throw new UsageError(`Name a shell: bash, zsh or fish.\n\n${USAGE.trimEnd()}`);
  process.stdout.write(script ? script(vocabulary()) : USAGE);
  return 0;
}
