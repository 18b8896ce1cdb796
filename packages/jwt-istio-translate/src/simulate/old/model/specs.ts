import { type Diagnostic, type InputCode, type ObjectRef, type Result, refOf } from '@pureplane/core';
import {
  type ClusterObject,
  conclude,
  createReporter,
  fail,
  groupOf,
  isRecord,
  limitExceeded,
  listAt,
  readObjects,
} from '@pureplane/core/internal';
import type * as z from 'zod/mini';
import type { SimulationLimits } from '../../limits.js';
import * as schemas from './schemas.js';

/** An object with its spec checked and its patterns ready to use. */
export interface Parsed<Schema extends z.ZodMiniType> {
  readonly ref: ObjectRef & { namespace: string };
  readonly labels: Readonly<Record<string, string>>;
  readonly created: string;
  readonly spec: z.output<Schema>;
}

/** The objects that decide a request, by kind. */
export interface Specs {
  readonly virtualServices: Parsed<typeof schemas.virtualServiceSpec>[];
  readonly gateways: Parsed<typeof schemas.gatewaySpec>[];
  readonly authentications: Parsed<typeof schemas.authenticationSpec>[];
  readonly policies: Parsed<typeof schemas.policySpec>[];
  readonly oathkeeperRules: Parsed<typeof schemas.oathkeeperRuleSpec>[];
  readonly services: Parsed<typeof schemas.serviceSpec>[];
  readonly pods: Parsed<typeof schemas.podSpec>[];
  /** Objects that change what a proxy does in ways that are not modelled. */
  readonly extensions: Parsed<typeof schemas.extensionSpec>[];
}

const KINDS: ReadonlyMap<string, keyof Specs> = new Map([
  ['networking.istio.io/VirtualService', 'virtualServices'],
  ['networking.istio.io/Gateway', 'gateways'],
  ['security.istio.io/RequestAuthentication', 'authentications'],
  ['security.istio.io/AuthorizationPolicy', 'policies'],
  ['oathkeeper.ory.sh/Rule', 'oathkeeperRules'],
  ['/Service', 'services'],
  ['/Pod', 'pods'],
  ['networking.istio.io/EnvoyFilter', 'extensions'],
  ['extensions.istio.io/WasmPlugin', 'extensions'],
  ['security.istio.io/PeerAuthentication', 'extensions'],
]);

function kindOf(apiVersion: string, kind: string): keyof Specs | undefined {
  return KINDS.get(`${groupOf(apiVersion)}/${kind}`);
}

/** Copies the objects that matter. One that cannot be read fails the whole: it might be the policy that denies. */
export function readMeshObjects(
  objects: unknown,
  limits: SimulationLimits,
): Result<ClusterObject[], InputCode> {
  const read = readObjects(objects, (apiVersion, kind) => kindOf(apiVersion, kind) !== undefined, limits);
  if (!read.ok) return read;
  if (countPolicyPaths(read.value) > limits.maxPolicyPaths)
    return fail([limitExceeded('The number of paths in policies', 'maxPolicyPaths', limits)]);
  return conclude(
    read.value,
    read.diagnostics.map((found) => (found.object ? { ...found, severity: 'error' } : found)),
  );
}

/** Each rule's policies exclude the paths of all earlier rules, so these grow with the square of the rules. */
function countPolicyPaths(objects: readonly ClusterObject[]): number {
  return objects
    .flatMap((object) => listAt(object, 'spec', 'rules'))
    .flatMap((rule) => listAt(rule, 'to'))
    .reduce<number>(
      (count, to) =>
        count + listAt(to, 'operation', 'paths').length + listAt(to, 'operation', 'notPaths').length,
      0,
    );
}

/** Checks the specs of such copies, adding to `diagnostics`. */
export function readSpecs(
  all: readonly ClusterObject[],
  diagnostics: Diagnostic<InputCode>[],
): Result<Specs, InputCode> {
  function parse<Schema extends z.ZodMiniType>(name: keyof Specs, schema: Schema): Parsed<Schema>[] {
    return all.flatMap((object) => {
      const { labels = {}, annotations, creationTimestamp, namespace } = object.metadata;
      if (kindOf(object.apiVersion, object.kind) !== name || annotations?.['istio.io/dry-run'] === 'true')
        return [];
      const ref = { ...refOf(object), namespace: namespace || 'default' };
      dropNulls(object.spec);
      const spec = schema.safeParse(object.spec ?? {});
      for (const issue of spec.error?.issues ?? []) {
        const path = ['spec', ...issue.path.map((step) => (typeof step === 'number' ? step : String(step)))];
        const message =
          'expected' in issue ? `Expected a value of type ${issue.expected}.` : 'The value is not valid.';
        createReporter(diagnostics, ref).error(
          'input-invalid',
          path,
          message,
          'Correct it as its CRD demands.',
        );
      }
      return spec.success ? [{ ref, labels, created: creationTimestamp ?? '', spec: spec.data }] : [];
    });
  }

  const specs: Specs = {
    virtualServices: parse('virtualServices', schemas.virtualServiceSpec),
    gateways: parse('gateways', schemas.gatewaySpec),
    authentications: parse('authentications', schemas.authenticationSpec),
    policies: parse('policies', schemas.policySpec),
    oathkeeperRules: parse('oathkeeperRules', schemas.oathkeeperRuleSpec),
    services: parse('services', schemas.serviceSpec),
    pods: parse('pods', schemas.podSpec),
    extensions: parse('extensions', schemas.extensionSpec),
  };
  return conclude(specs, diagnostics);
}

/** The server prunes null members before Istio sees them. */
function dropNulls(value: unknown): void {
  if (Array.isArray(value)) value.forEach(dropNulls);
  if (!isRecord(value)) return;
  for (const [key, member] of Object.entries(value)) {
    if (member === null) delete value[key];
    else dropNulls(member);
  }
}
