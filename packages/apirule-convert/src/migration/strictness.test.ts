import { expect, it } from 'vitest';
import { isAtLeastAsStrict } from './access.js';

const authentications = [{ issuer: 'https://id.example.com', jwksUri: 'https://id.example.com/keys' }];
const needing = (...authorizations) => ({ jwt: { authentications, authorizations } });

it('takes an empty list of authorizations to admit every token', () => {
  const scoped = needing({ requiredScopes: ['admin'] });
  expect(isAtLeastAsStrict(needing(), scoped)).toBe(false);
  expect(isAtLeastAsStrict(scoped, needing())).toBe(true);
});
