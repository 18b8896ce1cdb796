import type { Diagnostic, FieldPath } from '@pureplane/core';
import {
  type Fields,
  isLabelKey,
  isLabelValue,
  limitExceeded,
  type OnFault,
  quote,
  valueAt,
} from '@pureplane/core/internal';
import type { AuthzLimits } from '../model/limits.js';
import { isLabelSelector, parseFieldSelector } from '../model/selectors.js';
import type { LabelRequirement } from '../policy/objects.js';
import { readRequirement } from '../policy/read.js';

type SelectorName = 'fieldSelector' | 'labelSelector';

const SELECTORS: readonly SelectorName[] = ['fieldSelector', 'labelSelector'];
const WITH_VALUES = ['In', 'NotIn'];
const WITHOUT_VALUES = ['Exists', 'DoesNotExist'];

/** The refusal of a review whose raw selector is too long to be taken apart. */
export function findSelectorExcess(
  review: Readonly<Record<string, unknown>>,
  limits: AuthzLimits,
): Diagnostic<'limit-exceeded'> | undefined {
  for (const name of SELECTORS) {
    const path = ['spec', 'resourceAttributes', name, 'rawSelector'];
    const raw = valueAt(review, path);
    if (typeof raw === 'string' && raw.length > limits.maxFieldBytes)
      return limitExceeded('The selector', 'maxFieldBytes', limits, path);
  }
  return undefined;
}

/** Validates a review's selectors, and gives the server's notes on those it cannot use. RBAC ignores them all. */
export function checkSelectors(attributes: Fields, refuse: OnFault): string[] {
  const notes: string[] = [];
  for (const name of SELECTORS) {
    const ignored = attributes.has(name) ? checkSelector(attributes.child(name), name, refuse) : undefined;
    if (ignored) notes.push(`spec.resourceAttributes.${name} ${ignored} due to parse error`);
  }
  return notes;
}

function checkSelector(selector: Fields, name: SelectorName, refuse: OnFault): string | undefined {
  const raw = selector.text('rawSelector');
  const requirements = selector.children('requirements', readRequirement);
  if (raw !== '' && requirements.length > 0) {
    const message = `Invalid value: ${quote(raw)}: may not specified at the same time as requirements`;
    refuse([...selector.path, 'rawSelector'], message);
  } else if (raw === '' && requirements.length === 0) {
    const message = `Required value: when spec.resourceAttributes.${name} is specified, requirements or rawSelector is required`;
    refuse([...selector.path, 'requirements'], message);
  }
  for (const [index, requirement] of requirements.entries()) {
    checkRequirement(requirement, name, [...selector.path, 'requirements', index], refuse);
  }
  if (raw !== '')
    return (name === 'fieldSelector' ? parseFieldSelector(raw) : isLabelSelector(raw))
      ? undefined
      : 'ignored';
  const usable = requirements.filter(({ operator, values }) =>
    name === 'fieldSelector'
      ? WITH_VALUES.includes(operator) && values.length === 1
      : WITH_VALUES.includes(operator) || WITHOUT_VALUES.includes(operator),
  );
  if (usable.length === requirements.length) return undefined;
  return usable.length > 0 ? 'partially ignored' : 'ignored';
}

function checkRequirement(
  { key, operator, values }: LabelRequirement,
  name: SelectorName,
  path: FieldPath,
  refuse: OnFault,
): void {
  if (WITH_VALUES.includes(operator) && values.length === 0) {
    refuse([...path, 'values'], "Required value: must be specified when `operator` is 'In' or 'NotIn'");
  } else if (WITHOUT_VALUES.includes(operator) && values.length > 0) {
    refuse(
      [...path, 'values'],
      "Forbidden: may not be specified when `operator` is 'Exists' or 'DoesNotExist'",
    );
  }
  if (name === 'fieldSelector') {
    if (key === '') refuse([...path, 'key'], 'Required value: must be specified');
    return;
  }
  if (!isLabelKey(key)) refuse([...path, 'key'], `Invalid value: ${quote(key)}: must be a valid label key`);
  for (const [index, value] of values.entries()) {
    if (isLabelValue(value)) continue;
    refuse([...path, 'values', index], `Invalid value: ${quote(value)}: must be a valid label value`);
  }
}
