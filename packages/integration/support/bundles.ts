import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { CHECKOUT } from './workspace.js';

/** Each package's main functions, and the most that a browser bundle of them may weigh in gzipped kB. */
export const BUNDLES: readonly [entry: string, names: string, limit: number][] = [
  ['core/manifests', 'parseManifests', 60],
  ['apirule-convert', 'convertApiRule', 50],
  ['apirule-convert', 'migrateApiRule', 80],
  ['apirule-convert/certificate', 'planWebhookCertificate', 50],
  ['jwt-istio-translate', 'translateApiRule', 90],
  ['jwt-istio-translate/simulate', 'createMesh, compareAccess', 220],
  ['vcap-services-builder', 'buildVcapServices', 50],
  ['credentials-migrate', 'planCredentialsMigration', 50],
  ['authz-audit-chain', 'createKcpAuthorizer, authorizeRequest', 50],
];

/** The gzipped kB of a minified browser bundle of some exports of a built package. */
export async function weighBundle(entry: string, names: string): Promise<number> {
  const { outputFiles } = await build({
    stdin: {
      contents: `export { ${names} } from '@pureplane/${entry}';`,
      resolveDir: join(CHECKOUT, 'packages/integration'),
    },
    // Without this, the repository's paths would lead to the sources.
    tsconfigRaw: '{}',
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'browser',
    write: false,
    logLevel: 'error',
  });
  return outputFiles.reduce((bytes, { contents }) => bytes + gzipSync(contents).length, 0) / 1000;
}
