import { expect, it } from 'vitest';
import { formatDiagnostic, unwrap } from './format.js';

const diagnostic = { code: 'key-invalid', severity: 'error', message: 'Not valid.', path: [] };

it('names the object, the field and the remedy', () => {
  const object = { apiVersion: 'v1', kind: 'Secret', namespace: 'shop', name: 'db' };
  expect(
    formatDiagnostic({ ...diagnostic, object, path: ['data', 'tls.crt', 0, 'a'], hint: 'Rename it.' }),
  ).toBe('error[key-invalid] Secret shop/db data["tls.crt"][0].a: Not valid.\n  hint: Rename it.');
});

it("keeps a user's text from steering the terminal", () => {
  const object = { apiVersion: 'v1', kind: 'Pod', name: 'a\u001b[2J' };
  expect(formatDiagnostic({ ...diagnostic, object, message: 'x\ny\u202e', path: ['\u009b'] })).toBe(
    'error[key-invalid] Pod a\\u001b[2J ["\\u009b"]: x\\u000ay\\u202e',
  );
});

it('unwraps a value, or throws the diagnostics', () => {
  expect(unwrap({ ok: true, value: 1, diagnostics: [] })).toBe(1);
  expect(() => unwrap({ ok: false, diagnostics: [diagnostic] })).toThrow('error[key-invalid]: Not valid.');
});
