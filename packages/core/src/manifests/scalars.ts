// kubectl reads YAML 1.1 as Go's parser does, which is not quite the specification: `yes` and `0644` are a
// boolean and a number, `1e3` is a number without a dot, and `1:30` and dates stay text.
const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
/** Nearly every scalar is a word, which this one look settles. */
const MAY_RESOLVE = /^(?:[-+.\d~]|[yntfo][a-z]{0,4}$|$)/i;
const LONGEST_NUMBER = 1024;

/** What kubectl makes of a scalar that has neither quotes nor a tag. */
export function resolvePlainScalar(text: string): string | number | boolean | null {
  if (!MAY_RESOLVE.test(text)) return text;
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return Number.NaN;
  return (/^[-+.\d]/.test(text) && text.length <= LONGEST_NUMBER ? resolveNumber(text) : undefined) ?? text;
}

function resolveNumber(text: string): number | undefined {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  // After a leading dot, Go takes an underscore only between digits.
  if (text.startsWith('.') && /(?<!\d)_|_(?!\d)/.test(text)) return undefined;
  // Go also takes a binary number's sign after its prefix.
  const digits = text.replaceAll('_', '').replace(/^0b([-+])(?=[01]+$)/, (_, sign) => `${sign}0b`);
  const [, sign, prefixed] = INTEGER.exec(digits) ?? [];
  if (prefixed !== undefined) {
    const magnitude = BigInt(prefixed.replace(/^0(?=\d)/, '0o'));
    const fits = sign === '' ? magnitude < 2n ** 64n : magnitude < 2n ** 63n + (sign === '-' ? 1n : 0n);
    if (fits) return Number(sign === '-' ? -magnitude : magnitude);
  }
  const value = DECIMAL.test(digits) ? Number(digits) : Number.NaN;
  // Adding zero turns -0 into 0.
  return Number.isFinite(value) ? value + 0 : undefined;
}
