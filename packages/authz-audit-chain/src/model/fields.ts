import type { FieldPath } from '@pureplane/core';
import { isRecord, setOwn } from '@pureplane/core/internal';

/** Takes a field of the wrong JSON type. */
export type OnFault = (path: FieldPath, message: string) => void;

const NO_TEXTS: readonly string[] = /* @__PURE__ */ Object.freeze([]);

/**
 * Reads a JSON object as Go decodes it into a struct: an absent or null field is its zero value, and an
 * unknown one is ignored. A field of another type is reported, and reads as zero too.
 */
export class Fields {
  private readonly record: Readonly<Record<string, unknown>>;
  private readonly onFault: OnFault;
  readonly path: FieldPath;

  constructor(value: unknown, onFault: OnFault, path: FieldPath = []) {
    if (value != null && !isRecord(value)) onFault(path, 'Expected an object.');
    this.record = isRecord(value) ? value : {};
    this.onFault = onFault;
    this.path = path;
  }

  has(key: string): boolean {
    return this.record[key] != null;
  }

  text(key: string): string {
    const value = this.record[key] ?? '';
    return typeof value === 'string' ? value : this.fault('a string', '', key);
  }

  flag(key: string): boolean {
    const value = this.record[key] ?? false;
    return typeof value === 'boolean' ? value : this.fault('a boolean', false, key);
  }

  texts(key: string): readonly string[] {
    if (!this.has(key)) return NO_TEXTS;
    return this.items(key).map((item, index) => {
      const value = item ?? '';
      return typeof value === 'string' ? value : this.fault('a string', '', key, index);
    });
  }

  child(key: string): Fields {
    return new Fields(this.record[key], this.onFault, [...this.path, key]);
  }

  /** A list of objects, with each read by `read`. */
  children<T>(key: string, read: (child: Fields) => T): T[] {
    return this.items(key).map((item, index) =>
      read(new Fields(item, this.onFault, [...this.path, key, index])),
    );
  }

  /** A map whose keys a user chose, with each value read by `read`. */
  map<T>(key: string, read: (entries: Fields, key: string) => T): Record<string, T> {
    const entries = this.child(key);
    const map: Record<string, T> = {};
    for (const name of Object.keys(entries.record)) setOwn(map, name, read(entries, name));
    return map;
  }

  private items(key: string): unknown[] {
    const value = this.record[key] ?? [];
    return Array.isArray(value) ? value : this.fault('a list', [], key);
  }

  private fault<T>(expected: string, zero: T, ...steps: FieldPath): T {
    this.onFault([...this.path, ...steps], `Expected ${expected}.`);
    return zero;
  }
}
