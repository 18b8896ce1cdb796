import { fileURLToPath } from 'node:url';
import { EXIT } from '../src/exit-codes.js';
import type { Host } from '../src/io/host.js';
import { Terminal } from '../src/io/terminal.js';
import { run } from '../src/run.js';

const SAMPLES = fileURLToPath(new URL('../../examples/samples', import.meta.url));

const JOBS: readonly [question: string, command: string][] = [
  ['What does this change let in?', 'diff --quiet change/before change/after'],
  ['What is this old Kyma APIRule in v2?', 'migrate --check --quiet apirule/shop-v1beta1.yaml'],
  [
    'Which files does this Cloud Foundry app get on Kubernetes?',
    'services --to tree korifi/default-env.json',
  ],
  ['Why did kcp refuse this request?', 'explain --refused kcp/audit-event.json'],
];

/** Runs the command for each of its main jobs on the bundled samples, and gives the exit code. */
export async function runDemo(host: Host): Promise<number> {
  const terminal = new Terminal(host);
  terminal.print(
    'Pureplane works out from files what three control planes would decide. It needs no cluster.',
  );
  for (const [index, [question, command]] of JOBS.entries()) {
    terminal.print(`\n${index + 1}. ${question}\n$ pureplane ${command}`, 'bold');
    const code = await run(command.split(' '), { ...host, cwd: SAMPLES });
    if (code > EXIT.no) return code;
  }
  terminal.print('\nThe inputs are in packages/examples/samples. For your own files, see: pnpm cli --help');
  return EXIT.ok;
}
