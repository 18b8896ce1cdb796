import type { Pattern } from '../model/pattern.js';
import { exactPattern } from '../model/pattern.js';
import type { TokenLocation } from '../model/token-location.js';
import type { Truth, Unknown } from '../model/truth.js';
import { readClaim } from '../pipeline/facts.js';
import type { ClaimReading, Fact, Subject } from '../pipeline/world.js';
import { textQuestion } from './domains.js';
import { IMAGINED_TOKEN, MALFORMED_TOKEN, type WorldWatcher } from './example.js';
import type { Cube, Question, Region } from './regions.js';
import { dimensionAt, type RequestSpace } from './requests.js';

const IS_SO: Question = { key: 'so', test: (value) => value === true };

/**
 * Follows one request through the pipeline, and narrows its cube to the requests that answer each question as
 * it does. What is cut off goes to `pending`, to be followed in its turn. When none is left, the cubes cover
 * every request, and all requests of one cube end alike.
 */
export class Tracer implements WorldWatcher {
  readonly cube: (Region | undefined)[];
  readonly blindSpots: Unknown[] = [];

  constructor(
    private readonly space: RequestSpace,
    start: Cube,
    private readonly pending: Cube[],
    /** Only an introspection endpoint takes a token that is no JWT. */
    private readonly triesOpaque: boolean,
    /** Charges steps, and says whether the analysis may go on. */
    private readonly spend: (steps: number) => boolean,
  ) {
    this.cube = [...start];
  }

  text(subject: Subject | 'dial', pattern: Pattern): void {
    this.ask(this.space.root(subject), pattern.key, () => textQuestion(pattern));
  }

  methods(list: object, takes: (method: string) => Truth): void {
    const question = this.space.methodQuestion(list, takes);
    this.ask(this.space.root('method'), question.key, () => question);
  }

  claim(path: readonly string[], reading: ClaimReading, pattern: Pattern): void {
    const root = this.space.claimRoot(path);
    // These two are always one string.
    const isText = path.length === 1 && (path[0] === 'iss' || path[0] === 'sub');
    if (isText) this.ask(root, pattern.key, () => textQuestion(pattern));
    else {
      const key = reading + pattern.key;
      this.ask(root, key, () => ({
        key,
        pattern,
        reading,
        test: (value) => readClaim(value, reading).some((item) => pattern.test(item) === true),
      }));
    }
    // A scope that is granted as such, and one that a wildcard covers, are different news.
    if (
      reading === 'words' &&
      pattern.regex === undefined &&
      readClaim(this.cube[root.dimension.id]?.sample, reading).some((item) => pattern.test(item) === true)
    )
      this.claim(path, reading, exactPattern(pattern.source));
  }

  token(location: TokenLocation, finder: string, find: (text: string) => string | undefined): void {
    const root = this.space.root(dimensionAt(location));
    for (const [what, isMet] of FINDS) {
      const key = what + finder;
      this.ask(root, key, () => {
        const prefix = 'header' in location ? (location.prefix ?? '') : '';
        const prefixes = prefix === 'Bearer ' ? [prefix, 'bearer '] : [prefix];
        const hints = [IMAGINED_TOKEN, MALFORMED_TOKEN].flatMap((text) =>
          prefixes.map((each) => each + text),
        );
        return textQuestion({ source: '', key, hints, test: (text) => isMet(find(text)) });
      });
    }
  }

  fact(fact: Fact | 'token-opaque' | `approval ${string}`): void {
    this.ask(this.space.root(fact), IS_SO.key, () => IS_SO);
  }

  blind(unknown: Unknown): void {
    this.blindSpots.push(unknown);
  }

  voucher(kind: 'signer' | 'endpoint', place: string): void {
    this.ask(this.space.root(kind), place, () => ({ ...textQuestion(exactPattern(place)), key: place }));
  }

  approval(provider: string): void {
    this.fact(`approval ${provider}`);
  }

  form(): void {
    if (this.triesOpaque) this.fact('token-opaque');
  }

  private ask(root: Region, key: string, question: () => Question): void {
    const { id } = root.dimension;
    const region = this.cube[id] ?? root;
    if (!this.spend(1)) return;
    const [same, other] = region.split(key, question);
    if (other && this.spend(this.cube.length)) {
      const rest = [...this.cube];
      rest[id] = other;
      this.pending.push(rest);
    }
    this.cube[id] = same;
  }
}

const FINDS: readonly (readonly [string, (found: string | undefined) => boolean])[] = [
  ['finds some token after ', (found) => found !== undefined],
  ['finds the token after ', (found) => found === IMAGINED_TOKEN],
];
