packages:
  - apps/*
  - packages/*
  - tooling
loglevel: info
onlyBuiltDependencies: [node]
# These ship prebuilt binaries; their install scripts would only compile or relink them.
ignoredBuiltDependencies: [better-sqlite3, esbuild, tree-sitter-bash]
catalog:
  "@vscode/ripgrep": ^1.18.0
  better-sqlite3: ^13.2.0
  zod: ^4.6.7
# The MCP client's dependencies export a `source` condition too, and only ours is meant to be compiled.
patchedDependencies:
  eventsource@3.0.7: tooling/patches/eventsource@3.0.7.patch
  eventsource-parser@3.1.1: tooling/patches/eventsource-parser@3.1.1.patch
