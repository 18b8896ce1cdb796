import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { ORIGIN, SAVED_FIELDS, SAVED_SPEC } from '../../test/helpers.js';
import recordings from '../../test/vectors/recorded-conversions.json' with { type: 'json' };
import { convertApiRule } from './convert.js';

// What upstream's own conversion gave. The others are where we differ on purpose.
const agreed = recordings.filter(({ defects = [], cause }) => defects.length === 0 && !cause);

/** Without what we save so that nothing is lost, where upstream saves nothing. */
function likeUpstream({ metadata, ...rest }, expected) {
  const saved = metadata.annotations?.[SAVED_SPEC] ? [SAVED_FIELDS, SAVED_SPEC, ORIGIN] : [SAVED_FIELDS];
  const isOurs = (key) => saved.includes(key) && !expected.metadata.annotations?.[key];
  const kept = Object.entries(metadata.annotations ?? {}).filter(([key]) => !isOurs(key));
  return {
    ...rest,
    metadata: { ...metadata, annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined },
  };
}

it.each(agreed.filter(({ expected }) => expected))(
  'converts as upstream does: $name',
  ({ input, to, expected }) => {
    expect(likeUpstream(unwrap(convertApiRule(input, to)), expected)).toEqual(expected);
  },
);

it.each(agreed.filter(({ expected }) => !expected))(
  'fails as upstream does: $name',
  ({ input, to, failure }) => {
    const { ok, diagnostics } = convertApiRule(input, to);
    expect(ok).toBe(false);
    // A message of Go's own is not recorded.
    if (failure.message !== null)
      expect(diagnostics.map(({ message }) => message)).toContain(failure.message);
  },
);
