import type { ApiRule } from '@pureplane/apirule-convert';
import { MAX_DURATION_SECONDS, parseSchemaDuration } from '@pureplane/apirule-convert/internal';
import type { FieldPath } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { findRegexFault } from '../../istio/re2-syntax.js';
import type { CorsPolicy, StringMatch } from '../../istio/resources.js';
import { type Context, reportRefused } from '../context.js';
import type { Exposure, Translator } from './exposure.js';
import { checkHeaderText, TOKEN } from './headers.js';

const LISTS = ['allowMethods', 'allowHeaders', 'exposeHeaders'] as const;
const METHOD = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE|CONNECT|OPTIONS|TRACE|\*)$/;
const AT = ['spec', 'corsPolicy'];
const REFUSED = 'so Istio refuses the whole VirtualService';
const SECOND = 1_000_000_000n;

/** The CORS policy of every route. Before v2, an APIRule without one allows any origin. */
export function readCors(
  { spec }: ApiRule,
  translator: Translator,
  context: Context,
): Pick<Exposure, 'cors' | 'ownsCors'> {
  const policy = spec?.corsPolicy;
  if (policy === undefined) {
    if (translator === 'v2') return { cors: undefined, ownsCors: true };
    const allowMethods = ['GET', 'POST', 'PUT', 'DELETE', 'PATCH'];
    return {
      cors: {
        allowOrigins: [{ regex: '.*' }],
        allowMethods,
        allowHeaders: ['Authorization', 'Content-Type', '*'],
      },
      ownsCors: false,
    };
  }
  const allowOrigins = (policy.allowOrigins ?? []).flatMap((entry, index) =>
    Object.keys(entry)
      .sort()
      .map((key) => readOrigin(key, entry[key] ?? '', [...AT, 'allowOrigins', index, key], context)),
  );
  if (allowOrigins.length === 0) return { cors: undefined, ownsCors: true };
  const cors: CorsPolicy = { allowOrigins };
  for (const list of LISTS) {
    const values = policy[list] ?? [];
    if (values.length > 0) cors[list] = values;
    for (const [index, value] of values.entries()) checkListed(list, value, [...AT, list, index], context);
  }
  const maxAge = readMaxAge(policy.maxAge, context);
  if (maxAge !== undefined) cors.maxAge = maxAge;
  if (policy.allowCredentials !== undefined) cors.allowCredentials = policy.allowCredentials;
  return { cors, ownsCors: true };
}

function readOrigin(key: string, text: string, path: FieldPath, context: Context): StringMatch {
  const fault = text === '' ? 'is empty' : key === 'regex' ? findRegexFault(text) : undefined;
  if (fault)
    reportRefused(
      context,
      'cors-invalid',
      path,
      `The origin ${fault}, ${REFUSED}.`,
      'Write an origin, or regex: ".*" for any.',
    );
  if (key === 'exact') return { exact: text };
  return key === 'regex' ? { regex: text } : { prefix: text };
}

function checkListed(list: (typeof LISTS)[number], value: string, path: FieldPath, context: Context): void {
  const isMethod = list === 'allowMethods';
  if ((isMethod ? METHOD : TOKEN).test(value) || !checkHeaderText(value, path, context.report)) return;
  reportRefused(
    context,
    'cors-invalid',
    path,
    `${quote(value)} is not ${isMethod ? 'a standard method' : "a header's name"}, ${REFUSED}.`,
    `Write one ${isMethod ? 'method, in capitals,' : 'name'} in each item.`,
  );
}

/** The duration as Protocol Buffers write it. */
function readMaxAge(maxAge: string | number | undefined, { options, report }: Context): string | undefined {
  const nanoseconds =
    typeof maxAge === 'number' ? BigInt(maxAge) * SECOND : maxAge && parseSchemaDuration(maxAge);
  if (typeof nanoseconds !== 'bigint') return undefined;
  const at = [...AT, 'maxAge'];
  const size = nanoseconds < 0n ? -nanoseconds : nanoseconds;
  const [seconds, fraction] = [size / SECOND, size % SECOND];
  if (seconds > MAX_DURATION_SECONDS)
    report.error(
      'cors-invalid',
      at,
      'maxAge is longer than Istio can hold.',
      'Browsers keep a preflight for a day at most: write 86400.',
    );
  if (nanoseconds >= SECOND && fraction === 0n) return `${seconds}s`;
  const outcome = options.isPlanned ? 'so the plan rounds it down' : REFUSED;
  report.warning(
    'max-age-refused',
    at,
    `maxAge is not a positive number of whole seconds, ${outcome}.`,
    'Write whole seconds, such as 2s, or leave it out.',
  );
  if (options.isPlanned) return nanoseconds >= SECOND ? `${seconds}s` : undefined;
  const digits = `.${`${fraction}`.padStart(9, '0')}`.replace(/\.?(?:000)+$/, '');
  return `${nanoseconds < 0n ? '-' : ''}${seconds}${digits}s`;
}
