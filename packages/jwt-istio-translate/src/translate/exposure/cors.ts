import type { ApiRule } from '@pureplane/apirule-convert';
import { parseSchemaDuration, wholeSeconds } from '@pureplane/apirule-convert/internal';
import type { CorsPolicy, StringMatch } from '../../istio/resources.js';
import type { Context } from '../context.js';
import type { Exposure, Translator } from './exposure.js';
import { checkHeaderText } from './headers.js';

const LISTS = ['allowMethods', 'allowHeaders', 'exposeHeaders'] as const;

/** The CORS policy of every route. Before v2, an APIRule without one allows any origin. */
export function readCors(
  { spec }: ApiRule,
  translator: Translator,
  { report }: Context,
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
  const allowOrigins = (policy.allowOrigins ?? []).flatMap((entry) =>
    Object.keys(entry)
      .sort()
      .map((key) => toMatch(key, entry[key] ?? '')),
  );
  if (allowOrigins.length === 0) return { cors: undefined, ownsCors: true };
  const cors: CorsPolicy = { allowOrigins };
  for (const list of LISTS) {
    const values = policy[list] ?? [];
    if (values.length > 0) cors[list] = values;
    for (const [index, value] of values.entries())
      checkHeaderText(value, ['spec', 'corsPolicy', list, index], report);
  }
  const { maxAge, allowCredentials } = policy;
  const seconds = typeof maxAge === 'string' ? wholeSeconds(parseSchemaDuration(maxAge)) : maxAge;
  if (seconds !== undefined) cors.maxAge = `${seconds}s`;
  if (allowCredentials !== undefined) cors.allowCredentials = allowCredentials;
  return { cors, ownsCors: true };
}

function toMatch(key: string, text: string): StringMatch {
  if (key === 'exact') return { exact: text };
  return key === 'regex' ? { regex: text } : { prefix: text };
}
