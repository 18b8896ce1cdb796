/** What the simulator does with a kind or a field. */
export type Verdict = 'modelled' | 'harmless' | 'unread';

/**
 * A field in the table. A type says that it is modelled: `text`, `number`, `flag`, `texts`, `labels`, `any`,
 * `one of A|B`, a list `[item]`, or an object. In an object, the key `*` stands for every key that is not
 * listed; without it, such a key is unread.
 */
export type Shape =
  | 'harmless'
  | 'unread'
  | 'text'
  | 'number'
  | 'flag'
  | 'texts'
  | 'labels'
  | 'any'
  | `one of ${string}`
  | readonly [Shape]
  | { readonly [field: string]: Shape };

type Choices<Text> = Text extends `${infer First}|${infer Rest}` ? First | Choices<Rest> : Text;

interface Scalars {
  text: string;
  number: number;
  flag: boolean;
  texts: readonly string[];
  labels: Readonly<Record<string, string>>;
  any: unknown;
}

/** A value that has been checked against a shape. Only modelled fields are in the type, so no other can be used. */
export type Checked<S> = S extends keyof Scalars
  ? Scalars[S]
  : S extends `one of ${infer Text}`
    ? Choices<Text>
    : S extends readonly [infer Item]
      ? readonly Checked<Item>[]
      : S extends { readonly '*': infer Member extends object }
        ? Readonly<Record<string, Checked<Member>>>
        : {
            readonly [Key in keyof S as S[Key] extends 'harmless' | 'unread' ? never : Key]?: Checked<S[Key]>;
          };

/** Whether a shape is that of a list. */
export function isListShape(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}
