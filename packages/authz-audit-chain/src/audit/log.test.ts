import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chainVectors, readVectorFile, setUp } from '../../test/vectors.js';
import {
  authorizeRequest,
  createAuditLogReader,
  formatTrace,
  parseAuditEvent,
  parseAuditLog,
} from '../index.js';

const sample = readVectorFile('audit-sample.jsonl');
const lines = sample.trimEnd().split('\n');
const events = lines.map((line) => JSON.parse(line));
const withoutLines = (records) => records.map(({ line: _line, ...record }) => record);
const expected = withoutLines(unwrap(parseAuditLog(sample)));

describe('the recorded log', () => {
  it('gives one record for each request', () => {
    const summary = ({ attributes: { user, verb, resource, path }, responseCode, trace }) =>
      [
        user.name,
        verb,
        resource || path,
        responseCode,
        ...trace.map(({ about, decision }) => `${about}:${decision}`),
      ].join(' ');
    expect(expected.map(summary)).toMatchInlineSnapshot(`
      [
        "audit-demo list configmaps 200 request:Allowed",
        "audit-demo get secrets 403 request:NoOpinion",
        "audit-demo get pods 404 request:Allowed",
        "audit-demo get /version 200 request:Allowed",
        "audit-demo watch configmaps 200 request:Allowed",
        "audit-demo create subjectaccessreviews 201 request:Allowed review:Allowed",
        "audit-demo create subjectaccessreviews 201 request:Allowed review:NoOpinion",
        "audit-demo create subjectaccessreviews 422 request:Allowed",
        "audit-demo create selfsubjectaccessreviews 201 request:Allowed review:Allowed",
        "audit-demo create localsubjectaccessreviews 403 request:NoOpinion",
        "carol get configmaps 404 request:Allowed",
        "audit-imp list pods 403",
        "system:anonymous list pods 403 request:NoOpinion",
      ]
    `);
  });

  it('tells who impersonated, and what a review asked', () => {
    expect(expected[10]).toMatchObject({
      impersonator: 'audit-imp',
      attributes: { user: { name: 'carol' } },
    });
    expect(expected[5].trace[1]).toMatchObject({
      decidedBy: ['rbac'],
      attributes: { user: { name: 'judy' }, resource: 'pods' },
    });
  });
});

describe('other forms of it', () => {
  const list = { kind: 'EventList', apiVersion: 'audit.k8s.io/v1', metadata: {}, items: events };
  const utf16 = Buffer.from(`\ufeff${sample.replaceAll('\n', '\r\n')}`, 'utf16le');
  const forms = {
    'an EventList': JSON.stringify(list),
    'an indented EventList': JSON.stringify(list, null, 2),
    'one with its items first': JSON.stringify(
      { items: events, metadata: { a: [1] }, kind: 'EventList' },
      null,
      '\t',
    ),
    'one with an event a line': `{"kind":"EventList","items":[\n${lines.join(',\n')}\n]}\n{"kind":"EventList","items":null}`,
    'an indented array': JSON.stringify(events, null, 1),
    'indented events': events.map((event) => JSON.stringify(event, null, 2)).join('\n'),
    'joined files with marks and blank lines': lines.map((line) => `\ufeff${line}\r\r`).join(''),
    'UTF-16LE': utf16,
    'UTF-16LE without a mark': utf16.subarray(2),
    'UTF-16BE': Buffer.from(utf16).swap16(),
  };

  it.each(Object.entries(forms))('read the same: %s, however it is cut', (_name, form) => {
    const bytes = Buffer.from(form);
    const whole = parseAuditLog(form);
    expect([withoutLines(whole.value), whole.diagnostics]).toEqual([expected, []]);
    const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const reader = createAuditLogReader();
      const edges = [0, 1, ...cuts, bytes.length].sort((a, b) => a - b);
      const batches = [
        ...edges.slice(1).map((end, at) => reader.read(bytes.subarray(edges[at], end))),
        reader.end(),
      ];
      expect(batches.flatMap(({ records }) => records)).toEqual(whole.value);
    });
    fc.assert(property, { numRuns: 10 });
  });

  it('find in an indented list whatever JSON.parse finds', () => {
    const awkward = fc.oneof(fc.jsonValue(), fc.constantFrom({ items: [{}] }, '"items": [', '\\"}'));
    fc.assert(
      fc.property(fc.array(awkward), (bodies) => {
        const items = bodies.map((requestObject, at) => ({ auditID: `${at}`, requestObject }));
        const ids = unwrap(parseAuditLog(JSON.stringify({ kind: 'EventList', items }, null, 2))).map(
          ({ auditID }) => auditID,
        );
        expect(ids).toEqual(items.map(({ auditID }) => auditID));
      }),
    );
  });
});

describe('a damaged log', () => {
  const read = (input, limits) => {
    const { value, diagnostics } = parseAuditLog(input, { limits });
    return [
      value?.map(({ line }) => line),
      diagnostics.map(({ code, position }) => `${code} ${position.line}`),
    ];
  };
  const [started, done] = lines;

  it('has each bad line reported, unquoted, and skipped', () => {
    const text = [
      '{"token":"hunter2',
      done,
      '{',
      '  "kind":',
      done,
      '{"kind":"Pod"}',
      '{"auditID":"a","user":[]}',
      '{',
    ].join('\r\n');
    expect(read(text)).toEqual([
      [2, 5],
      ['line-invalid 1', 'line-invalid 3', 'event-invalid 6', 'event-invalid 7', 'line-invalid 8'],
    ]);
    expect(JSON.stringify(parseAuditLog(text).diagnostics)).not.toContain('hunter2');
  });

  it('fails only if nothing in it is an event', () => {
    expect(read('apiVersion: v1')).toEqual([undefined, ['line-invalid 1']]);
    expect(read('')).toEqual([[], []]);
  });

  it('keeps an event with bytes that are not UTF-8, and warns', () => {
    expect(read(Buffer.from(done.replace('audit-demo', 'josé'), 'latin1'))).toEqual([
      [1],
      ['encoding-invalid 1'],
    ]);
  });

  it('keeps a request that never ended, or that shares its ID with another', () => {
    expect(read(`${started}\n${done.replace('2026-', '2027-')}`)).toEqual([[2, 1], []]);
  });

  it('is held to the limits', () => {
    const small = '{"auditID":"a"}';
    expect(read(`${done}\n${small}`, { maxInputBytes: 99 })).toEqual([[2], ['limit-exceeded 1']]);
    expect(read(`${small}\n${JSON.stringify(events[1], null, 1)}`, { maxInputBytes: 200 })).toEqual([
      [1],
      ['limit-exceeded 2'],
    ]);
    expect(read(`${started}\n${lines[2]}`, { maxOpenRequests: 1 })).toEqual([[1, 2], ['limit-exceeded 2']]);
    expect(
      parseAuditEvent({ annotations: chainVectors[0].expected.annotations }, { limits: { maxSteps: 5 } }).ok,
    ).toBe(false);
  });
});

describe("kcp's annotations", () => {
  const audited = (steps) =>
    steps
      .filter((step) => step.audited)
      .map(({ detail: _detail, ...step }) => ({ ...step, steps: audited(step.steps) }));

  it.each(chainVectors)('give back the trace that wrote them: $profile $name', (vector) => {
    const { kcp, request } = setUp(vector);
    const { trace, annotations } = authorizeRequest(kcp, request);
    const essence = (evaluations) =>
      evaluations
        .filter(({ steps }) => audited(steps).length > 0)
        .filter(({ domain }) => domain)
        .map(({ about, cluster, decision, error, decidedBy, steps }) => ({
          about,
          cluster,
          decision,
          error,
          decidedBy,
          steps: audited(steps),
        }));
    const record = unwrap(parseAuditEvent({ annotations }));
    expect(essence(record.trace)).toEqual(essence(trace));
    expect(record.trace[0].decision).toBe(vector.expected.decision);
  });

  it('are drawn as a tree', () => {
    const { annotations } = chainVectors.find(({ name }) =>
      name.startsWith('review is refused at the content gate'),
    ).expected;
    const event = {
      verb: 'create',
      requestURI: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
      user: { username: 'ada' },
      annotations,
    };
    expect(`\n${formatTrace(unwrap(parseAuditEvent(event)).trace)}\n`).toMatchInlineSnapshot(`
      "
      request: may "ada" create subjectaccessreviews (authorization.k8s.io) on cluster "ws1"? allowed
      └─ 01-requiredgroups passed: logical cluster does not require groups
         └─ 02-content passed: user logical cluster access
            └─ 03-systemcrd passed: no system CRD violation
               └─ 04-maxpermissionpolicy passed
                  ├─ 05-bootstrap no opinion: bootstrap policy: no rule allows it
                  └─ 05-local allowed: local cluster "ws1" policy: RBAC: allowed by ClusterRoleBinding "workspace-admin" of ClusterRole "cluster-admin" to User "alice"  ◀
      review: (question not recorded) on cluster "ws1": refused
      └─ 01-requiredgroups passed: logical cluster does not require groups
         └─ 02-content no opinion: no verb=access permission on /  ◀
      "
    `);
  });

  it('keep unknown steps, and show the steps that leave none', () => {
    const decidedBy = (reason, steps) => {
      const own = Object.entries(steps).map(([key, value]) => [`request.auth.kcp.io/${key}`, value]);
      const annotations = {
        'authorization.k8s.io/decision': 'allow',
        'authorization.k8s.io/reason': reason,
        ...Object.fromEntries(own),
      };
      return unwrap(parseAuditEvent({ annotations })).trace[0].decidedBy;
    };
    expect(decidedBy('', { other: 'x' })).toEqual(['authorizer']);
    expect(decidedBy('remote', { '01-a-decision': 'NoOpinion' })).toEqual(['webhook']);
    expect(decidedBy('ok', { '9-a-decision': 'Allowed', '10-my-step-decision': 'Allowed' })).toEqual([
      '10-my-step',
    ]);
  });
});

it('takes the name of a create from its URL, not from its body', () => {
  const create = (requestURI, objectRef) =>
    unwrap(parseAuditEvent({ verb: 'create', requestURI, objectRef })).attributes;
  expect(create('/api/v1/namespaces', { resource: 'namespaces', name: 'a', namespace: 'a' })).toMatchObject({
    name: '',
    namespace: '',
  });
  expect(create('/api/v1/namespaces/x/pods/a/exec', { resource: 'pods', subresource: 'exec' })).toMatchObject(
    { name: 'a', namespace: 'x' },
  );
  expect(create('/services/vw/api/v1/pods', { resource: 'pods', name: 'a' }).name).toBe('');
});

it('reads a response code that a log pipeline turned into text', () => {
  const codeOf = (code) =>
    unwrap(parseAuditLog(JSON.stringify({ verb: 'get', responseStatus: { code } })))[0].responseCode;
  expect([403, '403', 'n/a'].map(codeOf)).toEqual([403, 403, undefined]);
});
