const LEGAL = /^[\w-]{1,64}$/;

/** A name that every provider accepts. It depends on nothing but the name, so history never has to be respelt. */
export function wireName(name: string): string {
  if (LEGAL.test(name)) return name;
  const hash = process.getBuiltinModule("node:crypto").hash("sha256", name).slice(0, 8);
  return `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${hash}`;
}
