import { formatRef, refOf } from '@pureplane/core';
import { validateApiRules } from '@pureplane/jwt-istio-translate/repository';
import { eachResult, progressOf, readApiRules, SHARED_FLAGS } from '../../apirule-input.js';
import type { Command } from '../../command.js';
import { choice, toggle } from '../../flags.js';
import { objectsOf, placeIn } from '../../io/manifests.js';
import { formatPlace } from '../../io/report.js';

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
  summary: 'Find what would keep APIRules from being accepted, or from working',
  description:
    'Checks each APIRule as the API server and Kyma’s controller do, and warns of what both accept that then does ' +
    'not work as written. A check that needs a kind of which no object is given, such as Pods for the sidecar, ' +
    'is reported as not run.',
  example: 'manifests/ --objects cluster.yaml',
  flags,
  async run(invocation) {
    const { flag, json, limits, terminal } = invocation;
    const input = await readApiRules(invocation, 'error');
    const checked = validateApiRules(objectsOf(input.apiRules), {
      objects: input.objects,
      jwtHandler: flag(flags.jwtHandler),
      complete: flag(flags.complete),
      pathConflicts: flag(flags.pathConflicts),
      onProgress: progressOf(invocation),
      limits,
    });
    const results: object[] = [];
    for (const [manifest, { valid, stillIn }] of eachResult(invocation, input, checked)) {
      const result = { ...placeIn(manifest), object: refOf(manifest.object), valid, stillIn };
      const verdict = valid ? (stillIn ? `still ${stillIn}` : 'valid') : 'invalid';
      if (json) results.push(result);
      else terminal.print(`${formatPlace(result)}${formatRef(result.object)} is ${verdict}`);
    }
    if (json && checked.ok) terminal.printJson({ results });
  },
};
