import { expect, it } from 'vitest';
import { groupBy } from '../src/collections.js';
import { listFields } from '../src/simulate/fields/table.js';

const INTRODUCTION = `# What the simulator reads

This page lists the kinds and fields that bear on a request, and how [the simulator](simulation.md) treats each. It is generated from the table that the simulator reads objects by. To write it again, run \`pnpm test fields-page -u\`.

- A **modelled** field takes part in the decision.
- A **harmless** field cannot change who gets in.
- An **unread** field makes every answer that it could change undetermined, and a comparison in which it changes is not exhaustive.

Paths start under \`spec\` and leave out the indexes of lists. A path stands for everything under it, and \`*\` for any key that is not listed. In Istio's networking, security and extensions groups and in Gateway API, a kind or a field that is missing here is unread. Besides \`spec\`, the simulator reads the labels and annotations that select Pods and inject sidecars.
`;

/** The shortest paths under which every field has one verdict. */
function shorten(rows, depth = 0) {
  if (depth > 0 && new Set(rows.map(({ verdict }) => verdict)).size === 1)
    return [{ ...rows[0], path: rows[0].path.slice(0, depth) }];
  return [...groupBy(rows, ({ path }) => path[depth]).values()].flatMap((part) => shorten(part, depth + 1));
}

const code = (texts) => texts.map((text) => `\`${text}\``).join(', ');
const nameOf = (type) =>
  type.replace(/^(.*)\/(.*)$/, (_, group, kind) => (group ? `${kind} (${group})` : kind));
const tableOf = (heading, rows, textOf) =>
  [
    `| Treated as | ${heading} |`,
    '|---|---|',
    ...['modelled', 'harmless', 'unread'].flatMap((verdict) => {
      const texts = rows.filter((row) => row.verdict === verdict).map(textOf);
      return texts.length > 0 ? [`| ${verdict} | ${code(texts)} |`] : [];
    }),
  ].join('\n');

it('the page of fields says what the table does', async () => {
  const rows = listFields();
  const whole = rows.filter(({ path }) => path.length === 0);
  const kinds = groupBy(
    rows.filter(({ path }) => path.length > 0),
    ({ type }) => type,
  );
  const sections = [
    `## Whole kinds\n\n${tableOf('Kinds', whole, ({ type }) => type.replace(/^\//, ''))}\n`,
    ...[...kinds].map(
      ([type, fields]) =>
        `## ${nameOf(type)}\n\n${tableOf('Fields', shorten(fields), ({ path }) => path.join('.'))}\n`,
    ),
  ];
  await expect([INTRODUCTION, ...sections].join('\n')).toMatchFileSnapshot(
    '../../../docs/simulation-fields.md',
  );
});
