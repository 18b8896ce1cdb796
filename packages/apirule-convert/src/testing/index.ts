export { type MadeApiRule, type MakeApiRuleOptions, makeApiRule } from './make-api-rule.js';
