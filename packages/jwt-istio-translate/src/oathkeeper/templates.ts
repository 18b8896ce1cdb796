import { isRecord, quote, valueAt } from '@pureplane/core/internal';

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

/** An action of a Go template, with the text that follows it. */
export interface Action {
  /** As it is written between the braces. */
  readonly source: string;
  /** The subject or the claim that it prints, if it does no more than that. */
  readonly prints: 'subject' | readonly string[] | undefined;
  /** Whether it goes through `print`, which writes nothing for a claim that is missing. */
  readonly isPrinted: boolean;
  readonly after: string;
}

/** The value of a mutator's header or cookie. */
export interface Template {
  readonly start: string;
  readonly actions: readonly Action[];
}

function parseAction(part: string): Action | { fault: string } {
  const end = part.indexOf('}}');
  if (end < 0) return { fault: 'a template has an action that is not closed' };
  const source = part.slice(0, end);
  const action = source.replace(/^- | -$/g, '').trim();
  const [, print, field, inner] = /^(print +)?\.(\w+)((?:\.\w+)*)$/.exec(action) ?? [];
  const parsed = { source, isPrinted: print !== undefined, after: part.slice(end + 2), prints: undefined };
  if (field === undefined) {
    const name = /^[a-zA-Z_]\w*/.exec(action)?.[0];
    const isBroken =
      action === '' || (name !== undefined && !FUNCTIONS.has(name) && !name.startsWith('must'));
    return isBroken ? { fault: `a template calls ${quote(name ?? '')}, which is no function` } : parsed;
  }
  if (field === 'Subject' && !inner) return { ...parsed, prints: 'subject' };
  if (field === 'Extra') return { ...parsed, prints: inner?.split('.').slice(1) ?? [] };
  if (field === 'Header' || field === 'MatchContext') return parsed;
  return { fault: `a template reads ${quote(`.${field}${inner}`)}, which a session does not have` };
}

/** The templates of a `header` or a `cookie` mutator by name, or why Oathkeeper answers 500 whatever the token. */
export function parseTemplates(
  handler: 'header' | 'cookie',
  config: unknown,
): Map<string, Template> | { fault: string } {
  const given = valueAt(config, [`${handler}s`]) ?? {};
  if (!isRecord(given) || Object.keys(config ?? {}).some((key) => key !== `${handler}s`))
    return { fault: `the ${handler} mutator takes only a map named ${handler}s` };
  const templates = new Map<string, Template>();
  for (const [name, text] of Object.entries(given)) {
    if (typeof text !== 'string') return { fault: 'a value is not a string' };
    const [start = '', ...parts] = text.split('{{');
    const actions: Action[] = [];
    for (const action of parts.map(parseAction)) {
      if ('fault' in action) return action;
      actions.push(action);
    }
    templates.set(name, { start, actions });
  }
  return templates;
}
