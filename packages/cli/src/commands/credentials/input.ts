import { type Action, refOf } from '@pureplane/core';
import { KORIFI_VERSIONS, parseCredentials } from '@pureplane/vcap-services-builder';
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
  return report.takeInput(parsed, nameOf(path));
}

/** The flag that names the cluster's release. */
export const KORIFI_FLAG = choice(
  'korifi',
  KORIFI_VERSIONS,
  'The release that the cluster runs. By default its CRDs or its objects tell.',
);

/** An action without its values, which are the credentials. */
export function outline(action: Action): object {
  if (action.type === 'create') return { type: action.type, target: refOf(action.object) };
  if (action.type === 'delete') return action;
  return { ...action, patch: action.patch.map(({ op, path }) => ({ op, path })) };
}
