import type { Style } from '../src/io/terminal.js';

/** A sentence, and the computed lines that bear it out. */
export type Step = [caption: string, lines: (string | [line: string, style: Style])[]];
