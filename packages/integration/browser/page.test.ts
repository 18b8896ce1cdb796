import { readFileSync } from 'node:fs';
import { unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { sample } from '../../cli/test/cli.js';
import { launchChromium, servePage } from './session.js';

const shop = sample('apirule/shop-v1beta1.yaml');
const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>';

let server: Awaited<ReturnType<typeof servePage>>;
let browser: Browser;
let page: Page;
let incidents: string[];
let requests: string[];

beforeAll(async () => {
  server = await servePage();
  browser = await launchChromium();
});

afterAll(async () => {
  server?.stop();
  await browser?.close();
});

beforeEach(async () => {
  page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
  [incidents, requests] = [[], []];
  page.on('pageerror', (error) => incidents.push(error.message));
  page.on('console', (message) => incidents.push(message.text()));
  page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => requests.push(request.url().replace(server.url, '/')));
  // An `eval` whose failure is caught shows nowhere but in this event.
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', ({ violatedDirective }) =>
      console.log(`violated ${violatedDirective}`),
    ),
  );
  await page.goto(server.url);
});

afterEach(async () => {
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 50)));
  await page.close();
  expect(incidents).toEqual([]);
  expect(requests.filter((url) => !['/', '/main.js', '/style.css', '/worker.js'].includes(url))).toEqual([]);
});

const until = (read) => expect.poll(read, { timeout: 20_000 });
const status = () => until(() => page.getByRole('status').innerText());
const textOf = (selector) => page.locator(selector).innerText();
const pasteApiRule = (text) => page.getByLabel('Your v1beta1 APIRules').fill(text);
const pasteEvent = (text) => page.getByLabel('Your audit log').fill(text);

it('runs under a policy that forbids eval and markup from text, and a violation would be seen', async () => {
  const policy = await page.locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(policy).not.toContain('unsafe');
  expect(incidents).toEqual([]);
  await expect(page.evaluate(() => Object.assign(document.body, { innerHTML: 'a' }))).rejects.toThrow(
    'TrustedHTML',
  );
  await until(() => incidents).toContain('violated require-trusted-types-for');
  incidents = incidents.filter((incident) => !/trusted/i.test(incident));
});

describe('migrating APIRules', () => {
  const named = (name, text = shop) => text.replaceAll(/(name: |host: )shop/g, `$1${name}`);
  const withoutIssuer = shop.replace(/.*trusted_issuers.*\n/, '');
  const DONE = /^1 of 1 APIRule migrated/;

  it('starts with the sample’s v2 form, changes and Istio objects', async () => {
    await status().toMatch(DONE);
    expect(await textOf('#migrated pre')).toContain('path: /catalog/{**}');
    await page.getByText('from Istio’s own ways').click();
    const row = page.getByRole('row', { name: 'expired less than a minute ago' });
    expect(await row.innerText()).toMatch(/wider.*GET \/orders.*401.*200/s);
    await page.getByText('The Istio objects').click();
    expect(await page.getByRole('region', { name: 'The Istio objects' }).innerText()).toContain('app: shop');
  });

  it('lists each outcome, and gives one copy of the whole file with its comments', async () => {
    const failing = named('b', withoutIssuer);
    await pasteApiRule(
      [`# first\n${named('a')}`, failing, named('c'), named('d', withoutIssuer)].join('---\n'),
    );
    await status().toMatch(/^2 of 4 APIRules migrated/);
    expect(await page.locator('#outcomes h3 .badge').allInnerTexts()).toEqual([
      'migrated',
      'not migrated',
      'migrated',
      'not migrated',
    ]);
    await page.getByRole('button', { name: 'Copy the file' }).click();
    await page.getByRole('button', { name: 'Copied' }).waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect([
      copied.startsWith('# first\n'),
      copied.includes(failing),
      copied.match(/io\/v2/g).length,
    ]).toEqual([true, true, 2]);
  });

  it('leads from a failure to its line and to its field, and asks again about another key set', async () => {
    await pasteApiRule(withoutIssuer);
    await status().toBe('0 of 1 APIRule migrated.');
    await page.getByRole('button', { name: 'Line 19' }).click();
    const selected = await page.evaluate(() => {
      const { value, selectionStart, selectionEnd } = document.activeElement;
      return value.slice(selectionStart, selectionEnd).trim();
    });
    expect(selected).toBe('config:');
    await page.getByLabel('Issuer of https://id.example/jwks').fill('https://other.example');
    await until(() => textOf('#migrated')).toContain('issuer: https://other.example');
    await pasteApiRule(withoutIssuer.replace('id.example', 'second.example'));
    await status().toBe('0 of 1 APIRule migrated.');
    expect(await page.getByLabel('Issuer of https://second.example/jwks').inputValue()).toBe('');
  });

  it('keeps an answer that drops a scope in sight, and takes it for no other rule', async () => {
    const introspecting = shop.replace('handler: jwt', 'handler: oauth2_introspection');
    await pasteApiRule(introspecting);
    await page.getByLabel('External authorizer').fill('proxy');
    await page.getByLabel('The authorizer checks scopes').check();
    await status().toMatch(DONE);
    expect(await page.getByLabel('The authorizer checks scopes').isChecked()).toBe(true);
    await pasteApiRule(introspecting.replace('[orders]', '[admin]'));
    await status().toBe('0 of 1 APIRule migrated.');
  });

  it('has a field for the templates of a path', async () => {
    await pasteApiRule(shop.replace('path: /orders', 'path: /orders/[0-9]+'));
    await until(() => textOf('#outcomes')).toContain('with the field “Templates”');
    await page.getByLabel('/orders/[0-9]+').fill('/orders/{*}');
    await until(() => textOf('#migrated')).toContain('path: /orders/{*}');
  });

  it('places an open quote at its line', async () => {
    await pasteApiRule(shop.replace('host: shop', 'host: "shop'));
    await until(() => page.locator('.findings button').allInnerTexts()).toEqual(['Line 8']);
  });

  it('shows what the user’s own rules change first, in a few rows', async () => {
    await pasteApiRule(
      `${shop}    - path: /docs.*\n      methods: [GET]\n      accessStrategies: [{handler: allow}]\n`,
    );
    await until(() => textOf('#migrated')).toContain('/docs/{**}');
    const rows = await page.locator('#outcomes tbody tr:visible').allInnerTexts();
    expect(rows.join()).toContain('/docs');
    expect(rows.length).toBeLessThan(7);
  });

  it('uses a Service that names no namespace, and says so', async () => {
    await pasteApiRule(
      `${shop}---\napiVersion: v1\nkind: Service\nmetadata: {name: shop}\nspec: {selector: {app: store}, ports: [{name: http, port: 8080}]}\n`,
    );
    await until(() => page.locator('#outcomes').textContent()).toMatch(
      /is in the APIRule’s namespace.*app: store/s,
    );
  });

  it.each([
    ['', 'Paste an APIRule, or restore the sample.'],
    ['apiVersion: v1\nkind: Pod', 'The text has no APIRule.'],
    ['kind: [APIRule', 'Some of the text cannot be read.'],
    [`${shop}---\nkind: [`, 'before. Some of the text cannot be read.'],
  ])('answers unusable text number %#, and recovers', async (text, answer) => {
    await pasteApiRule(text);
    await status().toContain(answer);
    await page.getByRole('button', { name: 'Restore the sample' }).click();
    await status().toMatch(/^1 of 1 APIRule migrated.*before.$/);
  });

  it('undoes the restoring of the sample', async () => {
    await pasteApiRule('# mine');
    await page.getByRole('button', { name: 'Restore the sample' }).click();
    await page.getByRole('button', { name: 'Undo' }).click();
    expect(await page.getByLabel('Your v1beta1 APIRules').inputValue()).toBe('# mine');
  });

  it('gives up long work for what is typed next', async () => {
    await status().toMatch(DONE);
    const [first] = page.workers();
    const lines = Array.from({ length: 300 }, (_, index) => unwrap(parseManifests(named(`a${index}`)))[0]);
    await pasteApiRule(lines.map((apiRule) => JSON.stringify(apiRule)).join('\n'));
    await page.waitForTimeout(400);
    await pasteApiRule('');
    await status().toBe('Paste an APIRule, or restore the sample.');
    await until(() => page.workers().includes(first)).toBe(false);
  });

  it('shows markup as text, in a result and in an error', async () => {
    await pasteApiRule(shop.replace('[orders]', `["${MARKUP}"]`));
    await until(() => textOf('#migrated')).toContain(MARKUP);
    expect(await page.locator('main img, main script').count()).toBe(0);
    await pasteApiRule(shop.replace('no_auth', `"${MARKUP}"`));
    await until(() => textOf('#outcomes')).toMatch(/not migrated.*<img src=x/s);
    expect(await page.locator('main img, main script').count()).toBe(0);
  });
});

describe('reviewing a change', () => {
  const pasteAfter = (text) => page.getByLabel('The manifests after').fill(text);
  const before = sample('change/before/orders.yaml');
  beforeEach(() => page.getByRole('link', { name: 'Review a change' }).click());

  it('says what opens, in the mesh and in RBAC', async () => {
    await status().toBe('This change opens access in 1 way.');
    expect(await textOf('#effects')).toMatch(/GET \/orders\/export\/\{\*\*\} .*anyone.*spec.rules\[0\]/s);
    await pasteAfter(`${before}---\n${sample('rbac/policy.yaml')}`);
    await until(() => textOf('#effects')).toContain('User ada gains');
  });

  it('is green only if all was read and judged', async () => {
    await pasteAfter(before);
    await status().toBe('This change opens nothing.');
    await pasteAfter(`${before}---\nkind: [`);
    await status().toMatch(/^Not compared/);
    await pasteAfter(
      `${before}---\napiVersion: extensions.istio.io/v1alpha1\nkind: WasmPlugin\nmetadata: {name: a, namespace: istio-system}\nspec: {url: "oci://a"}`,
    );
    await status().toMatch(/could not be judged/);
  });
});

describe('explaining an audit log', () => {
  const event = (more) =>
    JSON.stringify({
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      stage: 'ResponseComplete',
      verb: 'list',
      requestURI: '/api/v1/pods',
      user: { username: 'ada' },
      ...more,
    });
  const answered = (decision, code, message) => ({
    annotations: { 'authorization.k8s.io/decision': decision },
    responseStatus: { code, message },
  });

  beforeEach(async () => {
    await page.getByRole('link', { name: 'Explain an audit log' }).press('Enter');
    await status().toBe('1 request, 1 with a refusal.');
  });

  it('keeps every refusal within reach, and filters by user', async () => {
    const events = Array.from({ length: 76 }, (_, index) =>
      event({ auditID: `${index}`, user: { username: `user-${index}` }, ...answered('forbid', 403) }),
    );
    await pasteEvent(events.join('\n'));
    await status().toBe('76 requests, 76 with a refusal.');
    await page.getByRole('button', { name: 'Show more (26 left)' }).click();
    expect(await page.locator('#chains article').count()).toBe(76);
    await page.getByLabel('Filter by user').fill('user-75');
    expect(await page.locator('#chains article').count()).toBe(1);
  });

  it.each([
    ['refused by authentication', { user: {}, responseStatus: { code: 401 } }],
    ['refused by admission', answered('allow', 403, 'admission webhook "policy" denied the request')],
    [
      'unknown',
      {
        verb: 'create',
        requestURI: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
        objectRef: { resource: 'subjectaccessreviews', apiGroup: 'authorization.k8s.io' },
        ...answered('allow', 201),
      },
    ],
  ])('shows a request as %s, and never green', async (outcome, more) => {
    await pasteEvent(event(more));
    await until(() => page.locator('#chains .badge').first().innerText()).toBe(outcome);
    expect(await page.getByRole('status').getAttribute('data-tone')).toBe('warning');
  });

  it('shows the results first, and one folded warning about plain text', async () => {
    await pasteEvent(`${'starting up\n'.repeat(60)}${event(answered('forbid', 403))}`);
    await until(() => textOf('#audit-faults')).toBe('60 warnings about parts of the text');
    const [result, warning] = await Promise.all(
      ['#chains article', '#audit-faults'].map((selector) => page.locator(selector).boundingBox()),
    );
    expect(result.y).toBeLessThan(warning.y);
  });

  it('starts with the sample’s two chains, and marks the steps that decided', async () => {
    expect(await page.locator('.chain code').allInnerTexts()).toEqual([
      ...[
        '01-requiredgroups',
        '02-content',
        '03-systemcrd',
        '04-maxpermissionpolicy',
        '05-bootstrap',
        '05-local',
      ],
      ...['01-requiredgroups', '02-content'],
    ]);
    expect(await page.locator('.decides code').allInnerTexts()).toEqual(['05-local', '02-content']);
  });

  it('reads a log that kube-apiserver wrote, and says what it cannot read', async () => {
    const log = new URL('../../authz-audit-chain/test/vectors/audit-sample.jsonl', import.meta.url);
    await pasteEvent(readFileSync(log, 'utf8').repeat(4));
    await status().toMatch(/^52 requests, 20 with a refusal/);
    await pasteEvent(sample('kcp/audit-event.json').split('\n').slice(0, 6).join('\n'));
    await status().toBe('No audit event could be read.');
    expect(await textOf('#audit-faults')).toContain('cut off');
  });

  it('shows markup as text, and escapes what would reorder it', async () => {
    await pasteEvent(sample('kcp/audit-event.json').replaceAll('user-1', `${MARKUP}\u202e`));
    await until(() => textOf('.decides.allowed')).toContain(`${MARKUP}\\u202e`);
    expect(await page.locator('main img, main script').count()).toBe(0);
  });
});

it.each(['#migrate', '#compare', '#audit'])(
  'needs no sideways scrolling at %s on a narrow screen',
  async (tool) => {
    await page.setViewportSize({ width: 320, height: 640 });
    await page.locator(`a[href="${tool}"]`).click();
    await page.locator(`${tool}-tool`).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  },
);
