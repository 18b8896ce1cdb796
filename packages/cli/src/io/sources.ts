import { chmod, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { decodeFile, encodingOf } from '@pureplane/core/manifests';
import type { Invocation } from '../command.js';
import { EXIT } from '../exit-codes.js';

/** A file's text exactly as it is saved, with its byte order mark and its line endings. */
export interface Source {
  readonly path: string;
  readonly text: string;
  readonly encoding: ReturnType<typeof encodingOf>;
}

/** Reads a file that may be written back. */
export async function readSource(
  { files, limits, report }: Invocation,
  path: string,
): Promise<Source | undefined> {
  const bytes = await files.read(path, limits.maxInputBytes);
  if (bytes === undefined || report.takeInput(decodeFile(bytes), path) === undefined) return undefined;
  const encoding = encodingOf(bytes);
  return { path, encoding, text: new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes) };
}

/** Replaces files, each whole. All are written aside first, so that a full disk leaves every one as it was. */
export async function replaceSources(
  { files, report }: Invocation,
  sources: ReadonlyMap<string, Source>,
  changed: readonly { readonly path: string; readonly text: string }[],
): Promise<boolean> {
  const staged = new Map<string, string>();
  try {
    for (const { path, text } of changed) {
      const [target, encoding] = [
        await realpath(files.resolve(path)),
        sources.get(path)?.encoding ?? 'utf-8',
      ];
      const [aside, bytes] = [
        `${target}.pureplane-new`,
        Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le'),
      ];
      await writeFile(aside, encoding === 'utf-16be' ? bytes.swap16() : bytes, { flag: 'wx' });
      staged.set(aside, target);
      await chmod(aside, (await stat(target)).mode);
    }
    for (const [aside, target] of staged) await rename(aside, target);
    return true;
  } catch (error) {
    await Promise.all([...staged.keys()].map((aside) => rm(aside, { force: true })));
    const message = `The files could not be written: ${error instanceof Error ? error.message : error}`;
    report.add({
      code: 'file-unwritable',
      severity: 'error',
      path: [],
      message,
      hint: 'Check the permissions, and run it again.',
    });
    report.raise(EXIT.failure);
    return false;
  }
}
