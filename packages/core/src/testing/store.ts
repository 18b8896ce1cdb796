import { keyOf, type ObjectRef, refOf } from '../objects/object.js';
import type { ClusterObject } from '../objects/read.js';

// The server's alphabet for generated names, which cannot spell words.
const NAME_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const MAX_NAME_PREFIX = 63 - SUFFIX_LENGTH;

/** Stored objects, with the counter that stands in for etcd's revision and the server's randomness. */
export class Store {
  private readonly objects = new Map<string, ClusterObject>();
  private revision = 0;

  constructor(objects: readonly ClusterObject[]) {
    for (const [index, object] of objects.entries()) {
      const key = keyOf(refOf(object));
      // An object without a name, or a namesake from another logical cluster, is carried along untouched.
      this.objects.set(object.metadata.name && !this.objects.has(key) ? key : String(index), object);
      const version = Number(object.metadata.resourceVersion);
      if (Number.isSafeInteger(version)) this.revision = Math.max(this.revision, version);
    }
  }

  list(): ClusterObject[] {
    return [...this.objects.values()];
  }

  get(ref: ObjectRef): ClusterObject | undefined {
    return this.objects.get(keyOf(ref));
  }

  put(object: ClusterObject): void {
    object.metadata.resourceVersion = String(++this.revision);
    this.objects.set(keyOf(refOf(object)), object);
  }

  delete(ref: ObjectRef): void {
    this.revision++;
    this.objects.delete(keyOf(ref));
  }

  /** A uid for the object that is put next. */
  nextUid(ref: ObjectRef): string {
    const name = hash(keyOf(ref)).toString(16).padStart(8, '0');
    return `${name}-0000-4000-8000-${(this.revision + 1).toString(16).padStart(12, '0')}`;
  }

  /** An unused name that starts with `ref.name`. */
  generateName(ref: ObjectRef): string {
    for (let attempt = 0; ; attempt++) {
      const digits = hash(`${keyOf(ref)}${this.revision}.${attempt}`).toString(NAME_ALPHABET.length);
      const suffix = [...digits.padStart(SUFFIX_LENGTH, '0').slice(-SUFFIX_LENGTH)]
        .map((digit) => NAME_ALPHABET.charAt(Number.parseInt(digit, NAME_ALPHABET.length)))
        .join('');
      const name = ref.name.slice(0, MAX_NAME_PREFIX) + suffix;
      if (this.get({ ...ref, name }) === undefined) return name;
    }
  }
}

function hash(text: string): number {
  let state = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
  return state >>> 0;
}
