export { buildPilot as setup } from './harness/pilot.js';
