import { createApiRuleValidator, parseApiRule } from '@pureplane/apirule-convert';
import { formatRef, type ObjectRef, refOf } from '@pureplane/core';
import { eachApiRule, readApiRules, SHARED_FLAGS } from '../../apirule-input.js';
import type { Command } from '../../command.js';
import { choice, toggle } from '../../flags.js';
import { placeIn } from '../../io/manifests.js';
import { formatPlace, type Place } from '../../io/report.js';

const flags = {
  objects: SHARED_FLAGS.objects,
  jwtHandler: SHARED_FLAGS.jwtHandler,
  complete: toggle('complete', 'The objects are all that the cluster has, so run every check.'),
  pathConflicts: choice(
    'path-conflicts',
    ['exact', 'upstream'],
    'Whose verdict counts on v2 rules that overlap. By default exact.',
  ),
};

/** `pureplane validate`. */
export const validate: Command = {
  name: 'validate',
  usage: '[FLAG...] [PATH...]',
  summary: 'Check APIRules as the API server and the controller would',
  description:
    'Checks each APIRule against its schema, and then as the controller does. A check that needs a kind of ' +
    'which no object is given, such as Pods for the sidecar, is reported as not run.',
  example: 'manifests/ --objects cluster.yaml',
  flags,
  async run(invocation) {
    const { flag, json, limits, report, terminal } = invocation;
    const input = await readApiRules(invocation, 'error');
    const created = createApiRuleValidator({
      objects: input.objects,
      jwtHandler: flag(flags.jwtHandler),
      complete: flag(flags.complete),
      pathConflicts: flag(flags.pathConflicts),
      limits,
    });
    const validator = report.take(created, input.locate);
    if (!validator) return;
    const results: (Place & { object: ObjectRef; valid: boolean })[] = [];
    for (const [manifest, take] of eachApiRule(invocation, input)) {
      const accepted = take(parseApiRule(manifest.object, { limits }));
      const valid = accepted !== undefined && take(validator.validate(accepted)) !== undefined;
      const result = { ...placeIn(manifest), object: refOf(manifest.object), valid };
      results.push(result);
      if (!json)
        terminal.print(`${formatPlace(result)}${formatRef(result.object)} is ${valid ? 'valid' : 'invalid'}`);
    }
    if (json) terminal.printJson({ results });
  },
};
