import { remember } from '@pureplane/core/internal';
import { compileRegex } from '../model/pattern.js';

// The automaton is read off re2js's compiled program, so it means exactly what matching does. That program
// is not a documented interface: the dependency is held to one minor version, and a property test compares the two.
interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: ArrayLike<number>;
  matchRune(rune: number): boolean;
}

const OP = {
  alt: 1,
  altMatch: 2,
  emptyWidth: 4,
  fail: 5,
  match: 6,
  rune: 8,
  oneRune: 9,
  any: 10,
  anyButNewline: 11,
};
const BEGIN_TEXT = 4;
const END_TEXT = 8;
const SIZE_OF_STATE = 6;

/** A state of a deterministic automaton. Its transitions are computed when first taken. */
export interface State {
  readonly accepts: boolean;
  /** Distinct among the states of one automaton. */
  readonly id: number;
  /** The state after a text, or `undefined` if nothing can match any more. */
  after(text: string): State | undefined;
}

/** A regular expression as a lazy deterministic automaton. */
export interface Automaton {
  readonly start: State;
  /** The sets of characters that it tells apart, each under a key that is equal for equal sets. */
  readonly characterSets: ReadonlyMap<string, (rune: number) => boolean>;
}

/** Counts the work of an analysis. */
export interface Meter {
  steps: number;
  /** The memory that automata take, in the units of `maxPatternSize`. */
  size: number;
}

function consumes(instruction: Instruction, rune: number): boolean {
  if (instruction.op === OP.any) return true;
  return instruction.op === OP.anyButNewline ? rune !== 10 : instruction.matchRune(rune);
}

/** The automaton of an RE2 expression, or `undefined` if it is invalid or tests for word or line boundaries. */
export function buildAutomaton(regex: string, meter: Meter): Automaton | undefined {
  const compiled: { inst: Instruction[]; start: number } | undefined = compileRegex(regex)?.re2().prog;
  if (compiled === undefined) return undefined;
  const program = compiled.inst;
  meter.size += program.length;
  if (program.some(({ op, arg }) => op === OP.emptyWidth && (arg & ~(BEGIN_TEXT | END_TEXT)) !== 0))
    return undefined;

  /** The instructions that wait for a character or accept, reached without consuming one. */
  function closure(from: readonly number[], position: number): Instruction[] {
    const seen = new Set(from);
    const waiting: Instruction[] = [];
    for (const counter of seen) {
      const instruction = program[counter];
      if (instruction === undefined || instruction.op === OP.fail) continue;
      const { op, out, arg } = instruction;
      if (op === OP.match || op >= OP.rune) waiting.push(instruction);
      else if (op !== OP.emptyWidth || (arg & ~position) === 0) seen.add(out);
      if (op === OP.alt || op === OP.altMatch) seen.add(arg);
    }
    meter.steps += seen.size;
    return waiting;
  }

  const states = new Map<string, State>();
  function stateAt(counters: readonly number[], position: number): State {
    return remember(states, `${position}:${counters.join()}`, () => {
      meter.size += SIZE_OF_STATE;
      const waiting = closure(counters, position).filter(({ op }) => op !== OP.match);
      let transitions: Map<string, State | null> | undefined;
      const step = (text: string): State | undefined => {
        const rune = text.codePointAt(0) ?? 0;
        meter.steps += waiting.length;
        const taking = waiting.filter((instruction) => consumes(instruction, rune));
        if (taking.length === 0) return undefined;
        const next = [...new Set(taking.map(({ out }) => out))].sort((a, b) => a - b);
        return stateAt(next, 0);
      };
      const [only] = waiting;
      const letter = waiting.length === 1 && only?.op === OP.oneRune ? only.runes[0] : undefined;
      const state: State = {
        id: states.size,
        accepts: closure(counters, position | END_TEXT).some(({ op }) => op === OP.match),
        after(text) {
          // Most states wait for one letter of a path, and need no table of all that they refuse.
          if (letter !== undefined && text.codePointAt(0) !== letter) return undefined;
          transitions ??= new Map();
          let next = transitions.get(text);
          if (next === undefined) {
            const [first = '', ...rest] = text;
            next =
              (rest.length > 0
                ? rest.reduce((at, each) => at?.after(each), state.after(first))
                : step(text)) ?? null;
            transitions.set(text, next);
          }
          return next ?? undefined;
        },
      };
      return state;
    });
  }

  const characterSets = new Map(
    program
      .filter(({ op }) => op >= OP.rune)
      .map((instruction) => [
        `${instruction.op}:${instruction.arg}:${Array.from(instruction.runes).join()}`,
        (rune: number) => consumes(instruction, rune),
      ]),
  );
  return { start: stateAt([compiled.start], BEGIN_TEXT), characterSets };
}
