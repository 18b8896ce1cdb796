import { once } from 'node:events';
import { connect, createServer } from 'node:tls';

export const NAME = 'api-gateway-webhook-service.kyma-system.svc';

/** Rejects unless a client that trusts only `ca` accepts a server that presents `pair`. */
export async function handshake(pair, ca, servername = NAME) {
  const server = createServer(pair, (socket) => socket.end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect({ host: '127.0.0.1', port: server.address().port, ca, servername });
  try {
    await once(client, 'secureConnect');
  } finally {
    client.destroy();
    server.close();
  }
}
