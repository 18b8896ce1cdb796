import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT, LIBRARIES, listPages, readPage } from '../support/workspace.js';

const anchorsOf = (page) =>
  [...readPage(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it('every link leads to a file and a heading', () => {
  const broken = listPages().flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        const exists = existsSync(join(CHECKOUT, target)) && (!anchor || anchorsOf(target).includes(anchor));
        return exists ? [] : [`${page}: ${link}`];
      },
    ),
  );
  expect(broken).toEqual([]);
});

it.each(LIBRARIES)('every diagnostic code of $name is documented', ({ name, folder }) => {
  const source = readdirSync(join(folder, 'src'), { recursive: true })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map((file) => readPage(`packages/${name}/src/${file}`))
    .join('\n');
  const codes = [...source.matchAll(/type \w*Code =([^;]*);/g)].flatMap(
    ([, union]) => union.match(/(?<=')[a-z-]+(?=')/g) ?? [],
  );
  const documented = listPages()
    .filter((page) => page.startsWith('docs/diagnostics/'))
    .map(readPage)
    .join('\n');
  expect(codes.length).toBeGreaterThan(5);
  expect(codes.filter((code) => !documented.includes(`\`${code}\``))).toEqual([]);
});
