import { format, getFormatDateInfo, isValidFormat } from "numfmt";
import { labelled, markedText, type TextRun } from "./marks.js";
import { child, descendants, type Element, isTrue, type OfficeFile } from "./office.js";

const DATE = "yyyy-mm-dd";
const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel shows no more, which hides the noise of binary fractions. */
const DIGITS = 15;
/** A currency and its locale, as in `[$€-407]`. */
const WITH_LOCALE = /\[\$([^\]"-]{0,16})-[^\]]{1,32}\]/g;

/** The formats that a workbook names by number alone, where they change what a value means. */
const BUILT_IN = new Map([
  [9, "0%"],
  [10, "0.00%"],
  [22, `${DATE} hh:mm`],
  [46, "[h]:mm:ss"],
  ...[14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58].map((id) => [id, DATE] as const),
  ...[18, 20, 32].map((id) => [id, "hh:mm"] as const),
  ...[19, 21, 33, 45, 47].map((id) => [id, "hh:mm:ss"] as const),
]);

export interface Cells {
  textOf(cell: Element): string;
  /** For each look that a conditional formatting rule can apply, whether it strikes text out. */
  ruleStrikes: boolean[];
}

function isStruck(font: Element | undefined): boolean {
  const strike = child(font, "strike");
  return strike !== undefined && isTrue(strike.attributes.val ?? "1");
}

/** A string's runs, without its phonetic guide. A run with no font of its own has the cell's. */
function runsOf(element: Element | undefined): TextRun[] {
  const runs = (element?.children ?? []).filter(({ name }) => name === "t" || name === "r");
  return runs.map((run) => {
    const font = child(run, "rPr");
    // Excel writes a control character as `_x000D_`.
    const text = (child(run, "t") ?? run).text.replace(/_x([0-9A-F]{4})_/g, (_escape, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
    const isRaised = child(font, "vertAlign")?.attributes.val === "superscript";
    return font ? { text, isStruck: isStruck(font), isRaised } : { text };
  });
}

export const stringOf = (element: Element | undefined): string => markedText(runsOf(element));

const general = (value: number): string => String(Number(value.toPrecision(DIGITS)));

/** Dates are year first and decimals have a point, since 01/02 and 1.234 mean different things to different readers. */
function formatter(pattern: string | undefined, dayOffset: number): (value: number) => string {
  // The number itself is still right when its format cannot be parsed.
  if (pattern === undefined || /^(general|@)$/i.test(pattern) || !isValidFormat(pattern)) return general;
  const { year, month, day, hours, seconds } = getFormatDateInfo(pattern);
  // In `m:ss` the library reports the minutes as a month.
  const isDate = year || day || (month && !hours && !seconds);
  const shown = isDate
    ? `${DATE}${hours ? " hh:mm" : ""}${seconds ? ":ss" : ""}`
    : pattern.replace(WITH_LOCALE, '"$1"');
  return (value) =>
    format(shown, isDate ? value + dayOffset : value, { nbsp: false, throws: false }).trim() || general(value);
}

interface Style {
  format(value: number): string;
  isStruck: boolean;
  /** Whether the number format shows nothing, as `;;;` does. */
  isHidden: boolean;
}

const PLAIN: Style = { format: general, isStruck: false, isHidden: false };

function stylesOf(sheet: Element | undefined, dayOffset: number): Style[] {
  const patterns = new Map<number, string | undefined>(BUILT_IN);
  for (const { attributes } of descendants(child(sheet, "numFmts"), "numFmt")) {
    patterns.set(Number(attributes.numFmtId), attributes.formatCode);
  }
  const fonts = descendants(child(sheet, "fonts"), "font");
  return descendants(child(sheet, "cellXfs"), "xf").map(({ attributes: { numFmtId, fontId } }) => {
    const pattern = patterns.get(Number(numFmtId));
    const isHidden = /^("")?(;("")?){3}$/.test(pattern ?? "");
    return { format: formatter(pattern, dayOffset), isStruck: isStruck(fonts[Number(fontId)]), isHidden };
  });
}

export function readCells(file: OfficeFile, path: string, workbook: Element): Cells {
  const strings: TextRun[][] = [];
  const stringsPath = file.targetOf(path, "sharedStrings");
  if (stringsPath !== undefined) file.forEach(stringsPath, ["si"], (item) => strings.push(runsOf(item)));
  const dayOffset = isTrue(child(workbook, "workbookPr")?.attributes.date1904) ? DAYS_FROM_1900_TO_1904 : 0;
  const [styleSheet] = file.related(path, "styles", "styleSheet");
  const styles = stylesOf(styleSheet, dayOffset);

  function contentOf(cell: Element, style: Style): string | TextRun[] {
    const { t: type = "n" } = cell.attributes;
    if (type === "inlineStr") return runsOf(child(cell, "is"));
    const value = child(cell, "v")?.text ?? "";
    if (value === "") {
      // A program that writes formulas often saves no result. An empty text result is a result.
      const formula = child(cell, "f")?.text;
      return formula && !(type === "str" && child(cell, "v")) ? `=${formula}` : "";
    }
    if (type === "s") return strings[Number(value)] ?? "[value missing]";
    if (type === "b") return isTrue(value) ? "TRUE" : "FALSE";
    return type === "n" && Number.isFinite(Number(value)) ? style.format(Number(value)) : value;
  }

  return {
    ruleStrikes: descendants(styleSheet, "dxf").map((look) => isStruck(child(look, "font"))),
    textOf(cell) {
      const style = styles[Number(cell.attributes.s ?? 0)] ?? PLAIN;
      const value = contentOf(cell, style);
      if (value === "") return "";
      const runs = typeof value === "string" ? [{ text: value }] : value;
      const text = markedText(runs.map((run) => ({ isStruck: style.isStruck, ...run })));
      return style.isHidden ? labelled("hidden", text) : text;
    },
  };
}
