import { type Flag, list, pairs, toggle } from './flags.js';

/** The flags of every command. */
export const GLOBAL_FLAGS = {
  json: toggle('json', 'Write the result as JSON, and diagnostics as JSON Lines.'),
  quiet: { ...toggle('quiet', 'Report errors only.'), short: 'q' },
  strict: toggle('strict', 'Exit with 1 on a warning too.'),
  ignore: list(
    'ignore',
    'CODE',
    'Accept the warnings and notes with this code: they are not shown, and do not fail --strict.',
  ),
  exclude: list(
    'exclude',
    'GLOB',
    'Leave out the files and folders that match, such as "**/tests/**" or "*.tmpl.yaml".',
  ),
  limits: pairs('limit', 'NAME=NUMBER', 'Change a bound on input, such as maxInputBytes.'),
  help: { ...toggle('help', 'Show this text.'), short: 'h' },
} satisfies Record<string, Flag>;
