/** Where a workspace's variables live. */
export interface Scope {
  /** Variables that code reaches through a `with` statement. */
  readonly shadows: Record<string, unknown>;
  has(name: string): boolean;
  get(name: string): unknown;
  set(name: string, value: unknown): void;
  remove(name: string): void;
  names(): string[];
  /** Takes in objects that the host has added since the last run. */
  refresh(): void;
}

/**
 * `with` makes every free name many times slower to read, so a worker, which has its process to itself, keeps its
 * variables on `globalThis`. Only a name that is taken there (`URL`, `crypto`) becomes a shadow, so that imported
 * modules still see the real one. Inside a host, which is when `shared` is given, all variables are shadows.
 */
export function createScope(reserved: readonly string[], shared?: Record<string, unknown>): Scope {
  const shadows: Record<string, unknown> = Object.create(null);
  const globals = globalThis as Record<string, unknown>;
  const taken = new Set([...reserved, ...Object.getOwnPropertyNames(globalThis)]);
  const homeOf = (name: string): Record<string, unknown> => (shared || taken.has(name) ? shadows : globals);
  return {
    shadows,
    has: (name) => Object.hasOwn(homeOf(name), name),
    get: (name) => homeOf(name)[name],
    set(name, value) {
      homeOf(name)[name] = value;
    },
    remove(name) {
      delete homeOf(name)[name];
    },
    names: () => [...Object.keys(shadows), ...(shared ? [] : Object.keys(globals).filter((name) => !taken.has(name)))],
    refresh() {
      for (const name of Object.keys(shared ?? {})) {
        Object.defineProperty(shadows, name, {
          get: () => shared?.[name],
          set: (value) => Object.assign(shared ?? {}, { [name]: value }),
          enumerable: true,
          configurable: true,
        });
      }
    },
  };
}
