import { startAuditTool } from './audit-tool.js';
import { startCompareTool } from './compare-tool.js';
import { byId } from './dom.js';
import { startMigrateTool } from './migrate-tool.js';

const TOOLS = new Map([
  ['#migrate', startMigrateTool],
  ['#compare', startCompareTool],
  ['#audit', startAuditTool],
]);

/** The address names the tool, so links and the Back button work. */
function showTool(): void {
  const current = TOOLS.has(location.hash) ? location.hash : '#migrate';
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    link.ariaCurrent = link.hash === current ? 'page' : null;
    byId(`${link.hash.slice(1)}-tool`, HTMLElement).hidden = link.hash !== current;
  }
  TOOLS.get(current)?.();
}

window.addEventListener('hashchange', showTool);
showTool();
