/** Collects the headers that an SDK's client builds. The transport reads one of them, and validates its own. */
export class Headers extends Map<string, string | null> {
  override get(name: string): string | null {
    return super.get(name.toLowerCase()) ?? null;
  }

  override has(name: string): boolean {
    return super.has(name.toLowerCase());
  }

  override set(name: string, value: string | null): this {
    return super.set(name.toLowerCase(), String(value));
  }

  override delete(name: string): boolean {
    return super.delete(name.toLowerCase());
  }

  append(name: string, value: string): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }
}

/** The clients only ask whether something is one of these. They would make one for an upload, which Cambium has none of. */
class Unsupported {
  constructor() {
    throw new Error("The bundled provider clients cannot upload files.");
  }
}

export { Unsupported as FormData, Unsupported as Response };
