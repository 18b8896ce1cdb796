import { describe, expect, it } from 'vitest';
import { chainVectors, setUp } from '../../test/vectors.js';
import { authorizeRequest, authorizeRequestAsync } from '../index.js';

describe.each(chainVectors)('$profile: $name', (vector) => {
  it('gives the verdict, the review and every annotation, in the order of a log', () => {
    const { kcp, request } = setUp(vector);
    const { trace, ...result } = authorizeRequest(kcp, request);
    expect(result).toStrictEqual(vector.expected);
    expect(Object.keys(result.annotations)).toEqual(Object.keys(vector.expected.annotations).sort());
    expect(trace[0].attributes).toMatchObject(vector.request.attributes);
  });

  it('decides the same without a trace, and asynchronously', async () => {
    const { kcp, request } = setUp(vector);
    const { review: _review, annotations: _annotations, ...verdict } = vector.expected;
    const attributes = { ...request.attributes, user: request.user };
    expect(kcp.authorize(attributes, { cluster: vector.cluster })).toStrictEqual(verdict);
    expect(await authorizeRequestAsync(kcp, request)).toStrictEqual(authorizeRequest(kcp, request));
  });
});
