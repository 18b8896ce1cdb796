import { type KubernetesObject, type Result, refOf } from '@pureplane/core';
import { makeGateway, makeServicesFor } from '@pureplane/jwt-istio-translate/testing';
import type { Invocation } from './command.js';
import { EXIT } from './exit-codes.js';
import { choice, list, text } from './flags.js';
import { locateAmong, type Manifest, objectsOf, placeIn, readInput, readManifests } from './io/manifests.js';
import type { Locate } from './io/report.js';

/** The flags that several APIRule commands have. */
export const SHARED_FLAGS = {
  objects: list(
    'objects',
    'PATH',
    'More of the cluster’s objects, such as Services and Pods, only to look up.',
  ),
  jwtHandler: choice(
    'jwt-handler',
    ['ory', 'istio'],
    'Who checks the tokens of v1beta1 APIRules. By default what the ConfigMap api-gateway-config says.',
  ),
  emulate: choice(
    'emulate',
    ['v1beta2-era', '3.10'],
    'Do as that upstream controller does, defects included.',
  ),
  domain: text('domain', 'DOMAIN', 'The domain of short hosts, if kyma-system/kyma-gateway is not given.'),
};

/** What an APIRule command works on. */
export interface ApiRuleInput {
  /** What the operands hold, in order. */
  readonly manifests: readonly Manifest[];
  readonly apiRules: readonly Manifest[];
  /** The objects of the operands and of `--objects`. */
  readonly objects: readonly KubernetesObject[];
  readonly locate: Locate;
}

/** A misspelt kind counts too, so that it gets a diagnostic and is not passed over. */
function isApiRule({ object }: Manifest): boolean {
  return /^\W*api[\W_]?rules?\W*$/i.test(object.kind.normalize('NFKC'));
}

/** Reads the operands and `--objects`. `ifNone` is how grave it is to find no APIRule. */
export async function readApiRules(
  invocation: Invocation,
  ifNone?: 'error' | 'warning',
  paths = invocation.operands,
): Promise<ApiRuleInput> {
  const { flag, report } = invocation;
  const manifests = await readInput(invocation, paths);
  const all = [...(await readManifests(invocation, flag(SHARED_FLAGS.objects))), ...manifests];
  const apiRules = manifests.filter(isApiRule);
  if (ifNone && apiRules.length === 0 && report.exitCode !== EXIT.unreadable) {
    const hint = 'Check the paths. In a folder, only .yaml, .yml, .json and .jsonl files are read.';
    report.add({
      code: 'apirule-missing',
      severity: ifNone,
      path: [],
      message: 'The input has no APIRule.',
      hint,
    });
  }
  return { manifests, apiRules, objects: objectsOf(all), locate: locateAmong(all) };
}

/** Reports a result about the APIRule at hand, and gives its value if it has one. */
export type Take = <Value>(result: Result<Value>) => Value | undefined;

/** Goes through the APIRules, with progress. Names need not be unique, so each places its own diagnostics. */
export function* eachApiRule(
  { report, terminal }: Invocation,
  { apiRules, locate }: ApiRuleInput,
): Generator<[Manifest, Take]> {
  for (const [index, manifest] of apiRules.entries()) {
    terminal.progress(`APIRule ${index + 1} of ${apiRules.length}`);
    const { kind, name } = refOf(manifest.object);
    const place: Locate = (diagnostic) => {
      const { object = { kind, name }, path } = diagnostic;
      return object.kind === kind && object.name === name ? placeIn(manifest, path) : locate(diagnostic);
    };
    yield [manifest, (result) => report.take(result, place)];
  }
}

/** Makes up the Services that the APIRules name and the input lacks, each selecting `app: <its name>`. */
export function makeMissingServices({ apiRules, objects }: ApiRuleInput): KubernetesObject[] {
  const keyOf = ({ metadata }: KubernetesObject): string =>
    `${metadata?.namespace ?? 'default'}/${metadata?.name}`;
  const missing = new Map(
    objectsOf(apiRules)
      .flatMap(makeServicesFor)
      .map((made) => [keyOf(made), made]),
  );
  for (const object of objects) if (object.kind === 'Service') missing.delete(keyOf(object));
  return [...missing.values()];
}

/** Kyma's default Gateway for `--domain`. Put it first, so that a real one replaces it. */
export function makeDefaultGateway(domain: string | undefined): KubernetesObject[] {
  return domain === undefined ? [] : [makeGateway({ domain })];
}
