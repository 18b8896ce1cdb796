import { remember } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { decodeUnreserved } from '../../istio/text-forms.js';
import type { Pattern } from '../model/pattern.js';
import type { Settings } from '../model/settings.js';
import { decodePath } from '../oathkeeper/oathkeeper.js';
import { normalizePath } from '../pipeline/normalize.js';
import { ASCII, type Classes, type Divider, keyOfDivider, type Space, type Splitter } from './splitter.js';
import { isOddPath } from './traits.js';

/** A way to write a set of paths, with the classes in it. */
interface Label {
  readonly text: string;
  readonly members: ReadonlySet<string>;
  readonly test: Pattern['test'];
}

const EVERY_PATH = { source: '/*', test: () => true };

/** The classes of paths that a site's patterns tell apart, each by one path, and the words for sets of them. */
export class PathClasses {
  /** Plain paths come before odd ones. */
  readonly paths: readonly string[];
  private readonly matches: Classes['matches'];
  private all: readonly Label[] | undefined;
  private readonly narrowest = new Map<string, Label>();

  /** `named` are the patterns that may lend their text to a set. One of the others does so only if it is narrower. */
  constructor(
    dividers: readonly Divider[],
    private readonly named: { readonly preferred: readonly Pattern[]; readonly others: readonly Pattern[] },
    modes: readonly Settings[],
    splitter: Splitter,
  ) {
    const all = [...dividers, ...named.preferred.map((pattern) => ({ pattern }))];
    const [mode, ...others] = distinct(modes, ({ pathNormalization }) => pathNormalization);
    const { texts: found, matches } = splitter.classify(
      all,
      pathSpace(all, others.length > 0 ? undefined : mode),
    );
    this.matches = others.length > 0 ? undefined : matches;
    // Where the states normalize differently, a path of one class in one can be of any class in the other.
    const respelt =
      others.length > 0
        ? found.flatMap((path) => [
            `/${path}`,
            `/x/..${path}`,
            `/.${path}`,
            path.replace(/(?!^)\//, '%2F'),
            `/x/..%2F${path.slice(1)}`,
          ])
        : [];
    this.paths = distinct([...found, ...respelt]);
  }

  /** For each path, a key that is equal where some of the dividers, those of one state, cannot tell two paths apart. */
  keysFor(dividers: readonly Divider[]): Map<string, string> {
    const own = new Map(dividers.map((divider, index) => [keyOfDivider(divider), index]));
    const isDecoded = dividers.some(({ decodes }) => decodes);
    const keyOf = (path: string): string => {
      const taking = this.matches?.get(path)?.flatMap((divider) => own.get(keyOfDivider(divider)) ?? []);
      // Oathkeeper refuses a broken escape, and rewrites a path that starts with two slashes.
      const decoded = isDecoded ? decodePath(path) : '';
      return taking && !decoded?.startsWith('//') ? `${decoded === undefined} ${taking}` : path;
    };
    return new Map(this.paths.map((path) => [path, keyOf(path)]));
  }

  /** The narrowest first. An APIRule's path and the patterns made of it differ in odd paths at most, so those do not count. */
  private get labels(): readonly Label[] {
    this.all ??= distinct([...this.named.preferred, ...this.named.others, EVERY_PATH], ({ source }) => source)
      .map(({ source, test }) => ({
        text: source,
        test,
        members: new Set(this.paths.filter((path) => test(path) === true)),
      }))
      .map((label) => ({ label, width: [...label.members].filter((path) => !isOddPath(path)).length }))
      .sort((a, b) => a.width - b.width)
      .map(({ label }) => label);
    return this.all;
  }

  private labelOf(path: string): Label {
    return remember(
      this.narrowest,
      path,
      () =>
        this.labels.find(({ test }) => test(path) === true) ?? {
          text: path,
          test: () => false,
          members: new Set(),
        },
    );
  }

  /** The narrowest pattern that a path matches. */
  nameOf(path: string): string {
    return this.labelOf(path).text;
  }

  /** Patterns that together take some classes, and narrower ones that are taken out of them. */
  describe(classes: readonly string[]): { paths: string[]; exceptPaths: string[] } {
    const own = new Set(classes);
    const labels = distinct(classes.map((path) => this.labelOf(path)));
    const left = distinct(
      labels
        .flatMap(({ members }) => [...members].filter((path) => !own.has(path) && !isOddPath(path)))
        .map((path) => this.labelOf(path)),
    ).filter((label) => !labels.includes(label));
    const isWithin = (label: Label, other: Label): boolean =>
      other.members.size > label.members.size &&
      [...label.members].every((path) => other.members.has(path) || (isOddPath(path) && !own.has(path)));
    const isCut = (label: Label): boolean =>
      left.some(({ members }) => [...label.members].some((path) => own.has(path) && members.has(path)));
    const widest = (list: readonly Label[], isKept: (label: Label) => boolean): string[] =>
      distinct(
        list
          .filter((label) => isKept(label) || !list.some((other) => isWithin(label, other)))
          .map(({ text }) => text),
      );
    const paths = widest(labels, isCut);
    return { paths, exceptPaths: widest(left, () => false).filter((text) => !paths.includes(text)) };
  }
}

/** Paths as they are after normalization. Without a mode, they are all that a client can send. */
function pathSpace(dividers: readonly Divider[], mode: Settings | undefined): Space {
  const sources = dividers.map(({ pattern }) => pattern.source).join(' ');
  const foreign = distinct(['é', ...(sources.match(/[^\0-\x7f\p{Cs}\p{Cc}]/gu) ?? [])]);
  const ascii = Array.from({ length: 127 }, (_, index) => `%${(index + 1).toString(16).padStart(2, '0')}`);
  const isRaw = mode === undefined || mode.pathNormalization === 'NONE';
  const escapes = [...ascii, ...(sources.match(/%(?!00)[\da-f]{2}/gi) ?? [])].filter(
    (sequence) => isRaw || decodeUnreserved(sequence) === sequence,
  );
  const symbols = distinct([
    ...ASCII.filter((character) => !'%?#'.includes(character)),
    ...escapes.flatMap((sequence) => [sequence.toUpperCase(), sequence.toLowerCase(), sequence]),
    ...[...foreign, '\u00a0', '\u0663'].map(encodeURIComponent),
    '%-',
  ]).filter((symbol) => isRaw || normalizePath(`/x${symbol}x`, mode) === `/x${symbol}x`);
  const semicolon = mode?.hasDotParameters ? ';' : '';
  const segment = `(?:[^/.][^/]*|\\.[^/.${semicolon}][^/]*|\\.\\.[^/${semicolon}][^/]*)`;
  const merged = `(?:/${segment})*/|(?:/${segment})+`;
  return {
    regex: isRaw ? '/.*' : mode.pathNormalization === 'BASE' ? `(?:/${segment}?)+` : merged,
    symbols: symbols.filter((symbol) => !isOddPath(symbol)),
    oddSymbols: symbols.filter(isOddPath),
  };
}
