const CJK = '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}';
const OPENING = '（《「“';
const CLOSING = '，。、；：！？）》」”';
/** A word or one Chinese character, with the punctuation and spaces that must stay beside it. */
const PIECE = new RegExp(
  `[${OPENING}]*(?:[${CJK}]|[^\\s${CJK}${OPENING}${CLOSING}]+)[${CLOSING}]*\\s*|.`,
  'gsu',
);

/** Breaks text into lines that fit. Nothing is cut: a word wider than a line is broken too. */
export function wrap(text: string, width: number, measure: (text: string) => number): string[] {
  const fits = (line: string) => measure(line.trimEnd()) <= width;
  const pieces = text.trim().replace(/\s+/g, ' ').match(PIECE) ?? [];
  const lines: string[] = [];
  let line = '';
  for (const piece of pieces.flatMap((whole) => (fits(whole) ? [whole] : [...whole]))) {
    if (line && !fits(line + piece)) {
      lines.push(line.trimEnd());
      line = '';
    }
    line += piece;
  }
  return line ? [...lines, line.trimEnd()] : lines;
}
