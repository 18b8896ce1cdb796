import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import type { Row, Suite } from './measure.js';

function formatRow({ work, unit, figure, target, detail }: Row): string {
  const cells = [work, `${Number(figure.toPrecision(3))} ${unit}`, formatTarget(figure, target), detail];
  return `| ${cells.join(' | ')} |`;
}

function formatTarget(figure: number, target: Row['target']): string {
  if (target === undefined) return '';
  const met = 'atMost' in target ? figure <= target.atMost : figure >= target.atLeast;
  return `${'atMost' in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`}${met ? '' : ', **missed**'}`;
}

const suites = new URL('suites/', import.meta.url);
const wanted = process.argv.slice(2);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log('| Work | Result | Target | Measured |\n|---|---|---|---|');
for (const file of readdirSync(suites).sort()) {
  if (wanted.length > 0 && !wanted.some((name) => file.includes(name))) continue;
  const { suite }: { suite: Suite } = await import(new URL(file, suites).href);
  for (const row of await suite()) console.log(formatRow(row));
}
