import { distinct, groupBy } from '../../collections.js';
import type { PathClasses } from '../explore/paths.js';
import { methodNames } from '../explore/requests.js';
import { isOddPath, plainPathOf } from '../explore/traits.js';
import { METHODS } from '../pipeline/normalize.js';
import type { AccessRoute } from './types.js';

/** The methods of each class of paths, as one route for each set of methods, the one with most first. */
export function routesOf(methodsByPath: ReadonlyMap<string, bigint>, classes: PathClasses): AccessRoute[] {
  const plain = groupBy(
    [...methodsByPath].filter(([path]) => !isOddPath(path)),
    ([path]) => classes.nameOf(path),
  );
  // An odd path says nothing new beside a plain one of the same pattern that has its methods.
  const news = [...methodsByPath].filter(
    ([path, methods]) =>
      !isOddPath(path) ||
      !plain.get(classes.nameOf(plainPathOf(path)))?.some(([, others]) => (methods & ~others) === 0n),
  );
  return [...groupBy(news, ([, methods]) => methods)]
    .map(([methods, members]) => ({
      methods: methodNames(methods),
      ...classes.describe(members.map(([path]) => path)),
    }))
    .sort((a, b) => b.methods.length - a.methods.length);
}

/** All the methods of some routes. */
export function methodsOfAll(routes: readonly AccessRoute[]): string[] {
  const all = distinct(routes.flatMap(({ methods }) => methods));
  return METHODS.filter((method) => all.includes(method));
}

/**
 * A route in words.
 *
 * @example
 * formatAccessRoute({ methods: ['GET', 'POST'], paths: ['/*'], exceptPaths: ['/admin'] });
 * // 'GET, POST /* (except /admin)'
 */
export function formatAccessRoute({ methods, paths, exceptPaths }: AccessRoute): string {
  const others = METHODS.filter((method) => !methods.includes(method));
  const all = others.length === 0 ? 'any method' : `any method but ${others.join(', ')}`;
  const some = (list: readonly string[]): string =>
    list.slice(0, 8).join(' ') + (list.length > 8 ? ` and ${list.length - 8} more` : '');
  return `${others.length < methods.length ? all : methods.join(', ')} ${some(paths)}${exceptPaths.length > 0 ? ` (except ${some(exceptPaths)})` : ''}`;
}
