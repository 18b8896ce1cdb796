/** A UUID that depends on the text alone, so that fixtures are the same on every run. */
export function makeGuid(seed: string): string {
  let state = 0x811c9dc5;
  const hex = Array.from({ length: 4 }, () => {
    for (const character of `${seed}.`)
      state = Math.imul(state ^ (character.codePointAt(0) ?? 0), 0x01000193);
    return (state >>> 0).toString(16).padStart(8, '0');
  }).join('');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20)}`;
}
