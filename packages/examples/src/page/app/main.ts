import { startAuditTool } from './audit-tool.js';
import { byId } from './dom.js';
import { startMigrateTool } from './migrate-tool.js';

/** The address names the tool, so links and the Back button work. */
function showTool(): void {
  const current = location.hash === '#audit' ? '#audit' : '#migrate';
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    link.ariaCurrent = link.hash === current ? 'page' : null;
    byId(`${link.hash.slice(1)}-tool`, HTMLElement).hidden = link.hash !== current;
  }
}

window.addEventListener('hashchange', showTool);
showTool();
startMigrateTool();
startAuditTool();
