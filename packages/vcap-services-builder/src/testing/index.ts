export {
  type MakeBindingOptions,
  type MakeVcapServicesOptions,
  makeBinding,
  makeVcapServices,
} from './builders.js';
