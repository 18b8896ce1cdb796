import type { Position } from '@pureplane/core';
import { parseCredentials } from '@pureplane/vcap-services-builder';
import type { Invocation } from '../../command.js';
import { choice, toggle } from '../../flags.js';
import { nameOf } from '../../io/files.js';

/** The flags that several credentials commands have. */
export const SHARED_FLAGS = {
  encoding: choice(
    'encoding',
    ['exact', 'korifi'],
    'With korifi, write its very bytes, rounded numbers included.',
  ),
  skipInvalidKeys: toggle('skip-invalid-keys', 'Give no file to a key that a Secret cannot hold, and go on.'),
};

/** The text of a file that holds one JSON object. It stays text, since parsing would round its numbers. */
export async function readCredentials(
  { files, limits, report }: Invocation,
  path: string,
): Promise<string | undefined> {
  const json = await files.readText(path, limits.maxInputBytes);
  if (json === undefined) return undefined;
  const parsed = parseCredentials(json, { limits });
  // The function that gets the text repeats any warning.
  if (parsed.ok) return json;
  const position = locateSyntaxError(json);
  const diagnostics = parsed.diagnostics.map((found) => ({ ...found, ...(position && { position }) }));
  return report.takeInput({ ok: false, diagnostics }, nameOf(path));
}

/** Takes only the offset from the engine's message, if it gives one: the rest may quote a secret. */
function locateSyntaxError(json: string): Position | undefined {
  try {
    JSON.parse(json);
    return undefined;
  } catch (error) {
    const offset = /JSON at position (\d+)( \(line \d+ column \d+\))?$/.exec(String(error))?.[1];
    if (offset === undefined) return undefined;
    const lines = json.slice(0, Number(offset)).split('\n');
    return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  }
}
