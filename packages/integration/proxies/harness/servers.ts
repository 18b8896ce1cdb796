import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { Address } from './static-config.js';
import { type Message, readMessages } from './wire.js';

/** The response header in which a workload tells what it received. */
export const RECEIVED = 'x-received';

/** A request as a workload received it. */
export interface Received {
  /** `namespace/name` of each Service that leads to this port of the Pod. */
  services: string[];
  pod: string;
  port: number;
  method: string;
  path: string;
  headers: Record<string, string>;
}

/** A server on loopback. */
export interface Server extends Address {
  close(): void;
}

const TLS_HANDSHAKE = 0x16;

async function serve({ host, port }: Address, answer: (request: Message) => string): Promise<Server> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy());
    socket.once('data', (bytes) => bytes[0] === TLS_HANDSHAKE && socket.destroy());
    readMessages(socket, (request) =>
      socket.write(`HTTP/1.1 ${answer(request)}\r\ncontent-length: 0\r\n\r\n`),
    );
  }).listen(port, host);
  await once(server, 'listening');
  const address = server.address();
  return {
    host,
    port: typeof address === 'object' && address ? address.port : port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A workload that answers 200 to everything. */
export function startWorkload(
  at: Address,
  self: Pick<Received, 'services' | 'pod' | 'port'>,
): Promise<Server> {
  return serve(at, ({ line, headers }) => {
    const [method = '', path = ''] = line.split(' ');
    const received: Received = { ...self, method, path, headers };
    return `200 OK\r\n${RECEIVED}: ${btoa(JSON.stringify(received))}`;
  });
}

/** An external authorizer that approves of the header `x-ext-authz: allow`. */
export function startAuthorizer(host: string): Promise<Server> {
  return serve({ host, port: 0 }, ({ headers }) =>
    headers['x-ext-authz'] === 'allow' ? '200 OK' : '403 Forbidden',
  );
}
