const TIMING = /^(?:00:(?=\d\d:))?([\d:]{4,12})[.,]\d{1,3} +-->/;
const SPEAKER = /<v(?:\.[\w.-]{1,64})? ([^<>]{1,200})>/g;
const TAG = /<[^<>]{0,200}>/g;

/** WebVTT captions as one line for each cue, after the time at which it starts. */
export function captionLines(vtt: string): string {
  const cues = vtt.replace(/\r\n?/g, "\n").split("\n\n");
  const lines = cues.flatMap((cue) => {
    const rows = cue.split("\n");
    const timing = rows.findIndex((row) => TIMING.test(row));
    if (timing < 0) return [];
    const words = rows
      .slice(timing + 1)
      .map((row) => row.replace(/^- /, "").replace(SPEAKER, "$1: ").replace(TAG, ""))
      .join(" ")
      .replaceAll("&lt;", "<")
      .replaceAll("&gt;", ">")
      .replaceAll("&amp;", "&")
      .trim();
    return words ? [`${TIMING.exec(rows[timing] ?? "")?.[1]} ${words}`] : [];
  });
  return lines.join("\n");
}
