import type { Flag } from '../flags.js';

/** Hints name the libraries' options. Each flag is its option in kebab case, so a hint can name that instead. */
export function toFlagHint(hint: string, flags: readonly Flag[]): string {
  const toFlag = (words: string, lead: string | undefined, option: string): string => {
    const name = option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    // `host` and `jwksUri` are fields too, so on their own they stay.
    const isOption = lead !== undefined || name === 'emulate' || (name !== option && name !== 'jwks-uri');
    return isOption && flags.some((flag) => flag.name === name) ? `--${name}` : words;
  };
  return hint
    .replace('{ [jwksUrl]: issuer }', 'JWKS_URI=ISSUER')
    .replace(/\blimits\.(\w+)/, '--limit $1')
    .replace(/the options (\w+) and /, 'the option $1 and the option ')
    .replace('set complete', 'set --complete')
    .replace(/ in objects\b/, ' with --objects')
    .replace(/\b(validate|migrate)ApiRule\b/, 'pureplane $1')
    .replace(/\b(the option )?([a-z]\w+)\b/g, toFlag);
}
