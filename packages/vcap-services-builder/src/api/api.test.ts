import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { findings } from '../../test/helpers.js';
import {
  applyBindingUpdate,
  applyInstanceUpdate,
  buildBindingResponse,
  buildErrorResponse,
  buildInstanceResponse,
  parseBindingCreate,
  parseBindingUpdate,
  parseInstanceCreate,
  parseInstanceUpdate,
  validateBindingCreate,
} from '../index.js';

const to = (guid) => ({ data: { guid } });
const INSTANCE = { type: 'user-provided', name: 's2', relationships: { space: to('space-1') } };
const BINDING = { type: 'app', relationships: { app: to('app-1'), service_instance: to('si-1') } };
const detailOf = (result, platform) =>
  result.ok ? 'accepted' : buildErrorResponse(result.diagnostics, { platform }).body.errors[0].detail;
const verdicts = (parse, body) =>
  ['korifi', 'cf'].map((platform) => detailOf(parse(body, { platform }), platform));

describe('instances', () => {
  it.each([
    [{ name: 1 }, 'Name must be a string', 'Name must be a string'],
    [{ name: ' ' }, 'accepted', "Name can't be blank"],
    [{ name: 'x'.repeat(256) }, 'accepted', 'Name is too long (maximum is 255 characters)'],
    [{ tags: 'a' }, 'Tags must be a []string', 'Tags must be an array'],
    [{ tags: [null] }, 'accepted', 'Tags must be a list of strings'],
    [{ tags: ['é'.repeat(1024)] }, 'tags combined length of tags cannot exceed 2048', 'accepted'],
    [{ tags: ['x'.repeat(2049)] }, 'tags combined length of tags cannot exceed 2048', 'tags too_long'],
    [
      { relationships: { space: {} } },
      'relationships.space.data is required',
      expect.stringContaining('must be structured like this'),
    ],
    [
      { syslog_drain_url: 'a b' },
      expect.stringContaining('unknown field'),
      'Syslog drain url must be a valid URI',
    ],
    [{ x: 1, y: 2 }, 'invalid request body: json: unknown field "x"', "Unknown field(s): 'x', 'y'"],
    [
      { metadata: { labels: { 'a.cloudfoundry.org/b': 'c' } } },
      expect.stringContaining('cloudfoundry.org domain'),
      'accepted',
    ],
    [
      { metadata: { labels: { a: 'b c' } } },
      'accepted',
      expect.stringContaining('Metadata label value error'),
    ],
    [{ credentials: false }, 'Credentials must be a map[string]interface {}', 'accepted'],
  ])('case %#', (change, korifi, cf) => {
    expect(verdicts(parseInstanceCreate, { ...INSTANCE, ...change })).toEqual([korifi, cf]);
  });

  it("follows Go's decoder on Korifi", () => {
    const body = `${JSON.stringify(INSTANCE).slice(0, -1)},"Credentials":{"a":1,"b":1},"CREDENTIALS":{"b":2.0}} trailing`;
    expect(unwrap(parseInstanceCreate(Buffer.from(body), { platform: 'korifi' })).credentialsJson).toBe(
      '{"a":1,"b":2.0}',
    );
    expect(findings(parseInstanceCreate(body))).toEqual(['error payload-malformed']);
  });

  it('warns of what Korifi accepts and cannot use', () => {
    const result = parseInstanceUpdate(
      { credential: {}, credentials: { 'api key': 1 } },
      { platform: 'korifi' },
    );
    expect(findings(result)).toEqual([
      'warning field-ignored credential',
      'warning key-invalid credentials api key',
    ]);
  });

  it('applies an update and answers it, without the credentials', () => {
    const created = unwrap(
      parseInstanceCreate({
        ...INSTANCE,
        tags: ['a'],
        credentials: { p: 1 },
        metadata: { labels: { a: '1', b: '2' } },
      }),
    );
    const updated = applyInstanceUpdate(
      created,
      unwrap(parseInstanceUpdate({ tags: null, metadata: { labels: { a: null, c: '3' } } })),
    );
    const times = { created_at: '1970-01-01T00:00:00Z', updated_at: '1970-01-01T00:00:01Z' };
    const href = (path) => ({ href: `https://api.example.com/v3/${path}` });
    expect(updated.credentialsJson).toBe('{"p":1}');
    expect(
      buildInstanceResponse(updated, {
        guid: 'g',
        baseUrl: 'https://api.example.com/',
        createdAt: new Date(0),
        updatedAt: new Date(1000),
      }),
    ).toEqual({
      ...INSTANCE,
      ...times,
      guid: 'g',
      tags: [],
      last_operation: { type: 'update', state: 'succeeded', description: 'Operation succeeded', ...times },
      syslog_drain_url: null,
      route_service_url: null,
      metadata: { labels: { b: '2', c: '3' }, annotations: {} },
      links: {
        self: href('service_instances/g'),
        space: href('spaces/space-1'),
        credentials: href('service_instances/g/credentials'),
        service_credential_bindings: href('service_credential_bindings?service_instance_guids=g'),
        service_route_bindings: href('service_route_bindings?service_instance_guids=g'),
      },
    });
  });
});

describe('bindings', () => {
  const request = unwrap(parseBindingCreate({ ...BINDING, name: 'db' }));
  const found = { instance: { type: 'user-provided', spaceGuid: 's' }, app: { spaceGuid: 's' } };

  it.each([
    [{ type: 'route' }, 'type value must be one of: app, key', "Type must be 'app' or 'key'"],
    [{ name: 'my db' }, 'accepted', expect.stringContaining('The binding name is invalid')],
    [
      { name: '../x' },
      expect.stringContaining('lead out'),
      expect.stringContaining('The binding name is invalid'),
    ],
    [{ metadata: {} }, expect.stringContaining('unknown field'), 'accepted'],
  ])('parses %j', (change, korifi, cf) => {
    expect(verdicts(parseBindingCreate, { ...BINDING, ...change })).toEqual([korifi, cf]);
  });

  it.each([
    [{ app: undefined }, expect.stringMatching(/^App not found/), "The app could not be found: 'app-1'"],
    [
      { instance: { type: 'managed', spaceGuid: 't', sharedSpaceGuids: ['s'] } },
      expect.stringContaining('different spaces'),
      'accepted',
    ],
    [
      { existingBindings: [{ instanceGuid: 'si-1', name: 'other' }] },
      'accepted',
      'The app is already bound to the service instance',
    ],
    [
      { existingBindings: [{ instanceGuid: 'si-2', name: 'db' }] },
      'accepted',
      expect.stringContaining('must be unique'),
    ],
    [
      { existingBindings: [request] },
      'Service binding already exists: App: app-1 Service Instance: si-1 Service Binding: db',
      expect.stringContaining('already bound'),
    ],
  ])('validates case %#', (change, korifi, cf) => {
    expect(
      verdicts((body, options) => validateBindingCreate(body, { ...found, ...change, ...options }), request),
    ).toEqual([korifi, cf]);
  });

  it('answers a missing instance with 404 on Korifi and 422 on CF', () => {
    const statusOn = (platform) =>
      buildErrorResponse(validateBindingCreate(request, { platform, instance: undefined }).diagnostics, {
        platform,
      }).status;
    expect([statusOn('korifi'), statusOn('cf')]).toEqual([404, 422]);
  });

  it('updates metadata only, and keeps a guid one step of its link', () => {
    expect(parseBindingUpdate({ name: 'x' }).ok).toBe(false);
    const updated = applyBindingUpdate(
      request,
      unwrap(parseBindingUpdate({ metadata: { annotations: { a: 'b' } } })),
    );
    expect(buildBindingResponse(updated, { guid: 'a/b', baseUrl: '', createdAt: new Date(0) })).toMatchObject(
      {
        ...BINDING,
        metadata: { annotations: { a: 'b' } },
        links: { details: { href: '/v3/service_credential_bindings/a%2Fb/details' } },
      },
    );
  });
});
