import { expect, it } from 'vitest';
import { chainVectors } from '../../authz-audit-chain/test/vectors.js';
import { runDemo } from '../demo/demo.js';
import { Capture } from './cli.js';

const [output, errors] = [new Capture(), new Capture()];
await runDemo({ env: {}, stdout: output, stderr: errors, now: () => new Date('2030-01-01') });
const stdout = output.text;
const flowing = stdout.replace(/\s+/g, ' ');

it('fits a terminal', () => {
  expect(errors.text).toBe('');
  expect(stdout.split('\n').filter((line) => line.length > 100)).toEqual([]);
  expect(stdout.split('\n').length).toBeLessThan(120);
});

it.each([
  '- path: /catalog/.* │ - path: /catalog/{**}',
  'wider 401 → 200 GET /orders when the token expired less than a minute ago',
  'original-version: v1beta2 Read back as v1beta2, its spec is unchanged.',
  'GET /catalog/hats → 200 from workload; GET /orders → 401 from oathkeeper',
  'GET /health → 200 from workload; GET /invoices → 403 from sidecar-rbac',
  'either jwt is configured or noAuth must be set',
  'does not have an injected istio sidecar',
  'In VCAP_SERVICES "credentials":{"a":"b","c":{"d":"e"}}',
  'a = b c = {"d":"e"} type = user-provided',
  'No app restarts.',
  'space-1/db keys: password, type mounted by binding web-db',
  'space-1/db-migrated keys: credentials status.credentials of instance db',
  'space-1/worker-db keys: password, type mounted by binding worker-db',
  '02-content no opinion: no verb=access permission on / ◀',
])('shows %s', (text) => {
  expect(flowing).toContain(text);
});

it('shows the annotations of kcp’s worked example, and no others', () => {
  const entries = Object.entries(chainVectors[0].expected.annotations);
  const plain = entries.filter(([key]) => !key.includes('.auth.kcp.io/')).map((entry) => entry.join(': '));
  const steps = ['request', 'sar'].flatMap((domain) => [
    `${domain}.auth.kcp.io/<step>-decision and -reason:`,
    ...entries
      .filter(([key]) => key.startsWith(domain))
      .map(([key, value]) =>
        key.endsWith('-decision') ? `${/\/(.*)-/.exec(key)[1]} ${value}` : value.trim(),
      ),
  ]);
  expect(flowing).toContain(`"access granted"} ${[...plain, ...steps].join(' ')} user-2 has`);
});
