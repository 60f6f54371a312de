/** Combines settings. Later layers win, and nested groups are combined key by key. */
export function layered(...layers) {
  return layers.reduce(overlay, {});
}

function overlay(base, layer = {}) {
  for (const [key, value] of Object.entries(layer)) {
    base[key] = isGroup(value) && isGroup(base[key]) ? overlay(base[key], value) : value;
  }
  return base;
}

function isGroup(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
