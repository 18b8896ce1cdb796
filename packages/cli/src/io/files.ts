import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, normalize, relative, resolve, sep } from 'node:path';
import { DEFAULT_LIMITS } from '@pureplane/core';
import { decodeFile } from '@pureplane/core/manifests';
import picomatch from 'picomatch';
import { UsageError } from '../exit-codes.js';
import type { Host } from './host.js';
import type { Report } from './report.js';

const STDIN = '-';
const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'There is no such file or folder.',
  EACCES: 'Permission to read it is denied.',
  EISDIR: 'This is a folder, and a file is needed.',
};

/** A file's name in diagnostics. */
export function nameOf(path: string): string {
  return path === STDIN ? '<stdin>' : path;
}

/** Finds and reads the user's files. One that cannot be read is reported, and the others go on. */
export class Files {
  private readonly isExcluded: (path: string) => boolean;
  private hasReadStdin = false;

  constructor(
    private readonly host: Host,
    private readonly report: Report,
    exclude: readonly string[],
  ) {
    // As in .gitignore, a pattern without a slash matches at any depth.
    const patterns = exclude.map((glob) => glob.replace(/\/+$/, '')).filter(Boolean);
    this.isExcluded = picomatch(
      patterns.map((glob) => (glob.includes('/') ? glob : `**/${glob}`)),
      { dot: true },
    );
  }

  /** The paths, or else standard input, unless that would wait for someone to type. */
  orStdin(paths: readonly string[]): readonly string[] {
    if (paths.length > 0) return paths;
    if (this.host.stdin.isTTY) throw new UsageError('Give a file or a folder, or pipe the input in.');
    return [STDIN];
  }

  /** The files that paths stand for, each once. A folder gives those whose name ends in one of the extensions. */
  async *list(paths: readonly string[], extensions: readonly string[]): AsyncGenerator<string> {
    const listed = new Set<string>();
    for (const path of paths) {
      if (path === STDIN) yield path;
      else yield* this.walk(path, extensions, path, listed);
    }
  }

  /** Feeds a file to `take`, which returns false to stop. Gives false if the file could not be read. */
  async stream(path: string, take: (chunk: Uint8Array) => boolean | Promise<boolean>): Promise<boolean> {
    if (path === STDIN && this.hasReadStdin) throw new UsageError('Standard input can be read only once.');
    this.hasReadStdin ||= path === STDIN;
    try {
      for await (const chunk of path === STDIN ? this.host.stdin : createReadStream(this.resolve(path))) {
        if (!(await take(chunk))) break;
      }
      return true;
    } catch (error) {
      this.reportFailure(path, error);
      return false;
    }
  }

  /** A file's bytes, unless there are too many. */
  async read(path: string, maxBytes = DEFAULT_LIMITS.maxInputBytes): Promise<Uint8Array | undefined> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    const isRead = await this.stream(path, (chunk) => {
      chunks.push(chunk);
      size += chunk.length;
      return size <= maxBytes;
    });
    if (size <= maxBytes) return isRead ? Buffer.concat(chunks) : undefined;
    const message = `The size of the file exceeds the limit maxInputBytes (${maxBytes}).`;
    const hint = 'Split it, or raise --limit maxInputBytes if you trust it.';
    this.report.unreadable(nameOf(path), 'limit-exceeded', message, hint);
    return undefined;
  }

  /** A file's text, from UTF-8 or UTF-16. */
  async readText(path: string, maxBytes?: number): Promise<string | undefined> {
    const bytes = await this.read(path, maxBytes);
    return bytes && this.report.takeInput(decodeFile(bytes), nameOf(path));
  }

  private async *walk(
    path: string,
    extensions: readonly string[],
    root: string,
    listed: Set<string>,
  ): AsyncGenerator<string> {
    const spellings = [normalize(path), relative(root, path)].map((each) => each.replaceAll(sep, '/'));
    if (spellings.some((spelling) => spelling !== '' && this.isExcluded(spelling))) return;
    const isNamed = path === root;
    const isWanted = isNamed || extensions.some((end) => path.toLowerCase().endsWith(end));
    const stats = await stat(this.resolve(path)).catch((error: unknown) => {
      if (isWanted) this.reportFailure(path, error);
    });
    if (!stats || !(isNamed || stats.isDirectory() || (stats.isFile() && isWanted))) return;
    // This also ends a loop of symbolic links. A pipe, as in `<(kubectl get …)`, has no real path.
    const identity = await realpath(this.resolve(path)).catch(() => path);
    if (listed.has(identity)) return;
    listed.add(identity);
    if (!stats.isDirectory()) return yield path;
    const names = await readdir(this.resolve(path)).catch((error: unknown) =>
      this.reportFailure(path, error),
    );
    for (const name of names?.sort() ?? []) {
      if (!name.startsWith('.') && name !== 'node_modules')
        yield* this.walk(join(path, name), extensions, root, listed);
    }
  }

  /** A path as the file system takes it. */
  resolve(path: string): string {
    return resolve(this.host.cwd, path);
  }

  private reportFailure(path: string, error: unknown): undefined {
    if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
    const message = CAUSES[String(error.code)] ?? `It cannot be read (${error.code}).`;
    this.report.unreadable(nameOf(path), 'file-unreadable', message, `Paths start from ${this.host.cwd}.`);
  }
}
