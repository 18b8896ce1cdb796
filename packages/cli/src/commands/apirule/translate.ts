import { listObjects } from '@pureplane/jwt-istio-translate';
import { translateApiRules } from '@pureplane/jwt-istio-translate/repository';
import { CALLERS_FLAG, eachResult, progressOf, readApiRules, SHARED_FLAGS } from '../../apirule-input.js';
import type { Command } from '../../command.js';
import { choice, toggle } from '../../flags.js';
import { objectsOf, printManifests } from '../../io/manifests.js';

const flags = {
  ...SHARED_FLAGS,
  assumeServices: toggle(
    'assume-services',
    'Take each Service that is not given to select app: <its name>. If it does not, the policies guard nothing.',
  ),
  inClusterCallers: CALLERS_FLAG,
  isolateHost: toggle('isolate-host', 'Have every policy name its APIRule’s host.'),
  envoyVariables: toggle('envoy-variables', 'Let Envoy expand its variables in header values.'),
  migrationStep: choice(
    'migration-step',
    [1, 2, 3],
    'Write only what that step of the move from Oathkeeper applies.',
  ),
};

/** `pureplane translate`. */
export const translate: Command = {
  name: 'translate',
  usage: '[FLAG...] [PATH...]',
  summary: 'Write the Istio and Oathkeeper objects that enforce APIRules',
  description:
    'Writes only the generated objects, in an order that is safe to create. Policies select Pods as the ' +
    'APIRule’s Services do, so give those too.',
  example: 'billing.yaml --objects cluster.yaml',
  flags,
  async run(invocation) {
    const { flag, limits } = invocation;
    const input = await readApiRules(invocation, 'error');
    const results = translateApiRules(objectsOf(input.apiRules), {
      objects: input.objects,
      assumeServices: flag(flags.assumeServices),
      domain: flag(flags.domain),
      onProgress: progressOf(invocation),
      jwtHandler: flag(flags.jwtHandler),
      emulate: flag(flags.emulate),
      inClusterCallers: flag(flags.inClusterCallers),
      isolateHost: flag(flags.isolateHost),
      envoyVariables: flag(flags.envoyVariables),
      migrationStep: flag(flags.migrationStep),
      limits,
    });
    const generated = [...eachResult(invocation, input, results)].flatMap(([, result]) =>
      result.ok ? listObjects(result.value) : [],
    );
    if (results.ok) printManifests(invocation, generated);
  },
};
