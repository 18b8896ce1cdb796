import {
  authorizeRequest,
  buildBootstrapPolicy,
  createKcpAuthorizer,
  formatTrace,
  type RequestVerdict,
} from '@pureplane/authz-audit-chain';
import { makeAccessReview, makeUser } from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import { indent, table, WIDTH, wrap } from '../src/layout.js';
import { loadSample } from './samples.js';
import type { Step } from './step.js';

const CLUSTER = '2tgmp7irk229vwdu';
const REASON_WIDTH = WIDTH - 40;

/** An access review with all its audit annotations, then one that is refused. */
export function showAuthorization(): Step[] {
  const objects = [...buildBootstrapPolicy('0.11'), ...loadSample('kcp/workspace.yaml')];
  const kcp = unwrap(createKcpAuthorizer(objects, { profile: '0.11' }));
  const askAbout = (name: string): RequestVerdict =>
    authorizeRequest(kcp, {
      user: makeUser('user-1'),
      method: 'POST',
      url: `/clusters/${CLUSTER}/apis/authorization.k8s.io/v1/subjectaccessreviews`,
      body: makeAccessReview({
        user: makeUser(name),
        verb: 'get',
        resource: 'configmaps',
        namespace: 'default',
      }),
    });
  const [allowed, refused] = [askAbout('user-1'), askAbout('user-2')];
  return [
    [
      'user-1 posts a SubjectAccessReview: may user-1 get configmaps? The answer, and its audit event:',
      [JSON.stringify(allowed.review), ...formatAnnotations(allowed.annotations)],
    ],
    [
      'user-2 has the same role and is refused. The answer does not say why, and the audit event does:',
      [
        JSON.stringify(refused.review),
        ...formatTrace(refused.trace.filter(({ about }) => about === 'review')).split('\n'),
      ],
    ],
  ];
}

/** Every annotation, with each step's decision and reason on one row under its domain. */
function formatAnnotations(annotations: Readonly<Record<string, string>>): string[] {
  const domains = new Map<string, string[][]>();
  const others: string[] = [];
  for (const [key, value] of Object.entries(annotations).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const [, domain, step, field] = /^(.+)\/(\d.+)-(decision|reason)$/.exec(key) ?? [];
    if (domain === undefined || step === undefined) others.push(`${key}: ${value}`);
    else if (field === 'decision') {
      const reason = wrap(annotations[`${domain}/${step}-reason`] ?? '', REASON_WIDTH);
      const rows = reason.map((line, index) => (index === 0 ? [step, value, line] : ['', '', line]));
      domains.set(domain, [...(domains.get(domain) ?? []), ...rows]);
    }
  }
  const steps = [...domains].flatMap(([domain, rows]) => [
    `${domain}/<step>-decision and -reason:`,
    ...indent(table(rows)),
  ]);
  return [...others, ...steps];
}
