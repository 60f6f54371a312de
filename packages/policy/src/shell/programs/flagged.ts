import type { Flag, FlagKind } from "../../part.ts";

type Entry = [kind: FlagKind, does: string, commands: string[]];

/** Options and other words that may stand between a program and its subcommand. */
const ANY = "(?: \\S+){0,6}?";

const TABLE: Entry[] = [
  ["privilege", "runs as another user", ["sudo|sudoedit|su|doas|pkexec|runuser|chroot|nsenter|unshare|setcap"]],
  [
    "privilege",
    "controls services or the machine",
    ["systemctl|systemd-run|service|launchctl|shutdown|reboot|halt|poweroff|sysctl|modprobe|insmod|rmmod"],
  ],
  ["privilege", "changes mounts or disks", ["u?mount|mkfs\\S*|fdisk|parted|losetup|swapon|swapoff|diskutil|wipefs"]],
  ["privilege", "changes users", ["(user|group)(add|del|mod)|(add|del)(user|group)|passwd|chpasswd|chsh|visudo"]],
  ["privilege", "changes the firewall", ["ip6?tables|nft|ufw|firewall-cmd|pfctl"]],
  ["privilege", "schedules commands", ["crontab|at"]],
  [
    "privilege",
    "changes system packages",
    [
      `(apt|apt-get|aptitude|dnf|yum|zypper|apk|brew|port|snap|flatpak)${ANY} (\\w*install|add|del|remove|autoremove|purge|update|\\S*upgrade)`,
      "(dpkg|rpm) (-[iUerP]\\w*|--(install|remove|purge|configure))|pacman -[SRU]\\w*",
      `(npm|pnpm|bun) (i|install|add|uninstall|remove|update)${ANY} (-g|--global)|yarn global`,
      `pip3?${ANY} --break-system-packages`,
    ],
  ],
  ["privilege", "controls containers", ["docker|docker-compose|podman|nerdctl|lxc|kubectl"]],
  [
    "privilege",
    "kills processes",
    ["pkill|killall|kill(?!( -\\w+)?( (%\\S*|\\$!))+$| -[l0])", `fuser${ANY} -\\w*k\\w*`],
  ],
  [
    "other machines",
    "reaches another machine",
    ["ssh|ssh-copy-id|scp|sftp|mosh|telnet|ftp|nc|ncat|netcat|socat|rclone|ansible\\S*"],
  ],
  [
    "other machines",
    "uploads data",
    [`(aws s3|gsutil|gcloud storage)${ANY} (cp|mv|rm|sync|rsync)`, "sendmail|mail|git send-email"],
  ],
  ["publishing", "publishes commits", ["git (push|subtree push|lfs push|svn dcommit)|hg push|svn (commit|ci)"]],
  [
    "publishing",
    "publishes a package",
    [
      `(npm|pnpm|yarn|bun|deno|cargo|poetry|uv|flit|hatch|lerna|changeset|vsce)( -\\S+| run| npm)* (publish|unpublish|deprecate|yank)`,
      "twine upload|gem (push|yank)|dotnet nuget push|helm push|semantic-release",
      `(mvn|gradlew?)${ANY} (deploy|publish\\w*)`,
    ],
  ],
  [
    "publishing",
    "changes the hosted repository",
    [
      "(gh|glab) \\S+ (create|merge|close|delete|edit|comment|review|upload|set|run)",
      `gh api${ANY} (-X ?(?!GET)\\w+|--method[ =](?!GET)\\w+|-[fF]|--(raw-)?field|--input)`,
    ],
  ],
  [
    "publishing",
    "deploys",
    [
      `(netlify|fly|flyctl|firebase|wrangler|serverless|sls|cdk|sam|gcloud|aws|az|railway|cap)${ANY} (deploy|publish|destroy)`,
      `(terraform|tofu|pulumi)${ANY} (apply|destroy|up)|helm${ANY} (install|upgrade|uninstall|rollback)|vercel(?! (dev|build))`,
      "(npm run|pnpm( run)?|yarn( run)?|bun run|make|just) (deploy|release|publish)([:-]\\S+)?",
    ],
  ],
  [
    "credentials",
    "prints a stored credential",
    [
      "gh auth token|git credential\\S*|gcloud auth print-\\S+|security (find|dump)-\\S+|secret-tool|pass show|gpg --export-secret\\S*",
    ],
  ],
  // Under another name, an agent could grant itself what it was refused.
  ["privilege", "changes what Cambium trusts", ["cambium(\\.js)? (trust|auth|provider)"]],
  ["lost work", "overwrites data in place", ["dd|shred"]],
];

const PATTERNS = TABLE.map(([kind, does, commands]) => ({
  flag: { kind, does, leaves: kind !== "lost work" },
  pattern: new RegExp(`^(?:${commands.join("|")})(?: |$)`),
}));

const CHANGES_NOTHING = /^\S+ --version$|^(npm|pnpm|cargo) publish( --?[a-z-]+)* --dry-run$/;

/** The flags that follow from a program's name and subcommand alone. */
export function flagsOf(command: string): Flag[] {
  if (CHANGES_NOTHING.test(command)) return [];
  return PATTERNS.filter(({ pattern }) => pattern.test(command)).map(({ flag }) => flag);
}
