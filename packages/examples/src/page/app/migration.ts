import {
  type ApiRuleV2,
  detectJwtHandler,
  type MigrateApiRuleOptions,
  migrateApiRule,
} from '@pureplane/apirule-convert';
import type { Diagnostic, KubernetesObject, Result } from '@pureplane/core';
import type { LocatedManifest } from '@pureplane/core/manifests';
import { type FullTranslation, translateApiRule } from '@pureplane/jwt-istio-translate';
import { type AccessComparison, compareApiRules } from '@pureplane/jwt-istio-translate/simulate';
import { makeGateway, makeServicesFor } from '@pureplane/jwt-istio-translate/testing';

/** All that the page shows about one APIRule. */
export interface Migration {
  readonly diagnostics: Diagnostic[];
  /** Absent if the APIRule cannot be migrated. */
  readonly outcome?: {
    readonly apiRule: ApiRuleV2;
    readonly translation: Result<FullTranslation>;
    readonly comparison: Result<AccessComparison>;
    /** What had to be made up because it was not pasted. */
    readonly assumptions: string[];
  };
}

/** Migrates an APIRule, and works out what that means. This is all the library code that the tool needs. */
export function migrate(
  { object: legacy, locate }: LocatedManifest,
  pasted: readonly KubernetesObject[],
  options: MigrateApiRuleOptions,
): Migration {
  const jwtHandler = detectJwtHandler(legacy, pasted);
  const migrated = migrateApiRule(legacy, { ...options, jwtHandler });
  const diagnostics = migrated.diagnostics.map((found) => ({ ...found, position: locate(found.path) }));
  if (!migrated.ok) return { diagnostics };

  const apiRule = migrated.value;
  const services = makeServicesFor(apiRule).filter((made) => !pasted.some((object) => isSame(object, made)));
  const isShort = apiRule.spec.hosts?.some((host) => !host.includes('.'));
  const gateways = isShort && !pasted.some(({ kind }) => kind === 'Gateway') ? [makeGateway()] : [];
  const objects = [...services, ...gateways, ...pasted.filter(({ kind }) => kind !== 'APIRule')];
  const assumptions = [
    ...services.map(({ metadata }) => `the Service ${metadata?.name} selects app: ${metadata?.name}`),
    ...gateways.map(() => 'the cluster’s domain is example.com'),
  ];
  const translation = translateApiRule(apiRule, { objects });
  const comparison = compareApiRules(legacy, apiRule, { objects, jwtHandler });
  return { diagnostics, outcome: { apiRule, translation, comparison, assumptions } };
}

function isSame({ kind, metadata }: KubernetesObject, made: KubernetesObject): boolean {
  const { name, namespace = 'default' } = metadata ?? {};
  return kind === made.kind && name === made.metadata?.name && namespace === made.metadata?.namespace;
}
