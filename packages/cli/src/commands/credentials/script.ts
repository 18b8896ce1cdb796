import type { Action } from '@pureplane/core';

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A plan as a shell script of kubectl commands, which stops at the first that fails. Each body goes through
 * standard input, since any user of the machine can read a command's arguments.
 */
export function toScript(actions: readonly Action[]): string {
  const commands = actions.map((action) => {
    const [words, body] = commandOf(action);
    return `kubectl ${words.map(quote).join(' ')} <<'END'\n${JSON.stringify(body)}\nEND`;
  });
  return ['#!/bin/sh', '# This script holds credentials.', 'set -e', ...commands].join('\n');
}

function commandOf(action: Action): [words: string[], body: unknown] {
  if (action.type === 'create') return [['create', '--filename=-'], action.object];
  const { apiVersion, kind, namespace, name } = action.target;
  const [group, version] = apiVersion.split('/');
  const resource = `${kind.toLowerCase()}s`;
  if (action.type === 'delete') {
    // Only a raw request carries the preconditions.
    const path = `/${version ? 'apis' : 'api'}/${apiVersion}/namespaces/${encodeURIComponent(namespace ?? 'default')}/${resource}/${encodeURIComponent(name)}`;
    return [['delete', `--raw=${path}`, '--filename=-'], { preconditions: action.preconditions }];
  }
  const target = `${version ? `${resource}.${version}.${group}` : resource}/${name}`;
  const scope = [
    ...(namespace ? [`--namespace=${namespace}`] : []),
    ...(action.subresource ? ['--subresource=status'] : []),
  ];
  return [['patch', target, ...scope, '--type=json', '--patch-file=/dev/stdin'], action.patch];
}
