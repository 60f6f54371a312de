/** The body of `bin/agent.sh`. It needs nothing of the tree, so that a copy works anywhere. */
export const AGENT_SH = `# A front end to "cambium agent". It keeps nothing of its own.
set -eu

usage() {
  cat <<'EOF'
Usage: agent.sh [--session NAME] AGENT MESSAGE...   Send one message
       agent.sh [--session NAME] [--chat] AGENT     Chat
       agent.sh [--session NAME] --watch AGENT      Watch its terminal
       agent.sh [--session NAME] --attach AGENT     Type in its terminal
       agent.sh --resume AGENT [MESSAGE...]         Go on with the session that was used last

The session is "default" unless one is named. CTX_BIN names the program to run.
EOF
}

fail() {
  echo "agent.sh: $1 Run \\"agent.sh --help\\"." >&2
  exit 2
}

action= session= resume=
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage; exit ;;
    --chat | --watch | --attach) action=\${1#--} ;;
    --resume) resume=yes ;;
    --session) [ $# -gt 1 ] || fail "--session needs a name."; session=$2; shift ;;
    --session=*) session=\${1#*=} ;;
    -*) fail "There is no option $1." ;;
    *) break ;;
  esac
  shift
done
[ $# -gt 0 ] || fail "Name an agent."
agent=$1
shift

if [ $# -gt 0 ]; then
  [ -z "$action" ] || fail "--$action takes no message."
  action=send
  set -- -- "$@"
fi
[ -z "$session" ] && [ -n "$resume" ] || set -- "--session=\${session:-default}" "$@"

beside=$(dirname -- "$(readlink -f -- "$0")")/ctx
program=\${CTX_BIN:-$(command -v "$beside" || command -v cambium || command -v ctx)} ||
  fail "Neither cambium nor ctx is on PATH."
exec "$program" agent "\${action:-chat}" "$agent" "$@"
`;
