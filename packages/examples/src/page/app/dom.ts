import { printable } from '@pureplane/core';

/** What an element can hold. A string is always text, never markup, and what is false is left out. */
export type Child = Node | string | false | undefined;

/** Makes an element. `className` and the tag are the page's own; only children come from users. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, children);
  return made;
}

/** Replaces an element's content. Invisible characters are escaped, so that none can reorder what is shown. */
export function fill(parent: Element, children: readonly Child[]): void {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(typeof child === 'string' ? child.split('\n').map(printable).join('\n') : child);
  }
}

/** An element of index.html. */
export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} #${id}.`);
  return found;
}

/** Lets the keyboard reach and scroll an element. */
export function scrollable(label: string, region: HTMLElement): HTMLElement {
  return Object.assign(region, { tabIndex: 0, role: 'region', ariaLabel: label });
}

/** Such as `1 error` or `2 errors`. */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Something that is shown only when it is asked for. */
export function folded(summary: string, ...children: Child[]): HTMLElement {
  return element('details', 'object', element('summary', '', summary), ...children);
}
