import { expect, it } from 'vitest';
import { loadCommands } from '../src/commands/index.js';
import { GLOBAL_FLAGS } from '../src/global-flags.js';

const escaped = (text) => text.replace(/[*<|]/g, '\\$&');

function tableOf(flags) {
  const rows = Object.values(flags).map(({ name, short, placeholder, help }) => {
    const label = `${short ? `-${short}, ` : ''}--${name} ${placeholder ?? ''}`.trimEnd();
    return `| \`${label.replaceAll('|', '\\|')}\` | ${escaped(help)} |`;
  });
  return rows.length > 0 ? [['| Flag | Meaning |', '|---|---|', ...rows].join('\n')] : [];
}

it('the page of commands says what their definitions do', async () => {
  const parts = (await loadCommands()).flatMap(({ name, usage, description, example, flags }) => [
    `## ${name}`,
    `\`pureplane ${name} ${usage}\``,
    escaped(description),
    `\`\`\`sh\npureplane ${name} ${example}\n\`\`\``,
    ...tableOf(flags),
  ]);
  const page = [
    '# Commands',
    'This page is generated from the definitions behind `--help`. To write it again, run `pnpm test commands-page -u`. [The command](cli.md) describes input, output and exit codes. Every command takes these flags:',
    ...tableOf(GLOBAL_FLAGS),
    ...parts,
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../../docs/commands.md');
});
