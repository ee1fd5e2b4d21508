// Makes lines of the pieces of text on a PDF's page, which may be drawn in any order.
import { getResolvedPDFJS } from "unpdf";
import { type Box, inReadingOrder, rightToLeftShare } from "./layout.js";
import { markedText, stretches, type TextRun } from "./marks.js";
import type { Drawing, Page, Stroke } from "./pdf-drawing.js";

type Item = Awaited<ReturnType<Page["getTextContent"]>>["items"][number];

/** Text in one font, with its place on the page as it is shown. `y` is its baseline, and grows downwards. */
interface Piece {
  text: string;
  font: string;
  left: number;
  right: number;
  y: number;
  size: number;
  isLevel: boolean;
}

// Distances are shares of the font's size.
const WORD_GAP = 0.1;
const COLUMN_GAP = 1.2;
const LINE_SPACING = 1.6;
const STRIKE_HEIGHT = { min: 0.12, max: 0.55 };
const POWER_HEIGHT = 0.25;
/** In thousandths of the font's size. */
const USUAL_LETTER_WIDTH = 500;
/** Longer texts that stand side by side are taken for prose in two columns. */
const MAX_CELL_LENGTH = 25;
/** The gap after one of these starts no column. */
const BULLET = /^(?:[^\p{L}\p{N}]|\(?[\p{L}\d]{1,3}[.)]|\d+(?:\.\d+)+)$/u;

const { Util } = await getResolvedPDFJS();

function linesOf(items: Item[], pageMatrix: number[]): Piece[][] {
  const lines: Piece[][] = [[]];
  for (const item of items) {
    if (!("str" in item)) continue;
    const [a = 0, b = 0, c = 0, d = 0, left = 0, y = 0] = Util.transform(pageMatrix, item.transform);
    const isLevel = item.dir !== "ttb" && a > 0 && Math.abs(b) < a / 50;
    const piece = { text: item.str, font: item.fontName, left, right: left + item.width, y, size: Math.hypot(c, d) };
    if (item.str !== "") lines.at(-1)?.push({ ...piece, isLevel });
    if (item.hasEOL) lines.push([]);
  }
  return lines.filter((line) => line.some(({ text }) => text.trim() !== ""));
}

const gapBetween = (a: Piece, b: Piece): number =>
  Math.max(b.left - a.right, a.left - b.right) / Math.max(a.size, b.size);

/** Orders pieces that come from left to right. Words that go against the line, such as a name, keep their order. */
function inWritingOrder(fromLeft: Piece[], lineGoesLeft: boolean): Piece[] {
  const pieces = lineGoesLeft ? fromLeft.toReversed() : fromLeft;
  // A piece with no letters, such as a number, goes against the line only if the words on both sides of it do.
  const against = pieces.map(({ text }) =>
    /\p{L}/u.test(text) ? rightToLeftShare(text) > 0.5 !== lineGoesLeft : null,
  );
  const isAgainst = (at: number): boolean =>
    !!against.slice(0, at + 1).findLast((way) => way !== null) && !!against.slice(at).find((way) => way !== null);
  const ways = pieces.map((piece, at) => ({ piece, isAgainst: isAgainst(at) }));
  return stretches(ways, (way) => way.isAgainst)
    .flatMap((same) => (same[0].isAgainst ? same.reverse() : same))
    .map(({ piece }) => piece);
}

/** Splits a piece into letters where a stroke crosses it, since PDF.js joins struck words to their neighbours. */
function runsOf(piece: Piece, strokes: Stroke[], widths: Drawing["widths"]): TextRun[] {
  const crossing = strokes.filter(({ y }) => {
    const height = (piece.y - y) / piece.size;
    return height > STRIKE_HEIGHT.min && height < STRIKE_HEIGHT.max;
  });
  if (crossing.length === 0) return [{ text: piece.text }];
  const letters = [...piece.text].map((text) => ({ text, width: widths.get(piece.font + text) ?? USUAL_LETTER_WIDTH }));
  const total = letters.reduce((sum, { width }) => sum + width, 0);
  const goesLeft = rightToLeftShare(piece.text) > 0.5;
  let before = 0;
  return letters.map(({ text, width }) => {
    const offset = ((before + width / 2) / total) * (piece.right - piece.left);
    const x = goesLeft ? piece.right - offset : piece.left + offset;
    before += width;
    return { text, isStruck: crossing.some(({ left, right }) => left <= x && x <= right) };
  });
}

/** The text of pieces that stand together. */
function textOf(fromLeft: Piece[], lineGoesLeft: boolean, { strokes, widths }: Drawing): string {
  const runs: TextRun[] = [];
  const ordered = inWritingOrder(fromLeft, lineGoesLeft);
  for (const [at, piece] of ordered.entries()) {
    const before = ordered[at - 1];
    const own = runsOf(piece, strokes, widths);
    if (before && gapBetween(before, piece) > WORD_GAP) {
      runs.push({ text: " ", isStruck: runs.at(-1)?.isStruck && own[0]?.isStruck });
    }
    const isRaised = before && piece.size < before.size && before.y - piece.y > before.size * POWER_HEIGHT;
    runs.push(...own.map((run) => ({ ...run, isRaised })));
  }
  return markedText(runs);
}

function boxOf(pieces: Piece[], text: string): Box {
  const x = Math.min(...pieces.map(({ left }) => left));
  const height = Math.max(...pieces.map(({ size }) => size));
  const width = Math.max(...pieces.map(({ right }) => right)) - x;
  return { x, y: Math.max(...pieces.map(({ y }) => y)) - height, width, height, text };
}

/** A line, cut at each gap that is as wide as one between columns. */
function cellsOf(line: Piece[], drawing: Drawing): Box[] {
  const whole = boxOf(line, line.map(({ text }) => text).join(""));
  if (!line.every(({ isLevel }) => isLevel)) return [whole];
  // A stroke that reaches beyond the line belongs to a table or a chart.
  const strokes = drawing.strokes.filter(
    ({ left, right }) => left > whole.x - whole.height && right < whole.x + whole.width + whole.height,
  );
  const cells: Piece[][] = [];
  const fromLeft = line.filter(({ text }) => text.trim() !== "").sort((a, b) => a.left - b.left);
  for (const [at, piece] of fromLeft.entries()) {
    const before = fromLeft[at - 1];
    if (!before || (gapBetween(before, piece) > COLUMN_GAP && !(at === 1 && BULLET.test(before.text)))) cells.push([]);
    cells.at(-1)?.push(piece);
  }
  const goesLeft = rightToLeftShare(whole.text) > 0.5;
  if (goesLeft) cells.reverse();
  return cells.map((pieces) => boxOf(pieces, textOf(pieces, goesLeft, { ...drawing, strokes })));
}

/** Joins each line to the one drawn before it, if it stands right below that one. */
function paragraphsOf(cells: Box[]): Box[] {
  const boxes: Box[] = [];
  for (const cell of cells) {
    const last = boxes.at(-1);
    const drop = last ? (cell.y + cell.height - last.y - last.height) / cell.height : 0;
    if (last && drop > 0 && drop < LINE_SPACING && cell.x < last.x + last.width && last.x < cell.x + cell.width) {
      const [x, right] = [Math.min(last.x, cell.x), Math.max(last.x + last.width, cell.x + cell.width)];
      const text = `${last.text}\n${cell.text}`;
      boxes.splice(-1, 1, { x, y: last.y, width: right - x, height: cell.y + cell.height - last.y, text });
    } else boxes.push(cell);
  }
  return boxes;
}

/** True if several lines have wide gaps, or if short texts that were drawn apart stand side by side in several rows. */
function hasColumns(lines: Box[][]): boolean {
  const short = lines.flat().filter(({ text }) => text.length <= MAX_CELL_LENGTH);
  const baselines = short.map(({ y, height }) => Math.round(y + height)).sort((a, b) => a - b);
  return [lines, stretches(baselines, (y) => y)].some((rows) => rows.filter((row) => row.length > 1).length > 1);
}

export async function readLines(page: Page, drawing: Drawing): Promise<{ text: string; hasColumns: boolean }> {
  const { transform, width, height } = page.getViewport({ scale: 1 });
  const lines = linesOf((await page.getTextContent()).items, transform).map((line) => cellsOf(line, drawing));
  // A document is drawn in the order in which it is read. A wide page is usually a slide, which is not.
  const texts =
    width > height
      ? inReadingOrder(paragraphsOf(lines.flat()))
      : lines.map((cells) => cells.map(({ text }) => text).join("\t"));
  return { text: texts.join("\n").trim(), hasColumns: hasColumns(lines) };
}
