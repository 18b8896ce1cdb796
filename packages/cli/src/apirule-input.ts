import { type Diagnostic, type KubernetesObject, type Result, refOf } from '@pureplane/core';
import { makeServicesFor } from '@pureplane/jwt-istio-translate/testing';
import type { Invocation } from './command.js';
import { EXIT } from './exit-codes.js';
import { choice, list, refine, text } from './flags.js';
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

/** The peers that keep their access to a workload. */
export const CALLERS_FLAG = refine(
  text(
    'in-cluster-callers',
    'PEER,...',
    'Peers that keep their access, such as cluster.local/ns/shop/*, or "".',
  ),
  (peers) => peers?.split(',').filter(Boolean),
);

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

/** Places the diagnostics of one APIRule. Names need not be unique, so each places its own. */
export function placerOf(manifest: Manifest, { locate }: ApiRuleInput): Locate {
  const { kind, name } = refOf(manifest.object);
  return (diagnostic) => {
    const { object = { kind, name }, path } = diagnostic;
    return object.kind === kind && object.name === name ? placeIn(manifest, path) : locate(diagnostic);
  };
}

/** Reports the result of a function that takes all the APIRules, and pairs each with what it gave for it. */
export function* eachResult<Value extends { readonly diagnostics: readonly Diagnostic[] }>(
  { report }: Invocation,
  input: ApiRuleInput,
  result: Result<readonly Value[]>,
): Generator<[Manifest, Value]> {
  const values = report.take(result, input.locate) ?? [];
  for (const [index, manifest] of input.apiRules.entries()) {
    const [value, place] = [values[index], placerOf(manifest, input)];
    for (const found of value?.diagnostics ?? []) report.add(found, place(found));
    if (value) yield [manifest, value];
  }
}

/** Shows how far a function that takes all the APIRules is. */
export function progressOf({ terminal }: Invocation): (done: number, total: number) => void {
  return (done, total) => terminal.progress(`APIRule ${done + 1} of ${total}`);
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
