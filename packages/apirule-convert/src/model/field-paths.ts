import type { FieldPath } from '@pureplane/core';

/** The field of v1beta2 or v2 that a field of v1beta1 stands for. */
export function pathFromV1beta1(path: FieldPath): FieldPath {
  const [root, field, index, member, , inHandler] = path;
  if (root !== 'spec') return path;
  if (field === 'host') return ['spec', 'hosts', 0];
  if (field !== 'rules' || index === undefined) return path;
  if (member === 'mutators') return ['spec', 'rules', index, 'request'];
  if (member !== 'accessStrategies') return path;
  return inHandler === 'config'
    ? ['spec', 'rules', index, 'jwt', ...path.slice(6)]
    : ['spec', 'rules', index];
}
