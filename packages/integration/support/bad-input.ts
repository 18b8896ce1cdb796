import assert from 'node:assert/strict';
import fc from 'fast-check';

const AWKWARD_KEYS = [
  '__proto__',
  'constructor',
  'prototype',
  'toString',
  'hasOwnProperty',
  'toJSON',
  '0',
  '',
  'a/b~c',
];
const AWKWARD_VALUES = [
  ...AWKWARD_KEYS,
  ...[null, true, 0, -1, 1.5, 2 ** 53, [], {}, [null], [[]], [{}], ['']],
  ...[
    '*',
    '/',
    '..',
    '(',
    '[',
    '\\',
    '%',
    '{**}',
    '$&',
    'a\r\nb',
    '\u001b[2J',
    '\0',
    '\ud800',
    '例',
    'x'.repeat(300),
  ],
];

/** Any JSON, leaning towards what tends to break code. */
const anyJson: fc.Arbitrary<unknown> = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom<unknown>(...AWKWARD_VALUES) },
  { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 3 }) },
);

const edit = fc.record({
  kind: fc.constantFrom('replace', 'remove', 'add', 'transplant', 'splice'),
  at: fc.noBias(fc.nat()),
  from: fc.noBias(fc.nat()),
  key: fc.constantFrom(...AWKWARD_KEYS),
  value: anyJson,
});

function slotsOf(value: unknown): [parent: object, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]): [object, string][] => [
    [value, key],
    ...slotsOf(member),
  ]);
}

function put(parent: object, key: string, value: unknown): void {
  const copy: unknown = JSON.parse(JSON.stringify(value));
  Object.defineProperty(parent, key, { value: copy, enumerable: true, writable: true, configurable: true });
}

/** Real JSON samples with up to three edits each. The type is kept on purpose: callers lie about it too. */
export function mutated<T>(samples: readonly T[], secrets: readonly string[] = []): fc.Arbitrary<T> {
  return fc
    .tuple(fc.noBias(fc.constantFrom(...samples)), fc.array(edit, { maxLength: 3 }))
    .map(([sample, edits]) => {
      const root: { value: T } = JSON.parse(JSON.stringify({ value: sample }));
      for (const { kind, at, from, key, value } of edits) {
        const slots = slotsOf(root);
        const [parent, name] = slots[at % slots.length] ?? [root, 'value'];
        const [otherParent, otherName] = slots[from % slots.length] ?? [root, 'value'];
        const old: unknown = Reflect.get(parent, name);
        const other: unknown = Reflect.get(otherParent, otherName);
        // A secret copied into a name would rightly show up in messages.
        const isSecret = secrets.some((secret) => JSON.stringify(other).includes(secret));
        if (kind === 'remove' && Array.isArray(parent)) parent.splice(Number(name), 1);
        else if (kind === 'remove' && parent !== root) Reflect.deleteProperty(parent, name);
        else if (kind === 'add' && Array.isArray(parent)) put(parent, String(parent.length), old);
        else if (kind === 'add' && parent !== root) put(parent, key, value);
        else if (kind === 'transplant' && !isSecret) put(parent, name, other);
        else if (kind === 'splice' && typeof old === 'string') {
          const cut = from % (old.length + 1);
          put(
            parent,
            name,
            old.slice(0, cut) + (typeof value === 'string' ? value : '') + old.slice(cut + (at % 2)),
          );
        } else put(parent, name, value);
      }
      return root.value;
    });
}

/** Freezes a value and all that it holds, so that any write to it throws. */
function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value) && !Object.isFrozen(value)) {
    for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
  }
  return value;
}

function prototypeKeys(): string {
  return [Object, Array, String, Function]
    .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype))
    .join();
}

/**
 * Checks the house rules on an entry point, over mutated `samples` and arbitrary JSON: no throw, no write
 * to the input, no prototype pollution, the same output twice, and none of `secrets` in a message or hint.
 */
export async function assertTotal<T>(
  samples: readonly T[],
  call: (input: T) => unknown,
  secrets: readonly string[] = [],
): Promise<void> {
  const pristine = prototypeKeys();
  const arbitrary = anyJson.map((value): T => JSON.parse(JSON.stringify(value)));
  const inputs = fc.oneof({ weight: 9, arbitrary: mutated(samples, secrets) }, { weight: 1, arbitrary });
  let cases = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    cases++;
    deepFreeze(input);
    const output = await call(input);
    assert.equal(JSON.stringify(await call(input)), JSON.stringify(output), 'the second output differs');
    assert.equal(prototypeKeys(), pristine, 'a prototype was changed');
    for (const [parent, key] of secrets.length > 0 ? slotsOf(output) : []) {
      const message: unknown = Reflect.get(parent, key);
      if (!['message', 'hint', 'reason', 'detail'].includes(key) || typeof message !== 'string') continue;
      assert.ok(!secrets.some((secret) => message.includes(secret)), `a secret is in: ${message}`);
    }
  });
  // A long run gives each entry point the same time at most, since their costs differ a thousandfold.
  const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
  await fc.assert(property, seconds > 0 ? { interruptAfterTimeLimit: seconds * 1000 } : {});
  if (seconds > 0) console.log(`${cases} cases`);
}
