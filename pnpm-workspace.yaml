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
