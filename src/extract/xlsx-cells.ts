import { format, getFormatDateInfo, isValidFormat } from "numfmt";
import {
  child,
  descendants,
  type Element,
  isTrue,
  type OfficeFile,
  type Relationship,
  targetOfType,
} from "./office.js";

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

/** A string's runs, without its phonetic guide. Excel writes a control character as `_x000D_`. */
export const stringOf = (element: Element | undefined): string =>
  descendants(element, "t", "rPh")
    .map(({ text, name }) => (name === "t" ? text : ""))
    .join("")
    .replace(/_x([0-9A-F]{4})_/g, (_escape, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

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

/** By the index of a cell's style. */
function numberFormats(file: OfficeFile, path: string | undefined, dayOffset: number): ((value: number) => string)[] {
  const lists = file.all(path, "numFmts", "cellXfs");
  const patterns = new Map<number, string | undefined>(BUILT_IN);
  for (const { attributes } of lists.flatMap((list) => descendants(list, "numFmt"))) {
    patterns.set(Number(attributes.numFmtId), attributes.formatCode);
  }
  return lists
    .flatMap((list) => descendants(list, "xf"))
    .map(({ attributes }) => formatter(patterns.get(Number(attributes.numFmtId)), dayOffset));
}

/** Returns the function that gives the text of a cell of this workbook. */
export function cellReader(file: OfficeFile, workbook: Element, links: Relationship[]): (cell: Element) => string {
  const strings: string[] = [];
  const stringsPath = targetOfType(links, "sharedStrings");
  if (stringsPath !== undefined) file.forEach(stringsPath, ["si"], (item) => strings.push(stringOf(item)));
  const dayOffset = isTrue(child(workbook, "workbookPr")?.attributes.date1904) ? DAYS_FROM_1900_TO_1904 : 0;
  const formats = numberFormats(file, targetOfType(links, "styles"), dayOffset);

  return (cell) => {
    const { t: type = "n", s: style = "0" } = cell.attributes;
    if (type === "inlineStr") return stringOf(child(cell, "is"));
    const value = child(cell, "v")?.text ?? "";
    if (value === "") {
      // A program that writes formulas often saves no result. An empty text result is a result.
      const formula = child(cell, "f")?.text;
      return formula && !(type === "str" && child(cell, "v")) ? `=${formula}` : "";
    }
    if (type === "s") return strings[Number(value)] ?? "[value missing]";
    if (type === "b") return isTrue(value) ? "TRUE" : "FALSE";
    if (type !== "n" || !Number.isFinite(Number(value))) return value;
    return (formats[Number(style)] ?? general)(Number(value));
  };
}
