import { readFileSync } from 'node:fs';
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
  expect(requests.sort()).toEqual(['/', '/main.js', '/style.css']);
});

const until = (read) => expect.poll(read, { timeout: 20_000 });
const status = () => until(() => page.getByRole('status').innerText());
const textOf = (selector) => page.locator(selector).innerText();
const pasteApiRule = (text) => page.getByLabel('Your v1beta1 APIRule').fill(text);
const pasteEvent = (text) => page.getByLabel('Your audit event').fill(text);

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

describe('migrating an APIRule', () => {
  it('starts with the sample’s v2 form, changes and Istio objects', async () => {
    await status().toMatch(/^Migrated. Access changes: [1-9]\d* wider/);
    expect(await page.getByRole('region', { name: 'The v2 APIRule' }).innerText()).toContain(
      'path: /catalog/{**}',
    );
    const row = page.getByRole('row', { name: 'expired less than a minute ago' });
    expect(await row.innerText()).toMatch(/wider.*GET \/orders.*401.*200/s);
    await page.getByText('RequestAuthentication https://id.example').click();
    expect(await page.getByRole('region', { name: 'RequestAuthentication' }).innerText()).toContain(
      'app: shop',
    );
    await page.getByRole('button', { name: 'Copy the v2 APIRule' }).click();
    await until(() => page.evaluate(() => navigator.clipboard.readText())).toBe(
      await textOf('#migrated pre'),
    );
  });

  it('leads from a failure to its line and to the option that settles it', async () => {
    await pasteApiRule(shop.replace(/.*trusted_issuers.*\n/, ''));
    await status().toBe('Not migrated: 1 error.');
    expect(await page.getByRole('table').count()).toBe(0);
    await page.getByRole('button', { name: 'Line 19' }).click();
    const selected = await page.evaluate(() => {
      const { value, selectionStart, selectionEnd } = document.activeElement;
      return value.slice(selectionStart, selectionEnd).trim();
    });
    expect(selected).toBe('config:');
    await page.getByLabel('issuer for an Ory config').fill('https://other.example');
    await until(() => textOf('#migrated')).toContain('issuer: https://other.example');
  });

  it.each([
    ['', 'Paste an APIRule, or restore the sample.'],
    ['apiVersion: v1\nkind: Pod', 'The text has no APIRule.'],
    ['kind: [APIRule', 'Not migrated: 1 error.'],
    [`${shop}---\nkind: [`, 'Migrated, but some of the text is unreadable.'],
  ])('answers unusable text number %#, and recovers', async (text, answer) => {
    await pasteApiRule(text);
    await status().toContain(answer);
    await page.getByRole('button', { name: 'Restore the sample' }).click();
    await status().toMatch(/^Migrated\. /);
  });

  it('offers each of several APIRules, and uses the pasted Services', async () => {
    const cluster = sample('apirule/cluster.yaml').replaceAll('app: billing', 'app: ledger');
    await pasteApiRule([shop, sample('apirule/billing-v1beta2.yaml'), cluster].join('---\n'));
    await page.getByLabel('Show the APIRule').selectOption('APIRule demo/billing');
    await until(() => textOf('#migrated')).toContain('name: billing');
    const below = await page.locator('#consequences').textContent();
    expect([below.includes('app: ledger'), below.includes('These assume')]).toEqual([true, false]);
  });

  it('shows markup as text, in a result and in an error', async () => {
    await pasteApiRule(shop.replace('[orders]', `["${MARKUP}"]`));
    await until(() => textOf('#migrated pre')).toContain(MARKUP);
    expect(await page.locator('main img, main script').count()).toBe(0);
    await pasteApiRule(shop.replace('no_auth', `"${MARKUP}"`));
    await until(() => textOf('#migrated')).toMatch(/stands in the way.*<img src=x/s);
    expect(await page.locator('main img, main script').count()).toBe(0);
  });
});

describe('explaining an audit event', () => {
  beforeEach(async () => {
    await page.getByRole('link', { name: 'Explain an audit event' }).press('Enter');
    await status().toBe('1 request, 1 with a refusal.');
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
    await status().toBe('52 requests, 20 with a refusal. 50 are shown, refusals first.');
    await pasteEvent(sample('kcp/audit-event.json').split('\n').slice(0, 6).join('\n'));
    await status().toBe('No audit event could be read.');
    expect(await textOf('#chains')).toContain('cut off');
  });

  it('shows markup as text, and escapes what would reorder it', async () => {
    await pasteEvent(sample('kcp/audit-event.json').replaceAll('user-1', `${MARKUP}\u202e`));
    await until(() => textOf('.decides.allowed')).toContain(`${MARKUP}\\u202e`);
    expect(await page.locator('main img, main script').count()).toBe(0);
  });
});

it.each(['#migrate', '#audit'])('needs no sideways scrolling at %s on a narrow screen', async (tool) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await page.locator(`a[href="${tool}"]`).click();
  await page.locator(`${tool}-tool`).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
