import type { FieldPath } from '@pureplane/core';
import { isRecord } from '@pureplane/core/internal';

/** Told of each field that has the wrong type. The message never holds the value. */
export type FieldFault = (path: FieldPath, message: string) => void;

/**
 * Reads typed fields from unchecked data without copying it. Null counts as absent. A wrong field is
 * reported and read as absent, so one pass finds them all.
 */
export class Fields {
  private readonly record: Readonly<Record<string, unknown>>;

  constructor(
    value: unknown,
    readonly path: FieldPath,
    private readonly fault: FieldFault,
  ) {
    this.record = isRecord(value) ? value : {};
    if (value != null && !isRecord(value)) fault(path, 'Expected an object.');
  }

  /** The field as it is, null included. */
  raw(key: string): unknown {
    return this.record[key];
  }

  keys(): string[] {
    return Object.keys(this.record);
  }

  child(key: string): Fields {
    return new Fields(this.record[key], [...this.path, key], this.fault);
  }

  text(key: string): string | undefined {
    const value = this.record[key];
    return typeof value === 'string' ? value : this.absent(key, 'a string');
  }

  requiredText(key: string): string {
    const value = this.record[key];
    if (typeof value === 'string') return value;
    this.refuse(key, 'a string');
    return '';
  }

  flag(key: string): boolean {
    const value = this.record[key];
    return typeof value === 'boolean' ? value : (this.absent(key, 'true or false') ?? false);
  }

  list(key: string): readonly unknown[] {
    const value = this.record[key];
    return Array.isArray(value) ? value : (this.absent(key, 'a list') ?? []);
  }

  children(key: string): Fields[] {
    return Array.from(
      this.list(key),
      (item, index) => new Fields(item, [...this.path, key, index], this.fault),
    );
  }

  texts(key: string): string[] {
    const items = this.list(key);
    const texts = items.filter((item) => typeof item === 'string');
    if (texts.length < items.length) this.refuse(key, 'a list of strings');
    return texts;
  }

  refuse(key: string, expected: string): void {
    this.fault([...this.path, key], `Expected ${expected}.`);
  }

  private absent(key: string, expected: string): undefined {
    if (this.record[key] != null) this.refuse(key, expected);
    return undefined;
  }
}
