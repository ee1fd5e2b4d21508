// A PDF has no struck-out text, only lines drawn over it. This finds the lines, and how wide each letter is.
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";

export type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;

/** A level line, on the page as it is shown. */
export interface Stroke {
  left: number;
  right: number;
  y: number;
  thickness: number;
}

export interface Drawing {
  strokes: Stroke[];
  /** By the name of a font followed by a letter. */
  widths: Map<string, number>;
}

/** In points. */
const MAX_THICKNESS = 3;

// PDF.js needs this method to list what a page draws, and Node 20 lacks it.
if (!("transferToFixedLength" in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
    value(this: ArrayBuffer, length: number): ArrayBuffer {
      return this.slice(0, length);
    },
  });
}

const { OPS, Util, AnnotationMode } = await getResolvedPDFJS();

/** The level line through the middle of a rectangle, as it appears once `matrix` is applied. */
export function strokeThrough([x1 = 0, y1 = 0, x2 = 0, y2 = 0]: Iterable<number>, matrix: number[]): Stroke {
  const [, , , , left = 0, top = 0] = Util.transform(matrix, [1, 0, 0, 1, x1, y1]);
  const [, , , , right = 0, bottom = 0] = Util.transform(matrix, [1, 0, 0, 1, x2, y2]);
  const thickness = Math.abs(bottom - top);
  return { left: Math.min(left, right), right: Math.max(left, right), y: (top + bottom) / 2, thickness };
}

export async function readDrawing(page: Page): Promise<Drawing> {
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const drawing: Drawing = { strokes: [], widths: new Map() };
  let state = { matrix: page.getViewport({ scale: 1 }).transform, font: "" };
  const saved: (typeof state)[] = [];
  for (const [at, operator] of fnArray.entries()) {
    const args = argsArray[at];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(state);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) state = saved.pop() ?? state;
    const change = operator === OPS.transform ? args : operator === OPS.paintFormXObjectBegin && args[0];
    if (change) state = { ...state, matrix: Util.transform(state.matrix, change) };
    if (operator === OPS.setFont) state = { ...state, font: args[0] };
    if (operator === OPS.showText) {
      for (const glyph of args[0]) if (glyph?.unicode) drawing.widths.set(state.font + glyph.unicode, glyph.width);
    }
    // A path's arguments are how it is painted, its points and its bounds. `endPath` paints nothing.
    if (operator === OPS.constructPath && args[0] !== OPS.endPath && args[2]) {
      const stroke = strokeThrough(args[2], state.matrix);
      if (stroke.thickness <= MAX_THICKNESS) drawing.strokes.push(stroke);
    }
  }
  return drawing;
}
