import fc from 'fast-check';
import { expect, it } from 'vitest';
import { regexPattern } from '../model/pattern.js';
import { buildAutomaton } from './automaton.js';
import { Splitter } from './splitter.js';

const { regex } = fc.letrec((tie) => ({
  regex: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'b', '/', '.', '[^a]', '\\w', '(?i:A)', '^', '$', '', '[[:alpha:]]', '\\n'),
    fc.tuple(tie('regex'), fc.constantFrom('', '', '|'), tie('regex')).map((parts) => `(${parts.join('')})`),
    fc
      .tuple(tie('regex'), fc.constantFrom('*', '+', '?', '{2}', '*?'))
      .map(([inner, count]) => `(?:${inner})${count}`),
  ),
}));
const symbols = [...'abA/\n'];
const texts = [1, 2, 3].flatMap((length) =>
  Array.from({ length }).reduce((all) => all.flatMap((text) => symbols.map((next) => text + next)), ['']),
);

it('an automaton accepts what RE2 matches', () => {
  fc.assert(
    fc.property(regex, (source) => {
      const [{ start }, { test }] = [buildAutomaton(source, { steps: 0, size: 0 }), regexPattern(source)];
      expect(['', ...texts].map((text) => (text ? start.after(text) : start)?.accepts ?? false)).toEqual(
        ['', ...texts].map(test),
      );
    }),
  );
});

it('a split has one text of every class', () => {
  fc.assert(
    fc.property(fc.array(regex, { maxLength: 4 }), (sources) => {
      const patterns = sources.map((source) => regexPattern(source));
      const classOf = (text) => patterns.map(({ test }) => test(text)).join();
      const found = new Splitter({ maxAutomatonSteps: 1e7, maxPatternSize: 1e6 }, expect.unreachable)
        .split(
          patterns.map((pattern) => ({ pattern })),
          { regex: '(?s).+', symbols },
        )
        .map(classOf);
      expect(new Set(found).size).toBe(found.length);
      expect(found).toEqual(expect.arrayContaining(texts.map(classOf)));
    }),
  );
});
