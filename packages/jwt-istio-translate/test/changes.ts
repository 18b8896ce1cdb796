import { pathPattern, regexPattern } from '../src/simulate/model/pattern.js';
import { normalizePath } from '../src/simulate/pipeline/normalize.js';

/** A change writes a path as the object does, which may be a template, a prefix or an expression. */
const matches = (text, path) =>
  [pathPattern(text), regexPattern(text)].some(({ test }) => test(path) === true);

/** Whether a request is of a change's host, methods and paths. */
export function covers({ host, routes }, request, pathNormalization = 'BASE') {
  const name = request.host.toLowerCase().replace(/:\d+$/, '');
  const path = normalizePath(request.path.split(/[?#]/)[0], { pathNormalization, hasDotParameters: true });
  return (
    (host.startsWith('*') ? name.endsWith(host.slice(1)) : name === host) &&
    routes.some(
      ({ methods, paths }) => methods.includes(request.method) && paths.some((text) => matches(text, path)),
    )
  );
}
