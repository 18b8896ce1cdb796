import type { Command } from '../command.js';
import { convert } from './apirule/convert.js';
import { migrate } from './apirule/migrate.js';
import { simulate } from './apirule/simulate.js';
import { translate } from './apirule/translate.js';
import { validate } from './apirule/validate.js';
import { canI } from './authz/can-i.js';
import { explain } from './authz/explain.js';
import { bindingSecret } from './credentials/binding-secret.js';
import { planCredentials } from './credentials/plan.js';
import { vcap } from './credentials/vcap.js';

/** Every command, in the order of `--help`. */
export const COMMANDS: readonly Command[] = [
  convert,
  migrate,
  validate,
  translate,
  simulate,
  vcap,
  bindingSecret,
  planCredentials,
  canI,
  explain,
];
