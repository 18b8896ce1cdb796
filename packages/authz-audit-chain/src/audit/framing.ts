import type { Diagnostic, Limits } from '@pureplane/core';
import { limitExceeded, measureJson, parseJson } from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';
import type { Line } from './lines.js';
import { LIST_KEYS } from './vendors.js';

/** Why a part of a log was skipped. */
export type Fault = Omit<Diagnostic<AuthzCode>, 'severity'>;

/** A JSON value of a log, or why what stands at that line is none. */
export type Frame =
  | { readonly line: number; readonly value: unknown; readonly hasReplacement: boolean }
  | { readonly line: number; readonly fault: Fault };

/** An object that spans lines. Its `lines` are dropped once it is past a limit. */
interface OpenObject {
  readonly line: number;
  lines: string[];
  length: number;
  depth: number;
  excess?: Fault;
}

const HINT = 'Give one event a line, indented events, or an EventList.';

function invalidLine(line: number, message: string): Frame {
  return { line, fault: { code: 'line-invalid', path: [], message, hint: HINT } };
}

function cutOff(open: { readonly line: number } | undefined): Frame[] {
  return open ? [invalidLine(open.line, 'The value that starts here is cut off.')] : [];
}

function skippedFor(limit: 'maxInputBytes' | 'maxValues', limits: Limits): Fault {
  return limitExceeded('An event was skipped, since it', limit, limits);
}

const LIST_START = /* @__PURE__ */ new RegExp(`"(?:${LIST_KEYS.join('|')})"\\s*:\\s*\\[$`);

/** The brackets that are open after a line. A JSON string never spans lines. */
function depthAfter(text: string, open = 0): number {
  return measureJson(text, 0, Infinity, Infinity, open).depth;
}

function parse(line: number, text: string, limits: Limits): Frame {
  // A failing parse is slow, and a log may be mixed with any amount of plain text.
  const isPlain = !text.startsWith('{') && !text.startsWith('[');
  const parsed = isPlain ? undefined : parseJson(text.endsWith(',') ? text.slice(0, -1) : text, limits);
  const [excess] = parsed?.diagnostics ?? [];
  if (excess) return { line, fault: { ...excess, message: `${excess.message} The event was skipped.` } };
  if (!parsed?.ok || parsed.value === undefined)
    return invalidLine(line, 'Skipped, since it is not a JSON object.');
  return { line, value: parsed.value, hasReplacement: text.includes('\ufffd') };
}

/**
 * Finds the JSON values in the lines of a log. Most are one line each. An indented object is collected until
 * it closes, and an indented list is entered, so that its items are found one at a time.
 */
export class Framer {
  private readonly limits: Limits;
  private object: OpenObject | undefined;
  private list: { readonly line: number; depth: number; isPastItems: boolean } | undefined;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  /** The values that a line completes. */
  push({ number, text: raw }: Line): Frame[] {
    if (raw === undefined)
      return [...this.abandon(), { line: number, fault: skippedFor('maxInputBytes', this.limits) }];
    // This also trims the byte order mark of each file that was joined into the log.
    const text = raw.trim();
    if (text === '') return [];
    if (this.object === undefined) return this.start(number, text);
    // Nothing inside an indented object starts at the margin, so that object was cut off.
    if (raw.startsWith('{')) return [...this.abandon(), ...this.start(number, text)];
    return this.extend(this.object, text);
  }

  /** The fault of a log that ends within a value. */
  end(): Frame[] {
    const open = this.object ?? this.list;
    this.object = undefined;
    this.list = undefined;
    return cutOff(open);
  }

  private abandon(): Frame[] {
    const open = this.object;
    this.object = undefined;
    return cutOff(open);
  }

  private start(line: number, text: string): Frame[] {
    if (this.list && (this.list.isPastItems ? !text.startsWith('{') : text.startsWith(']'))) {
      this.list.isPastItems = true;
      this.list.depth = depthAfter(text, this.list.depth);
      if (this.list.depth <= 0) this.list = undefined;
    } else if (text === '{') {
      this.object = { line, lines: [text], length: 1, depth: 1 };
    } else if (
      text === '[' ||
      (text.endsWith('[') && text.startsWith('{') && LIST_START.test(text) && depthAfter(text) === 2)
    ) {
      this.list = { line, depth: depthAfter(text), isPastItems: false };
    } else {
      return [parse(line, text, this.limits)];
    }
    return [];
  }

  private extend(object: OpenObject, text: string): Frame[] {
    object.depth = depthAfter(text, object.depth);
    object.length += text.length;
    object.lines.push(text);
    if (object.length > this.limits.maxInputBytes) object.excess ??= skippedFor('maxInputBytes', this.limits);
    if (object.lines.length > this.limits.maxValues) object.excess ??= skippedFor('maxValues', this.limits);
    if (object.excess) object.lines.length = 0;
    const isList = object.depth === 2 && LIST_START.test(text);
    if (object.depth > 0 && !isList) return [];
    this.object = undefined;
    const { line, lines, excess } = object;
    if (!isList) return [excess ? { line, fault: excess } : parse(line, lines.join('\n'), this.limits)];
    this.list = { line, depth: 2, isPastItems: false };
    return [];
  }
}
