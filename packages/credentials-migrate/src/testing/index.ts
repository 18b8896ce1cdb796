export {
  type MakeInstanceOptions,
  type MakeLegacyInstanceOptions,
  type MakeMigratedInstanceOptions,
  type MakeNewBindingOptions,
  makeInstance,
  makeLegacyInstance,
  makeMigratedInstance,
  makeNewBinding,
} from './builders.js';
