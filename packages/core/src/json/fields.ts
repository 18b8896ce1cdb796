import type { FieldPath } from '../diagnostics/result.js';
import { isRecord, setOwn } from './value.js';

/** Told of each field that has the wrong JSON type. The message never holds the value. */
export type OnFault = (path: FieldPath, message: string) => void;

const NO_FIELDS = {};

/**
 * Reads a JSON object as Go decodes it into a struct: an absent or null field is its zero value. A field of
 * another type is reported and reads as zero too, so that one pass finds them all.
 */
export class Fields {
  private readonly record: Readonly<Record<string, unknown>>;
  private readonly onFault: OnFault;
  private readonly steps: FieldPath;
  private readonly parent: Fields | undefined;

  /** `steps` lead here from the parent, or else from the root. */
  constructor(value: unknown, onFault: OnFault, steps: FieldPath = [], parent?: Fields) {
    this.record = isRecord(value) ? value : NO_FIELDS;
    this.onFault = onFault;
    this.steps = steps;
    this.parent = parent;
    if (value != null && this.record === NO_FIELDS) onFault(this.path, 'Expected an object.');
  }

  get path(): FieldPath {
    return this.parent ? [...this.parent.path, ...this.steps] : this.steps;
  }

  /** The field as it is, null included. */
  raw(key: string): unknown {
    return this.record[key];
  }

  keys(): string[] {
    return Object.keys(this.record);
  }

  /** The fields as they are, in the order of their keys. */
  values(): unknown[] {
    return Object.values(this.record);
  }

  has(key: string): boolean {
    return this.record[key] != null;
  }

  text(key: string): string {
    return this.optionalText(key) ?? '';
  }

  /** For a field that Go holds by pointer, where absent and empty differ. */
  optionalText(key: string): string | undefined {
    const value = this.record[key] ?? undefined;
    return value === undefined || typeof value === 'string' ? value : this.refuse('a string', key);
  }

  requiredText(key: string): string {
    return this.has(key) ? this.text(key) : (this.refuse('a string', key) ?? '');
  }

  flag(key: string): boolean {
    const value = this.record[key] ?? false;
    return typeof value === 'boolean' ? value : (this.refuse('true or false', key) ?? false);
  }

  list(key: string): readonly unknown[] {
    const value = this.record[key] ?? [];
    return Array.isArray(value) ? value : (this.refuse('a list', key) ?? []);
  }

  texts(key: string): string[] {
    return [...this.list(key)].map((item, index) =>
      typeof item === 'string' ? item : item === null ? '' : (this.refuse('a string', key, index) ?? ''),
    );
  }

  child(key: string): Fields {
    return new Fields(this.record[key], this.onFault, [key], this);
  }

  /** A list of objects, with each read by `read`. */
  children<T>(key: string, read: (child: Fields) => T): T[] {
    return Array.from(this.list(key), (item, index) =>
      read(new Fields(item, this.onFault, [key, index], this)),
    );
  }

  /** A map whose keys a user chose, with each value read by `read`. */
  map<T>(key: string, read: (entries: Fields, key: string) => T): Record<string, T> {
    const entries = this.child(key);
    const map: Record<string, T> = {};
    for (const name of entries.keys()) setOwn(map, name, read(entries, name));
    return map;
  }

  /** Reports a field. `expected` completes the sentence "Expected …". */
  refuse(expected: string, ...steps: FieldPath): undefined {
    this.onFault([...this.path, ...steps], `Expected ${expected}.`);
    return undefined;
  }
}
