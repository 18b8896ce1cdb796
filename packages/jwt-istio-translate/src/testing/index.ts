export {
  type MakeGatewayOptions,
  type MakePodOptions,
  type MakeServiceOptions,
  makeGateway,
  makePod,
  makeService,
  makeServicesFor,
} from './builders.js';
export { type MakeMeshOptions, makeMesh } from './make-mesh.js';
export { sendExample } from './send-example.js';
export { createTokenIssuer, type TokenIssuer, type TokenIssuerOptions } from './token-issuer.js';
