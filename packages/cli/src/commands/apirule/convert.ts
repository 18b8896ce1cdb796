import { API_RULE_VERSIONS, convertApiRule } from '@pureplane/apirule-convert';
import type { KubernetesObject } from '@pureplane/core';
import { eachResult, readApiRules } from '../../apirule-input.js';
import type { Command } from '../../command.js';
import { choice, required } from '../../flags.js';
import { type Manifest, printManifests } from '../../io/manifests.js';

const flags = {
  to: required(choice('to', API_RULE_VERSIONS, 'The version to write.')),
  unconvertibleRules: choice(
    'unconvertible-rules',
    ['omit', 'fail'],
    'If the version cannot show a rule: keep the rules in an annotation and warn (the default), or fail.',
  ),
};

/** `pureplane convert`. */
export const convert: Command = {
  name: 'convert',
  usage: '--to VERSION [FLAG...] [PATH...]',
  summary: 'Show APIRules in another version, as the conversion webhook does',
  description:
    'Converts each APIRule so that it can be converted back without loss. Other objects, and APIRules that ' +
    'fail, are written as they came. To leave v1beta1 for good, use migrate.',
  example: '--to v1beta1 billing.yaml',
  flags,
  async run(invocation) {
    const { flag, limits } = invocation;
    const input = await readApiRules(invocation, 'warning');
    const options = { unconvertibleRules: flag(flags.unconvertibleRules), limits };
    const converted = new Map<Manifest, KubernetesObject>();
    const results = input.apiRules.map(({ object }) => convertApiRule(object, flag(flags.to), options));
    for (const [manifest, result] of eachResult(invocation, input, {
      ok: true,
      value: results,
      diagnostics: [],
    }))
      if (result.ok) converted.set(manifest, result.value);
    printManifests(
      invocation,
      input.manifests.map((manifest) => converted.get(manifest) ?? manifest.object),
    );
  },
};
