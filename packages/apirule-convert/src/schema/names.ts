/** The version through which an APIRule's rules were written. */
export const ORIGINAL_VERSION_ANNOTATION = 'gateway.kyma-project.io/original-version';

/** Upstream's copy of a whole v1beta1 spec, kept while the object is in a later version. */
export const V1BETA1_SPEC_ANNOTATION = 'gateway.kyma-project.io/v1beta1-spec';

/** Upstream's copy of v2alpha1 or v2 rules, kept while the object is in an earlier version. */
export const V2ALPHA1_RULES_ANNOTATION = 'gateway.kyma-project.io/v2alpha1-rules';

/** Our copy of what neither of upstream's annotations has room for. */
export const SAVED_FIELDS_ANNOTATION = 'apirule.pureplane/saved-fields';

/** The last completed step of the move from Ory to Istio. Conversion leaves it alone. */
export const MIGRATION_STEP_ANNOTATION = 'gateway.kyma-project.io/migration-step';

/** The older owner label, whose value is `<name>.<namespace>`. */
export const LEGACY_OWNER_LABEL = 'apirule.gateway.kyma-project.io/v1beta1';

/** The name of the APIRule that owns a generated object. */
export const OWNER_NAME_LABEL = 'apirule.gateway.kyma-project.io/name';

/** The namespace of the APIRule that owns a generated object. */
export const OWNER_NAMESPACE_LABEL = 'apirule.gateway.kyma-project.io/namespace';

/** The name of APIRule's CustomResourceDefinition. */
export const CRD_NAME = 'apirules.gateway.kyma-project.io';

/** The Service behind upstream's webhooks. */
export const WEBHOOK_SERVICE = { namespace: 'kyma-system', name: 'api-gateway-webhook-service' } as const;
