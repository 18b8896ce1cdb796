import type { Pattern } from './field.js';

// Each `source` is the CRD's own text. Several of them backtrack or exhaust the stack in JavaScript's engine,
// so `test` restates them; patterns.test.ts checks that the two agree.

/** The host of v1beta1 and v1beta2. The `[` in its last label is a slip in the CRD that the server honours. */
export const LEGACY_HOST: Pattern = {
  source: '^([a-zA-Z0-9][a-zA-Z0-9-_]*\\.)*[a-zA-Z0-9]*[a-zA-Z0-9-_]*[[a-zA-Z0-9]+$',
  test: (text) => /^(?:[a-zA-Z0-9][\w-]*\.)*[\w-]*(?:[a-zA-Z0-9]|\[[[a-zA-Z0-9]*)$/.test(text),
  expected: 'a host name such as shop or shop.example.com, with no wildcard, port or final dot',
};

/** The gateway of v1beta1 and v1beta2. */
export const LEGACY_GATEWAY: Pattern = {
  source: '^[0-9a-z-_]+(\\/[0-9a-z-_]+|(\\.[0-9a-z-_]+)*)$',
  test: (text) =>
    /^[0-9a-z_-]+\/[0-9a-z_-]+$/.test(text) || (/^[0-9a-z_.-]+$/.test(text) && !/^\.|\.\.|\.$/.test(text)),
  expected: 'a lower-case gateway name: namespace/name, name.namespace or name',
};

/** The path of v1beta1 and v1beta2. It has no end anchor, so only the first character counts. */
export const LEGACY_PATH: Pattern = {
  source: '^([0-9a-zA-Z./*()?!\\\\_-]+)',
  test: (text) => /^[\w./*()?!\\-]/.test(text),
  expected: 'a regular expression that starts with a letter, a digit or one of . / * ( ) ? ! \\ _ -',
};

/** The namespace of a service, in every version. */
export const NAMESPACE: Pattern = {
  source: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$',
  test: (text) => /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/.test(text),
  expected: 'a namespace: lower-case letters, digits and inner hyphens',
};

/** The gateway and the external gateway of v2alpha1 and v2. */
export const GATEWAY: Pattern = {
  source: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?/([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)$',
  test: (text) => /^(?!-)[a-z0-9-]{1,63}(?<!-)\/(?!-)[a-z0-9-]{1,63}(?<!-)$/.test(text),
  expected: 'namespace/name, such as kyma-system/kyma-gateway',
};

/** The host of v2alpha1 and v2. */
export const HOST: Pattern = {
  source:
    '^(?:\\*\\.(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\\.)+[a-z0-9]{2,63}|(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)(?:(?:\\.[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)*(?:\\.[a-z0-9]{2,63}))?)$',
  test: (text) =>
    /^(?:(?:\*\.)?(?:(?!-)[a-z0-9-]{1,63}(?<!-)\.)+[a-z0-9]{2,63}|(?!-)[a-z0-9-]{1,63}(?<!-))$/.test(text),
  expected: 'a lower-case host such as shop, shop.example.com or *.example.com',
};

const OPERATOR_SEGMENT = /\/\{\*\*?\}(?=\/|$)/g;
const NOT_LITERAL = /[^\w\-.~!$&'()+,;=:@%/]|%(?![0-9a-fA-F]{2})/;

/** The path of v2alpha1 and v2. */
export const PATH_TEMPLATE: Pattern = {
  source: "^((\\/([A-Za-z0-9-._~!$&'()+,;=:@]|%[0-9a-fA-F]{2})*)|(\\/\\{\\*{1,2}\\}))+$|^\\/\\*$",
  test: (text) =>
    text === '/*' ||
    (text.startsWith('/') &&
      !NOT_LITERAL.test(text.includes('{') ? text.replace(OPERATOR_SEGMENT, '/') : text)),
  expected: 'a path template such as /orders, /orders/{*} or /orders/{**}, not a regular expression',
};
