import { makeService } from '@pureplane/jwt-istio-translate/testing';
import { times } from '../../support/hostile.js';
import { growth, type Suite } from '../measure.js';

const INPUTS: Record<string, (size: number) => unknown> = {
  objects: (size) => times(size, (index) => makeService({ name: `app-${index}` })),
  keys: (size) => Object.fromEntries(times(size, (index) => [`key-${index}`, `value-${index}`])),
};

/** How work that is surely linear grows on this machine, to read the other figures of growth against. */
export const suite: Suite = async () => {
  const rows = [];
  for (const [name, make] of Object.entries(INPUTS)) {
    const grown = await growth(`JSON.parse, by ${name}, as a control`, (size) => {
      const text = JSON.stringify(make(size));
      return () => JSON.parse(text);
    });
    rows.push(...grown.map(({ target: _, ...row }) => row));
  }
  return rows;
};
