export { type ApplyPlanCode, type ApplyPlanOptions, applyPlan } from './apply-plan.js';
