import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { parseArgs } from 'node:util';
import { unwrap } from '@pureplane/core';
import { stringifyManifests } from '@pureplane/core/manifests';
import { Client } from '../kubernetes/client.js';
import { required, runProgram, wholeNumber } from '../kubernetes/program.js';
import { initCertificate } from './certificate.js';
import { buildRegistration } from './registration.js';
import { startWebhook } from './webhook.js';

const USAGE = `Usage: pnpm webhook --kubeconfig FILE [options]
       pnpm webhook --manifests URL

  --kubeconfig FILE   The cluster that keeps the certificate. There is no default.
  --host ADDRESS      Where to listen. By default 127.0.0.1.
  --port NUMBER       By default 9443.
  --name NAME         A DNS name or IP address to certify. Repeat it for more. By default 127.0.0.1.
  --max-body-bytes N  The largest review. By default 32 MiB.
  --client-ca FILE    Accept only callers with a certificate from this CA.
  --authorize         Also answer access reviews, at /authorize.
  --init-only         Put the certificate in place and exit, as an init container does.
  --manifests URL     Print the CRD and the admission configurations for a server at URL, and exit.`;

await runProgram(USAGE, async (signal) => {
  const { values } = parseArgs({
    options: {
      kubeconfig: { type: 'string' },
      host: { type: 'string' },
      port: { type: 'string' },
      name: { type: 'string', multiple: true, default: ['127.0.0.1'] },
      'max-body-bytes': { type: 'string' },
      'client-ca': { type: 'string' },
      authorize: { type: 'boolean' },
      'init-only': { type: 'boolean' },
      manifests: { type: 'string' },
    },
  });
  if (values.manifests !== undefined) {
    process.stdout.write(unwrap(stringifyManifests(buildRegistration(values.manifests.replace(/\/$/, '')))));
    return;
  }
  const options = {
    // An empty host would mean every interface.
    host: values.host || undefined,
    port: wholeNumber('port', values.port),
    maxBodyBytes: wholeNumber('max-body-bytes', values['max-body-bytes']),
    clientCa: values['client-ca'] === undefined ? undefined : readFileSync(values['client-ca'], 'utf8'),
    authorize: values.authorize,
    certificate: {
      dnsNames: values.name.filter((name) => !isIP(name)),
      ipAddresses: values.name.filter(isIP),
    },
  };
  const context = {
    client: new Client(required('kubeconfig', values.kubeconfig)),
    log: console.error,
    signal,
  };
  if (values['init-only']) await initCertificate(context, options.certificate);
  else await (await startWebhook(context, options)).done;
});
