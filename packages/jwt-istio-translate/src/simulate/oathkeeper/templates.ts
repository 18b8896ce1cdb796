import { isRecord, quote, valueAt } from '@pureplane/core/internal';
import { PRESENT } from '../model/pattern.js';
import type { Header } from '../pipeline/call.js';
import type { Claims, Watcher } from '../pipeline/world.js';

/** What Oathkeeper knows of a caller, and its templates can print. */
export interface Session {
  readonly subject: string;
  readonly extra: Claims;
  /** Whether the two come from a token. */
  readonly hasToken: boolean;
}

/** Go's keywords and functions, Oathkeeper's own, and those of its library Sprig. */
const FUNCTIONS: ReadonlySet<string> = /* @__PURE__ */ new Set(
  `if else end range with define template block nil true false and or not len index slice call html js urlquery
  print printf println eq ne lt le gt ge printIndex hello ago date date_in_zone date_modify dateInZone dateModify
  duration durationRound htmlDate htmlDateInZone now toDate unixEpoch abbrev abbrevboth trunc trim upper lower title
  untitle substr repeat trimall trimAll trimSuffix trimPrefix nospace initials randAlphaNum randAlpha randAscii
  randNumeric swapcase shuffle snakecase camelcase kebabcase wrap wrapWith contains hasPrefix hasSuffix quote squote cat
  indent nindent replace plural sha1sum sha256sum adler32sum toString atoi int64 int float64 toDecimal split splitList
  splitn toStrings until untilStep add1 add sub div mod mul biggest max min ceil floor round join sortAlpha default
  empty coalesce compact deepCopy toJson toPrettyJson toRawJson ternary typeOf typeIs typeIsLike kindOf kindIs
  deepEqual env expandenv getHostByName base dir clean ext isAbs b64enc b64dec b32enc b32dec tuple list dict get set
  unset hasKey pluck keys pick omit merge mergeOverwrite values append push prepend first rest last initial reverse
  uniq without has concat genPrivateKey derivePassword buildCustomCert genCA genSelfSignedCert genSignedCert encryptAES
  decryptAES uuidv4 semver semverCompare fail regexMatch regexFindAll regexFind regexReplaceAll regexReplaceAllLiteral
  regexSplit urlParse urlJoin`.split(/\s+/),
);

/** A template's text, which is not known unless it only prints the subject or a claim; or why Oathkeeper fails on it. */
export function render(
  template: unknown,
  session: Session,
  watcher: Watcher | undefined,
): Header | { fault: string } {
  if (typeof template !== 'string') return { fault: 'a value is not a string' };
  const [start = '', ...parts] = template.split('{{');
  let text: string | undefined = start;
  let from: Header['from'] = 'constant';
  for (const part of parts) {
    const end = part.indexOf('}}');
    if (end < 0) return { fault: 'a template has an action that is not closed' };
    const [action, after] = [part.slice(0, end), part.slice(end + 2)];
    const printed = runAction(action.replace(/^- | -$/g, '').trim(), session, watcher);
    if ('fault' in printed) return printed;
    const before: string | undefined = action.startsWith('- ') ? text?.trimEnd() : text;
    const rest = action.endsWith(' -') ? after.trimStart() : after;
    text = before === undefined || printed.text === undefined ? undefined : before + printed.text + rest;
    if (session.hasToken) from = printed.claim && template === `{{${action}}}` ? printed.claim : 'request';
  }
  return { values: text === undefined ? undefined : [text], from };
}

function runAction(
  action: string,
  { subject, extra, hasToken }: Session,
  watcher: Watcher | undefined,
): { text: string | undefined; claim?: readonly string[] } | { fault: string } {
  const [, print, field, inner] = /^(print +)?\.(\w+)((?:\.\w+)*)$/.exec(action) ?? [];
  if (field === undefined) {
    const name = /^[a-zA-Z_]\w*/.exec(action)?.[0];
    const isBroken =
      action === '' || (name !== undefined && !FUNCTIONS.has(name) && !name.startsWith('must'));
    return isBroken
      ? { fault: `a template calls ${quote(name ?? '')}, which is no function` }
      : { text: undefined };
  }
  const path = inner?.split('.').slice(1) ?? [];
  if (field === 'Subject' && path.length === 0) return { text: subject, claim: ['sub'] };
  if (field === 'Header' || field === 'MatchContext') return { text: undefined };
  if (field !== 'Extra')
    return { fault: `a template reads ${quote(`.${field}${inner}`)}, which a session does not have` };
  if (path.length > 1) {
    if (hasToken) watcher?.claim(path, 'items', PRESENT);
    const parent = path.slice(0, -1);
    if (!isRecord(valueAt(extra, parent)))
      return { fault: `a template reads inside the claim ${quote(parent.join('.'))}, which is no object` };
  }
  const value = valueAt(extra, path);
  return {
    text: value === undefined || value === null ? (print ? '' : '<no value>') : format(value),
    claim: path,
  };
}

/** As Go prints a value, where that is simple. */
function format(value: unknown): string | undefined {
  if (typeof value === 'string' || typeof value === 'boolean') return String(value);
  if (typeof value === 'number')
    return Number.isInteger(value) && Math.abs(value) < 1e6 ? String(value) : undefined;
  const items = Array.isArray(value) ? value.map(format) : [undefined];
  return items.includes(undefined) ? undefined : `[${items.join(' ')}]`;
}
