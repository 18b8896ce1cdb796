import { expect, it } from 'vitest';
import { findUriFault } from './request-uri.js';

it.each([
  ...['http:', 'urn:x', '/a', 'https://u:p@[::1]:443/a?%zz'].map((text) => [text, true]),
  ...['', 'abc', ':a', 'http://a b', 'http://a:x', 'http://a/%zz', 'http://a\n', 'http://[::1'].map(
    (text) => [text, false],
  ),
])('%j is a URI to Go: %s', (text, isUri) => {
  expect(findUriFault(text) === undefined).toBe(isUri);
});
