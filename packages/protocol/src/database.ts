export type SqlValue = string | number | Uint8Array | null;

/** A connection that prepares each statement once and reports failures in the user's terms. */
export interface Database {
  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined;
  all<Row>(sql: string, ...values: SqlValue[]): Row[];
  /** Returns the number of rows changed. */
  run(sql: string, ...values: SqlValue[]): number;
  /** For a statement that must not be prepared ahead, such as a pragma that sets something. */
  exec(sql: string): void;
  read<T>(work: () => T): Promise<T>;
  /** One transaction, holding the write lock from its start: a read that turned into a write would not wait for it. */
  write<T>(work: () => T, options?: { sync?: boolean }): Promise<T>;
  close(): void;
}
