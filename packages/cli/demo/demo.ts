import type { Host } from '../src/io/host.js';
import { Terminal } from '../src/io/terminal.js';
import { WIDTH } from '../src/layout.js';
import { showApiRules } from './apirule.js';
import { showAuthorization } from './authz.js';
import { showCredentials } from './credentials.js';
import type { Step } from './step.js';

/** Runs the three flows on the bundled samples. */
export async function runDemo(host: Host): Promise<void> {
  const [terminal, now] = [new Terminal(host), host.now()];
  const flows: [title: string, steps: Step[]][] = [
    ['1. Kyma: APIRules', await showApiRules(now)],
    ['2. Korifi: service credentials', showCredentials(now)],
    ['3. kcp: why a request was allowed or refused', showAuthorization()],
  ];
  terminal.print(
    'Pureplane: what three control planes decide, computed from files, with no cluster.',
    'bold',
  );
  for (const [title, steps] of flows) {
    terminal.print(`\n${`━━ ${title} `.padEnd(WIDTH, '━')}`, 'bold');
    for (const [caption, lines] of steps) {
      terminal.print(`\n${caption}`, 'bold');
      for (const line of lines) {
        const [text, style] = typeof line === 'string' ? [line] : line;
        terminal.print(`  ${text}`.trimEnd(), style);
      }
    }
  }
  terminal.print('\nThe inputs are in packages/examples/samples. For your own files: pnpm cli --help');
}
