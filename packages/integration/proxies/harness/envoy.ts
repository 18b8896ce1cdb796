import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type Process, startProcess } from '../../support/process.js';
import { requireProgram } from '../../support/programs.js';
import { findAll } from './json.js';
import type { Resources } from './static-config.js';

// As Istio's bootstrap sets them.
const RUNTIME = {
  're2.max_program_size.error_level': 32768,
  'envoy.reloadable_features.http_reject_path_with_fragment': false,
};

/** Envoy did not start with a configuration. */
export class EnvoyRefusal extends Error {}

/**
 * Starts one Envoy that holds all the resources. It throws if any would listen or connect outside loopback.
 * A listener that Envoy refuses is left out, as it is when pilot streams it.
 */
export async function startEnvoy(parts: Resources[], refused: string[] = []): Promise<Process> {
  const staticResources = {
    listeners: parts.flatMap(({ listeners }) => listeners).filter(({ name }) => !refused.includes(`${name}`)),
    clusters: parts.flatMap(({ clusters }) => clusters),
    secrets: parts.flatMap(({ secrets }) => secrets),
  };
  const outside = findAll(findAll(staticResources, 'socketAddress'), 'address').filter(
    (address) => !/^127(\.\d+){3}$/.test(`${address}`),
  );
  if (outside.length > 0) throw new Error(`These addresses are not on loopback: ${outside.join(', ')}.`);

  const folder = mkdtempSync(join(tmpdir(), 'pureplane-envoy-'));
  const file = join(folder, 'bootstrap.json');
  const bootstrap = {
    staticResources,
    layeredRuntime: { layers: [{ name: 'istio', staticLayer: RUNTIME }] },
    statsConfig: { statsMatcher: { rejectAll: true }, useAllDefaultTags: false },
  };
  writeFileSync(file, JSON.stringify(bootstrap));
  const envoy = startProcess(process.env.ENVOY ?? requireProgram('envoy'), [
    ...['--config-path', file, '--concurrency', '1', '--disable-hot-restart'],
    ...['--log-level', 'error', '--component-log-level', 'main:info'],
  ]);
  while (envoy.isRunning() && !envoy.output().includes('starting main dispatch loop')) await delay(10);
  rmSync(folder, { recursive: true });
  if (envoy.isRunning()) return envoy;
  const [, listener] = /error adding listener '([^']+)': .*matching rules/.exec(envoy.output()) ?? [];
  if (listener) return startEnvoy(parts, [...refused, listener]);
  throw new EnvoyRefusal(envoy.output().slice(-1000));
}
