import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * Collects what it is told until its input ends, which it also does when Cambium is killed, and then ends those
 * process trees. A group alone would miss the children of `setsid`, `timeout` and `set -m`, so a process also
 * belongs when its environment holds the tag, or when its parent or its session's leader belongs.
 * Cambium can be killed before it has sent the tag, and an empty one would match every process of the user.
 */
const SCRIPT = `
trap '' HUP INT TERM
read -r tag && [ -n "$tag" ] || exit
groups=' ' found= scratch= places=
while read -r change value; do
  case $change in
    watch) groups="$groups$value " ;;
    forget) groups="\${groups%% $value *} \${groups#* $value }" ;;
    remove) scratch=$value ;;
    tidy) places="$places$value\n" ;;
    tidied) places= ;;
  esac
done

if [ -e /proc/self/stat ]; then
  members() {
    ids=$(echo none $groups $found $(grep -lsF -e "$tag" /proc/[0-9]*/environ | cut -d/ -f3) | tr ' ' '|')
    grep -lsE "^($ids) .*[)] [^Z] |[)] [^Z] ([0-9]+ [0-9]+ )?($ids) " /proc/[0-9]*/stat | cut -d/ -f3
  }
else
  members() {
    ps -axEww -o pid=,pgid=,command= | while read -r pid group rest; do
      case "$groups" in *" $group "*) echo "$pid"; continue ;; esac
      case "$rest" in *"$tag"*) echo "$pid" ;; esac
    done
  }
fi

survey() {
  for depth in 1 2 3 4 5 6; do
    before=$found
    found=$(members)
    [ "$found" = "$before" ] && break
  done
  [ -n "$found" ]
}

if survey; then
  kill -TERM $found
  kill -CONT $found
  for pause in 0.01 0.02 0.05 0.1 0.2 0.3 0.3; do sleep $pause; survey || break; done
  for round in 1 2 3 4 5; do survey || break; kill -KILL $found; sleep 0.01; done
fi
[ -z "$places" ] || printf %s "$places" | while read -r place; do rmdir "$place"; done
[ -z "$scratch" ] || { chmod -R u+rwX "$scratch"; rm -rf "$scratch"; }
`;

export interface Watchdog {
  /** False once its process has gone, after which it hears nothing. */
  readonly alive: boolean;
  watch(group: number): void;
  forget(group: number): void;
  /** Has it delete a directory once the processes have ended. */
  remove(directory: string): void;
  /** The same for a directory that must stay if it holds anything. */
  tidy(directory: string): void;
  /** Nothing is left to tidy. */
  tidied(): void;
  /** Ends everything now. */
  release(): Promise<void>;
}

/** A shell of about 1 MB, where a second Node would be 40. `tag` is text that the environment of its charges holds. */
export function startWatchdog(tag: string, path = ""): Watchdog {
  // Its command line names neither Cambium nor what the script runs, so a `pkill -f` meant for those passes it by.
  const child = spawn("/bin/sh", ["-c", 'eval "$WATCHDOG"'], {
    cwd: "/",
    // A relative entry could only name something that a command planted.
    env: {
      WATCHDOG: SCRIPT,
      PATH: ["/usr/bin", "/bin", ...path.split(":").filter((entry) => entry.startsWith("/"))].join(":"),
    },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  let alive = true;
  const gone = new Promise<void>((resolve) => {
    const end = (): void => {
      alive = false;
      resolve();
    };
    child.once("exit", end).once("error", end);
  });
  // Absent when the process is out of file descriptors.
  const input = child.stdin as Socket | undefined;
  const tell = (line: string): void => {
    // Half of a path that holds a line break would name something else.
    if (!line.includes("\n")) input?.write(`${line}\n`);
  };
  input?.on("error", () => {}).unref();
  child.unref();
  tell(tag);

  return {
    get alive() {
      return alive;
    },
    watch: (group) => tell(`watch ${group}`),
    forget: (group) => tell(`forget ${group}`),
    remove: (directory) => tell(`remove ${directory}`),
    tidy: (directory) => tell(`tidy ${directory}`),
    tidied: () => tell("tidied"),
    release() {
      child.ref();
      input?.end();
      return gone;
    },
  };
}
