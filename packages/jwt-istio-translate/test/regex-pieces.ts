/** Parts of regular expressions, valid and not, to be joined at random. */
export const REGEX_PIECES = String.raw`
  / a z 1 é . ^ $ | - , : ( ( ) ) (?: (?i) (?s: (?-i) (?i-: (?= (?! (?> (?P<n> (?x) [ [ ] ] [^ [a-z] [z-a]
  [[:alpha:]] [[:nope:]] * + ? { } {2} {2,} {3,2} {1,40} {1001} {,2} {01} \ \. \/ \- \d \W \b \A \z \Z \1 \0 \12 \8
  \x41 \x4 \x{263a} \x{110000} \pL \p{Greek} \p{^Lu} \p{Nope} \Q \E \_ \e \n \u \é
`
  .trim()
  .split(/\s+/);
