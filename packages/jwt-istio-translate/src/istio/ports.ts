/** The ports on which Istio does not try to detect HTTP: SMTP, DNS, MySQL and MongoDB. */
const TCP_PORTS = [25, 53, 3306, 27017];

/** Whether a Service's port is plain TCP to Istio, by its `appProtocol`, its name or its number. */
export function isTcp({
  name = '',
  appProtocol,
  port = 0,
}: {
  name?: string;
  appProtocol?: string;
  port?: number;
}): boolean {
  const protocol = (appProtocol ?? name).toLowerCase().split('-')[0] ?? '';
  if (['tcp', 'https', 'tls', 'mongo', 'redis', 'mysql', 'kubernetes.io/wss'].includes(protocol)) return true;
  return TCP_PORTS.includes(port) && !/^(?:http2?|grpc|kubernetes\.io\/(?:h2c|ws))$/.test(protocol);
}
