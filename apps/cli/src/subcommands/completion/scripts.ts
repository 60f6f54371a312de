import type { FlagWord, Vocabulary } from "./vocabulary.ts";

export function bashScript({ flags, subcommands }: Vocabulary): string {
  const offer = (words: readonly string[]): string => `reply=(-W ${quoted(words.join(" "))})`;
  const replyFor = (value: NonNullable<FlagWord["value"]>): string =>
    value === "file" ? "reply=(-f)" : value === "directory" ? "reply=(-d)" : offer(value);
  const values = flags.flatMap(({ name, short, value }) =>
    value ? [`    --${name}${short ? `|-${short}` : ""}) ${replyFor(value)} ;;`] : [],
  );
  const flagNames = flags.map(({ name }) => `--${name}`);
  return `_cambium() {
  local word=\${COMP_WORDS[COMP_CWORD]} before=\${COMP_WORDS[COMP_CWORD-1]} reply line
  # Bash splits --flag=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case $before in
${values.join("\n")}
    *) case $COMP_CWORD:\${COMP_WORDS[1]} in
      *:-*) ${offer(flagNames)} ;;
      1:*) ${offer(subcommands.map(({ name }) => name))} ;;
${subcommands.map(({ name, words }) => `      2:${name}) ${offer(words)} ;;`).join("\n")}
      *) return ;;
    esac ;;
  esac
  COMPREPLY=()
  while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen "\${reply[@]}" -- "$word")
  if [[ \${reply[0]} != -W ]]; then compopt -o filenames 2>/dev/null; fi
}
complete -F _cambium cambium
`;
}

export function zshScript({ flags, subcommands }: Vocabulary): string {
  const action = (value: FlagWord["value"]): string =>
    value === "file" ? "_files" : value === "directory" ? "_files -/" : value?.length ? `(${value.join(" ")})` : " ";
  const specs = flags.flatMap(({ name, short, help, multiple, value }) => {
    const rest = `[${help.replace(/[[\]\\]/g, "\\$&")}]${value ? `:${name}:${action(value)}` : ""}`;
    return [`${multiple ? "*" : ""}--${name}${value ? "=" : ""}${rest}`, ...(short ? [`-${short}${rest}`] : [])];
  });
  return `#compdef cambium
_cambium() {
  local -a subcommands=(
${subcommands.map(({ name, help }) => `    ${quoted(`${name}:${help}`)}`).join("\n")}
  )
  case $CURRENT:$words[2] in
    *:-*) _arguments \\
${specs.map((spec) => `      ${quoted(spec)}`).join(" \\\n")} ;;
    2:*) _describe command subcommands ;;
${subcommands.map(({ name, words }) => `    3:${name}) compadd -- ${words.join(" ")} ;;`).join("\n")}
  esac
}
# The script works both when it is evaluated and as a file _cambium on fpath.
if [[ $funcstack[1] == _cambium ]]; then _cambium "$@"; else compdef _cambium cambium; fi
`;
}

export function fishScript({ flags, subcommands }: Vocabulary): string {
  const text = (words: string): string => `'${words.replace(/['\\]/g, "\\$&")}'`;
  const argumentOf = (value: FlagWord["value"]): string => {
    if (value === undefined) return "";
    if (value === "file") return " -r -F";
    return ` -x -a ${text(value === "directory" ? "(__fish_complete_directories)" : value.join(" "))}`;
  };
  const after = (words: string): string => `-n ${text(`__cambium_after ${words}`.trimEnd())}`;
  return [
    "function __cambium_after",
    "  set -l typed (commandline -opc)",
    '  test "$typed[2..-1]" = "$argv"',
    "end",
    "complete -c cambium -f",
    ...subcommands.flatMap(({ name, help, words }) => [
      `complete -c cambium ${after("")} -a ${name} -d ${text(help)}`,
      `complete -c cambium ${after(name)} -a ${text(words.join(" "))}`,
    ]),
    ...flags.map(
      ({ name, short, help, value }) =>
        `complete -c cambium -n 'not string match -qr "^[^-]" -- (commandline -opc)[2] ""' -l ${name}${short ? ` -s ${short}` : ""}${argumentOf(value)} -d ${text(help)}`,
    ),
    "",
  ].join("\n");
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
