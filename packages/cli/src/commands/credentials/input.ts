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
  const position = parsed.diagnostics[0]?.code === 'credentials-invalid' && locateSyntaxError(json);
  const hint =
    json.trim() === ''
      ? 'The file is empty.'
      : 'JSON has no comments, trailing commas, code fences or bare words.';
  const diagnostics = parsed.diagnostics.map((found) => (position ? { ...found, position, hint } : found));
  return report.takeInput({ ok: false, diagnostics }, nameOf(path));
}

/** Whether a text is JSON, the start of some, or neither. The engine's message may quote a secret, so it stays here. */
function judge(json: string): 'whole' | 'unfinished' | 'broken' {
  try {
    JSON.parse(json);
    return 'whole';
  } catch (error) {
    const offset = /JSON at position (\d+)( \(line \d+ column \d+\))?$/.exec(String(error))?.[1];
    return Number(offset) >= json.length || String(error).endsWith('end of JSON input')
      ? 'unfinished'
      : 'broken';
  }
}

/** The engine places only some errors, so this searches for the longest start that is not broken. */
function locateSyntaxError(json: string): Position | undefined {
  if (judge(json) === 'whole') return undefined;
  let [good, bad] = [0, json.length + 1];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (judge(json.slice(0, middle)) === 'broken') bad = middle;
    else good = middle;
  }
  const lines = json.slice(0, good).split('\n');
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
