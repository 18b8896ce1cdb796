import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The part of a package.json that the suites read. */
export interface Manifest {
  name: string;
  version: string;
  private?: boolean;
  exports: Record<string, unknown>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** A package that goes to npm. */
export interface Published {
  /** Its name without the scope, which is also its folder's. */
  name: string;
  folder: string;
  manifest: Manifest;
  /** What follows its name in an import: `''`, `/testing` and so on. */
  subpaths: string[];
}

/** The root of the repository. */
export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

/** The package.json of a folder. */
export function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

/** The packages that are not private. */
export const PUBLISHED: Published[] = readdirSync(join(CHECKOUT, 'packages')).flatMap((name) => {
  const folder = join(CHECKOUT, 'packages', name);
  const manifest = readManifest(folder);
  if (manifest.private) return [];
  const subpaths = Object.keys(manifest.exports).filter((key) => key !== './package.json');
  return [{ name, folder, manifest, subpaths: subpaths.map((key) => key.slice(1)) }];
});

/** The published packages that are imported. The other is the command. */
export const LIBRARIES: Published[] = PUBLISHED.filter(({ subpaths }) => subpaths.length > 0);

/** Every entry point, such as `core/testing`. */
export const ENTRY_POINTS: string[] = PUBLISHED.flatMap(({ name, subpaths }) =>
  subpaths.map((subpath) => name + subpath),
);

/** Every page of the manual and every README, from the root. */
export function listPages(): string[] {
  const manual = readdirSync(join(CHECKOUT, 'docs'), { recursive: true, encoding: 'utf8' });
  return [
    'README.md',
    'SECURITY.md',
    'packages/examples/README.md',
    ...PUBLISHED.map(({ name }) => `packages/${name}/README.md`),
    ...manual.filter((file) => file.endsWith('.md')).map((file) => `docs/${file}`),
  ];
}

/** The text of a file, given from the root. */
export function readPage(page: string): string {
  return readFileSync(join(CHECKOUT, page), 'utf8');
}
