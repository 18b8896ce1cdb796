import type { FieldPath, Position } from '@pureplane/core';
import { append, isRecord, jsonEqual, remember, valueAt } from '@pureplane/core/internal';
import { parseDocuments } from '@pureplane/core/manifests';
import { isNode, parseDocument } from 'yaml';
import { API_GROUP, KIND } from '../schema/versions.js';
import { joinFile, splitFile } from './documents.js';
import { type Draft, RENAMED } from './draft.js';
import { type Overlay, type Place, resolvePath, type Sheet, type Sheets, type Use } from './overlays.js';
import { fits, type Redraft, rewriteFieldPath, rewritePatch } from './patches.js';
import type { Templates } from './templates.js';
import { editYaml } from './yaml-edit.js';

/** An APIRule on its way through the overlays. One that is not migrated has the same `before` and `after`. */
export interface Subject {
  readonly file: string;
  readonly draft: Draft;
  readonly redraft: Redraft;
  /** Every name that some overlay gives it. A later patch may use any. */
  readonly names: Set<string>;
  /** Its name in this overlay. */
  readonly name: string;
}

/** A patch that cannot follow the migration, and the files whose APIRules must wait for it. */
export interface Obstacle {
  readonly file: string;
  readonly position: Position;
  readonly message: string;
  readonly heldBack: readonly string[];
}

/** The value that a place needs for one APIRule. */
interface Demand extends Place {
  readonly value: unknown;
  readonly origins?: readonly number[];
  readonly subject: Subject;
}

const isMigrated = ({ draft }: Subject): boolean => draft.before !== draft.after;
const contentOf = ({ sheet, path }: Place, ...more: FieldPath): unknown =>
  valueAt(sheet.value, [...path, ...more]);

/** Follows every APIRule through the overlays, and works out what their patches must become. */
export class OverlayRewriter {
  readonly obstacles: Obstacle[] = [];
  private readonly demands = new Map<Sheet, Demand[]>();
  private readonly built = new Map<Overlay, readonly Subject[]>();
  private readonly byFolder: ReadonlyMap<string, Overlay>;
  private readonly subjects: ReadonlyMap<string, readonly Subject[]>;

  constructor(overlays: readonly Overlay[], subjects: ReadonlyMap<string, readonly Subject[]>) {
    this.subjects = subjects;
    this.byFolder = new Map(
      overlays.flatMap((overlay) => (overlay.resources ? [[resolvePath(overlay.file, '.'), overlay]] : [])),
    );
    // Other tools' overlays come last, when all names are known.
    for (const overlay of overlays.toSorted((a, b) => Number(!a.resources) - Number(!b.resources)))
      if (!overlay.isComponent) this.build(overlay);
  }

  /** The new text of each file that has to change. What cannot be written is added to `obstacles`. */
  rewrite(sheets: Sheets, templates: Templates): Map<string, string> {
    const documents = new Map<string, string[]>();
    for (const [sheet, demands] of this.demands) {
      const edited = this.editSheet(sheet, demands);
      if (edited === sheet.text || edited === undefined) continue;
      const texts = remember(documents, sheet.file, () =>
        splitFile(sheets.files.get(sheet.file) ?? '').map(({ text }) => text),
      );
      texts[sheet.index] = templates.unmask(edited);
    }
    return new Map(
      [...documents].map(([file, texts]) => [file, joinFile(sheets.files.get(file) ?? '', texts)]),
    );
  }

  private build(overlay: Overlay): readonly Subject[] {
    if (!this.built.has(overlay)) {
      // An overlay that includes itself builds nothing.
      this.built.set(overlay, []);
      this.built.set(
        overlay,
        this.apply(overlay, overlay.resources ? [] : [...this.subjects.values()].flat(), []),
      );
    }
    return this.built.get(overlay) ?? [];
  }

  private apply(overlay: Overlay, given: readonly Subject[], within: readonly Overlay[]): readonly Subject[] {
    let subjects = given.concat(
      (overlay.resources ?? []).flatMap((path) => {
        const base = this.byFolder.get(path);
        return base ? this.build(base) : (this.subjects.get(path) ?? []);
      }),
    );
    for (const component of overlay.components.flatMap((path) => this.byFolder.get(path) ?? []))
      if (!within.includes(component))
        subjects = [...this.apply(component, subjects, [...within, component])];
    for (const use of overlay.uses) subjects = subjects.map((subject) => this.follow(use, subject, overlay));
    return subjects.map((subject) => {
      const name = overlay.namePrefix + subject.name + overlay.nameSuffix;
      subject.names.add(name);
      return { ...subject, name };
    });
  }

  private follow(use: Use, subject: Subject, overlay: Overlay): Subject {
    const { entry } = use;
    const selector = {
      ...entry,
      path: [...entry.path, ...(use.type === 'patch' ? ['target'] : use.selector)],
    };
    const target = contentOf(selector);
    // Another tool's patches may be for any folder, so only those that name the kind are followed.
    if (target !== undefined && !selects(target, subject, !overlay.resources)) return subject;
    if (use.type === 'field') {
      if (target === undefined) return subject;
      for (const field of use.fields)
        this.followField({ ...entry, path: [...entry.path, ...field] }, subject);
      this.retarget(selector, subject);
      return subject;
    }
    if (use.bodies.length === 0 && valueAt(target, ['kind']) === KIND)
      this.refuse(entry, [subject], 'The file of this patch is not among those given.');
    return use.bodies.reduce((current, body) => this.followPatch(body, selector, current), subject);
  }

  private followField(place: Place, subject: Subject): void {
    const path = contentOf(place);
    if (typeof path !== 'string') return;
    const value = isMigrated(subject) ? rewriteFieldPath(path, subject.draft) : path;
    if (value === undefined)
      this.refuse(place, [subject], 'In v2 this field has another place or another form.');
    else append(this.demands, place.sheet, { ...place, value, subject });
  }

  private followPatch(body: Place, selector: Place, subject: Subject): Subject {
    const [written, target] = [contentOf(body), contentOf(selector)];
    const patch = typeof written === 'string' ? readInline(written) : written;
    const isForIt =
      target === undefined
        ? selects(
            {
              ...(isRecord(patch) && { apiVersion: patch.apiVersion, kind: patch.kind }),
              name: valueAt(patch, ['metadata', 'name']),
            },
            subject,
            true,
          )
        : valueAt(target, ['kind']) === KIND || (patch !== undefined && fits(patch, subject.draft));
    const isHidden =
      patch === undefined && (body.sheet.isBroken ? body.sheet.text : String(written)).includes(KIND);
    if (!isForIt && !isHidden) return subject;
    this.retarget(selector, subject);
    const rewritten = isMigrated(subject)
      ? rewritePatch(patch, subject.draft, subject.redraft)
      : { patch, origins: undefined, draft: subject.draft };
    if (rewritten === undefined) {
      this.refuse(body, [subject], 'No patch for the migrated APIRule is sure to do what this one does.');
      return subject;
    }
    const { origins, draft } = rewritten;
    append(this.demands, body.sheet, {
      ...body,
      value: rewritten.patch,
      ...(origins && { origins }),
      subject,
    });
    return { ...subject, draft };
  }

  private retarget(selector: Place, subject: Subject): void {
    const { apiVersion } = subject.draft.after;
    for (const [key, value] of [
      ['version', apiVersion.slice(API_GROUP.length + 1)],
      ['apiVersion', apiVersion],
    ] as const)
      if (contentOf(selector, key) !== undefined)
        append(this.demands, selector.sheet, { ...selector, path: [...selector.path, key], value, subject });
  }

  private editSheet(sheet: Sheet, demands: readonly Demand[]): string | undefined {
    const byPlace = new Map<string, Demand[]>();
    for (const demand of demands) append(byPlace, demand.path.join(), demand);
    const lineageOf = (origins: Demand['origins']) => ({
      renamed: RENAMED,
      originsAt: (path: FieldPath) => (['', 'spec,rules'].includes(path.join()) ? origins : undefined),
    });
    let [after, origins]: [unknown, Demand['origins']] = [sheet.value, undefined];
    for (const [demand, ...others] of byPlace.values()) {
      if (demand === undefined) continue;
      const subjects = [demand, ...others].map(({ subject }) => subject);
      const written = contentOf(demand);
      const isInline = typeof written === 'string' && typeof demand.value !== 'string';
      const value =
        isInline && demand.value !== undefined
          ? editYaml(written, readInline(written), demand.value, lineageOf(demand.origins))
          : (demand.value ?? written);
      if (others.some((other) => !jsonEqual(other.value, demand.value)))
        this.refuse(
          demand,
          subjects,
          'This applies to several APIRules, which would need it in different forms.',
        );
      else if (value === undefined && isInline)
        this.refuse(demand, subjects, 'The text of this patch cannot be edited.');
      else after = withValue(after, demand.path, value);
      if (demand.path.length === 0) origins = demand.origins;
    }
    const edited = editYaml(sheet.text, sheet.value, after, lineageOf(origins));
    if (edited === undefined)
      this.refuse(
        { sheet, path: [] },
        demands.map(({ subject }) => subject),
        'The text of this patch cannot be edited.',
      );
    return edited;
  }

  private refuse({ sheet, path }: Place, subjects: readonly Subject[], message: string): void {
    const heldBack = subjects.filter(isMigrated).map(({ file }) => file);
    if (heldBack.length === 0) return;
    const node = parseDocument(sheet.text).getIn(path, true);
    const line = sheet.text.slice(0, isNode(node) ? node.range?.[0] : 0).split('\n').length;
    this.obstacles.push({
      file: sheet.file,
      position: { line: sheet.lines + line, column: 1 },
      message,
      heldBack,
    });
  }
}

function readInline(text: string): unknown {
  const read = parseDocuments(text);
  return read.ok && read.value.length === 1 ? read.value[0] : undefined;
}

/** Whether kustomize's selector may take an APIRule. It errs towards yes: labels are not compared. */
function selects(selector: unknown, { draft, names }: Subject, needsKind: boolean): boolean {
  const { apiVersion, metadata } = draft.before;
  const allows = (key: string, actual: string): boolean => {
    const wanted = String(valueAt(selector, [key]) ?? '');
    // Each is a regular expression. It is not run: only its literal start is compared.
    const operator = wanted.search(/.[*?{]|[+|[(\\^$]/);
    if (operator < 0) return wanted === '' || wanted === actual;
    return wanted.includes('|') || actual.startsWith(wanted.slice(0, operator).split('.')[0] ?? '');
  };
  return (
    (!needsKind || valueAt(selector, ['kind']) === KIND) &&
    allows('kind', KIND) &&
    allows('apiVersion', apiVersion) &&
    allows('group', API_GROUP) &&
    allows('version', apiVersion.slice(API_GROUP.length + 1)) &&
    [...names, metadata?.name ?? ''].some((name) => allows('name', name))
  );
}

function withValue(root: unknown, [step, ...rest]: FieldPath, value: unknown): unknown {
  if (step === undefined) return value;
  const member = withValue(valueAt(root, [step]), rest, value);
  return Array.isArray(root)
    ? root.with(Number(step), member)
    : { ...(isRecord(root) && root), [step]: member };
}
