import type { Diagnostic } from '@pureplane/core';
import {
  type GeneratedObject,
  indexCluster,
  listObjects,
  translateApiRule,
} from '@pureplane/jwt-istio-translate';
import {
  eachApiRule,
  makeDefaultGateway,
  makeMissingServices,
  readApiRules,
  SHARED_FLAGS,
} from '../../apirule-input.js';
import type { Command } from '../../command.js';
import { choice, refine, text, toggle } from '../../flags.js';
import { printManifests } from '../../io/manifests.js';

const flags = {
  ...SHARED_FLAGS,
  assumeServices: toggle(
    'assume-services',
    'Take each Service that is not given to select app: <its name>. If it does not, the policies guard nothing.',
  ),
  inClusterCallers: refine(
    text(
      'in-cluster-callers',
      'PEER,...',
      'Peers that keep their access, such as cluster.local/ns/shop/*, or "".',
    ),
    (peers) => peers?.split(',').filter(Boolean),
  ),
  isolateHost: toggle('isolate-host', 'Have every policy name its APIRule’s host.'),
  envoyVariables: toggle('envoy-variables', 'Let Envoy expand its variables in header values.'),
  migrationStep: choice(
    'migration-step',
    [1, 2, 3],
    'Write only what that step of the move from Oathkeeper applies.',
  ),
};

const REMEDIES: Readonly<Record<string, string>> = {
  'service-not-found': 'Pass the Service with --objects, or for a preview use --assume-services.',
  'host-domain-unknown': 'Pass the Gateway with --objects, or give --domain.',
};

function withRemedy(diagnostic: Diagnostic): Diagnostic {
  const hint = REMEDIES[diagnostic.code];
  return hint ? { ...diagnostic, hint } : diagnostic;
}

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
    const { flag, limits, report } = invocation;
    const input = await readApiRules(invocation, 'error');
    const services = flag(flags.assumeServices) ? makeMissingServices(input) : [];
    const cluster = [...makeDefaultGateway(flag(flags.domain)), ...services, ...input.objects];
    const objects = report.take(indexCluster(cluster, { limits }), input.locate);
    if (!objects) return;
    const options = {
      objects,
      jwtHandler: flag(flags.jwtHandler),
      emulate: flag(flags.emulate),
      inClusterCallers: flag(flags.inClusterCallers),
      isolateHost: flag(flags.isolateHost),
      envoyVariables: flag(flags.envoyVariables),
      migrationStep: flag(flags.migrationStep),
      limits,
    };
    const generated: GeneratedObject[] = [];
    for (const [{ object }, take] of eachApiRule(invocation, input)) {
      const result = translateApiRule(object, options);
      const translation = take({ ...result, diagnostics: result.diagnostics.map(withRemedy) });
      if (translation) generated.push(...listObjects(translation));
    }
    printManifests(invocation, generated);
  },
};
