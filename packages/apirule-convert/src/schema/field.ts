import type { JsonObject } from '@pureplane/core';

/** An RE2 pattern of the CRD, with an equivalent test that JavaScript runs in linear time. */
export interface Pattern {
  readonly source: string;
  readonly test: (text: string) => boolean;
  /** Completes the sentence "Expected …". */
  readonly expected: string;
}

/** A CEL rule of the CRD, with its equivalents in JavaScript and in JSON Schema. */
export interface CelRule<T> {
  readonly rule: string;
  readonly message: string;
  readonly hint: string;
  readonly holds: (value: T) => boolean;
  readonly jsonSchema: JsonObject;
}

interface Described {
  /** Shown by `kubectl explain` and by editors. */
  readonly description?: string;
  /** For a field that conversion does not treat like others of its type when it is empty. */
  readonly whenEmpty?: 'keep' | 'drop';
}

/** A string. */
export interface StringField extends Described {
  readonly type: 'string';
  readonly enum?: readonly string[];
  readonly format?: 'duration' | 'date-time';
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: Pattern;
  readonly cel?: CelRule<string>;
}

/** A whole number. */
export interface IntegerField extends Described {
  readonly type: 'integer';
  readonly format?: 'int32' | 'int64';
  readonly minimum?: number;
  readonly maximum?: number;
}

/** A list. */
export interface ArrayField extends Described {
  readonly type: 'array';
  readonly items: Field;
  readonly minItems?: number;
  readonly maxItems?: number;
}

/** An object with known members, listed in the order in which upstream writes them. */
export interface ObjectField extends Described {
  readonly type: 'object';
  readonly properties: Readonly<Record<string, Field>>;
  readonly required?: readonly string[];
  /** Demanded of a client, yet optional in our types: the server does not validate what conversion gives it. */
  readonly requiredOnWrite?: readonly string[];
  readonly cel?: CelRule<Readonly<Record<string, unknown>>>;
}

/** A boolean, a map of strings, or an object of any content. */
export interface PlainField extends Described {
  readonly type: 'boolean' | 'map' | 'free-form';
}

/** The definition of one field. Types, the server's verdict, zod schemas, the CRD and JSON Schemas follow from it. */
export type Field = StringField | IntegerField | ArrayField | ObjectField | PlainField;

interface PlainTypes {
  string: string;
  integer: number;
  boolean: boolean;
  map: Record<string, string>;
  'free-form': JsonObject;
}

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};

type Members<Properties, Required> = Flatten<
  { -readonly [Key in keyof Properties as Key extends Required ? Key : never]: Infer<Properties[Key]> } & {
    -readonly [Key in keyof Properties as Key extends Required ? never : Key]?: Infer<Properties[Key]>;
  }
>;

/** The type of the values that a definition describes. */
export type Infer<F> = F extends { enum: readonly (infer Value)[] }
  ? Value
  : F extends { type: keyof PlainTypes }
    ? PlainTypes[F['type']]
    : F extends { items: infer Item }
      ? Infer<Item>[]
      : F extends { properties: infer Properties }
        ? Members<Properties, F extends { required: readonly (infer Name)[] } ? Name : never>
        : never;

const TYPE_NAMES: Record<Field['type'], string> = {
  string: 'a string',
  integer: 'an integer',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  map: 'a map of strings',
  'free-form': 'an object',
};

/** Says that a value is not of its field's type. The value is not quoted, since it may be a credential. */
export function describeTypeFault(field: Field): string {
  return `Expected ${TYPE_NAMES[field.type]}.`;
}

/** Whether the server reads a value as an integer: past int64 it takes it for a float. */
export function isInt64(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && Math.abs(value) < 2 ** 63;
}

/** All the members that the server demands of a client. */
export function requiredNames(field: ObjectField): string[] {
  return [...(field.required ?? []), ...(field.requiredOnWrite ?? [])];
}

/** Remembers what `compile` makes of each definition, so that it runs once and only on first use. */
export function perField<T>(compile: (field: Field) => T): (field: Field) => T {
  const compiled = new WeakMap<Field, T>();
  return (field) => {
    const known = compiled.get(field);
    if (known !== undefined) return known;
    const made = compile(field);
    compiled.set(field, made);
    return made;
  };
}
