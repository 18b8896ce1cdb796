import { connect, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import type { Credential } from './pilot.js';
import type { Address } from './static-config.js';

/** An HTTP/1.1 request or response. Repeated headers are joined. */
export interface Message {
  line: string;
  headers: Record<string, string>;
  body: string;
}

/** How a client connects. */
export interface Dial extends Address {
  localAddress: string;
  tls?: { servername: string; credential?: Credential | undefined } | undefined;
}

/** Calls back with each message. The proxies and servers here always give a body's length. */
export function readMessages(
  socket: Socket,
  receive: (message: Message) => void,
  hasBody = () => true,
): void {
  let text = '';
  socket.on('data', (bytes) => {
    text += bytes.toString('latin1');
    const end = text.indexOf('\r\n\r\n');
    if (end < 0) return;
    const [line = '', ...fields] = text.slice(0, end).split('\r\n');
    const headers: Record<string, string> = {};
    for (const field of fields) {
      const colon = field.indexOf(':');
      const [name, value] = [field.slice(0, colon).toLowerCase(), field.slice(colon + 1).trim()];
      headers[name] = name in headers ? `${headers[name]}${name === 'cookie' ? '; ' : ','}${value}` : value;
    }
    const body = text.slice(end + 4);
    if (hasBody() && body.length < Number(headers['content-length'] ?? 0)) return;
    text = '';
    receive({ line, headers, body });
  });
}

const contexts = new Map<Credential | undefined, SecureContext>();

function open({ tls, ...address }: Dial): Socket {
  const socket = connect({ ...address, noDelay: true });
  if (!tls) return socket;
  const { credential, servername } = tls;
  const secureContext = contexts.get(credential) ?? createSecureContext({ ...credential, ca: [] });
  contexts.set(credential, secureContext);
  // The server's certificate is not what is being tested.
  return connectTls({
    socket,
    secureContext,
    servername,
    ALPNProtocols: ['http/1.1'],
    rejectUnauthorized: false,
  });
}

/** Writes requests as they are given, since HTTP clients normalize paths. One request at a time. */
export interface Client {
  /** The response, or `undefined` if the connection is refused or closed, or its handshake fails. */
  exchange(dial: Dial, request: string): Promise<Message | undefined>;
  close(): void;
}

function ask(socket: Socket, request: string): Promise<Message | undefined> {
  return new Promise((resolve, reject) => {
    socket
      .removeAllListeners('data')
      .on('error', () => resolve(undefined))
      .on('close', () => resolve(undefined));
    socket.setMaxListeners(0).setTimeout(60_000, () => reject(new Error(`No answer to ${request}`)));
    readMessages(socket, resolve, () => !request.startsWith('HEAD '));
    socket.write(request);
  });
}

/** A client that keeps its connections open, because a handshake costs more than many requests. */
export function createClient(): Client {
  const idle = new Map<string, Socket>();
  return {
    async exchange(dial, request) {
      const key = JSON.stringify(dial);
      let socket = idle.get(key);
      idle.delete(key);
      let response = socket?.writable ? await ask(socket, request) : undefined;
      if (!socket || !response) {
        socket?.destroy();
        socket = open(dial);
        response = await ask(socket, request);
      }
      if (response && response.headers.connection !== 'close') idle.set(key, socket);
      else socket.destroy();
      return response;
    },
    close() {
      for (const socket of idle.values()) socket.destroy();
    },
  };
}
