import { bucketStarts, type MethodUse } from "../admin/overview.js";
import { ENDINGS, type Ending, type Request } from "../admin/requests.js";
import { DAY_MS } from "../domain/dates.js";
import { badge, counted, type Html, html, number, table, time } from "./html.js";
import { ENDING_WORDS } from "./names.js";

// Widths are percentages and heights are pixels, so a chart fits any window while its labels keep their size.

const BUCKET_HOURS = 6;
const TRAFFIC_HEIGHT = 150;
const USE_HEIGHT = 44;

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

function bar(index: number, bars: number, style: string, bottom: number, height: number): Html {
  const [y, size] = [bottom - height, height].map((pixels) => pixels.toFixed(1));
  return html`<rect class="${style}" x="${percent((index + 0.12) / bars)}" width="${percent(0.76 / bars)}" y="${y}" height="${size}"/>`;
}

/** A round number at or above `value`, whose half is whole. */
function axisTop(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 2) / 2));
  return Math.max(2, Math.ceil(value / (2 * unit)) * 2 * unit);
}

export const meter = (share: number, style: Ending): Html =>
  html`<svg class="chart" width="100%" height="10" aria-hidden="true"><rect class="track" width="100%" height="10" rx="5"/><rect class="${style}" width="${percent(Math.min(share, 1))}" height="10" rx="5"/></svg>`;

export function trafficChart(requests: Request[], fromMs: number, nowMs: number): Html {
  const starts = bucketStarts(fromMs, fromMs + 7 * DAY_MS - 1, BUCKET_HOURS * 3_600_000);
  const buckets = starts.map((atMs) => ({ atMs, all: 0, allowed: 0, private: 0, shared: 0, refused: 0, delayed: 0 }));
  for (const request of requests) {
    // A server whose clock runs ahead writes past the last bucket.
    const bucket = buckets.findLast(({ atMs }) => atMs <= request.atMs);
    for (const field of ["all", request.ending] as const) if (bucket) bucket[field]++;
  }
  const labels = ENDINGS.map((ending) => ENDING_WORDS[ending][1]);
  const top = axisTop(Math.max(...buckets.map(({ all }) => all)));
  const base = TRAFFIC_HEIGHT + 8;
  const grid = [0, top / 2, top].map((value) => {
    const y = base - (value / top) * TRAFFIC_HEIGHT;
    const label = value.toLocaleString("en-US", { notation: "compact" });
    return html`<line x1="0" x2="100%" y1="${y}" y2="${y}"/><text x="-8" y="${y + 4}" text-anchor="end">${label}</text>`;
  });
  const bars = buckets.map((bucket, index) => {
    let bottom = base;
    const stack = ENDINGS.filter((ending) => bucket[ending] > 0).map((ending) => {
      const height = Math.max(1.5, (bucket[ending] / top) * TRAFFIC_HEIGHT);
      bottom -= height;
      return bar(index, buckets.length, ending, bottom + height, height);
    });
    const from = new Date(bucket.atMs).toISOString().slice(0, 16).replace("T", " ");
    return html`<g><title>From ${from} UTC: ${counted(bucket.all, "request")}</title>${stack}</g>`;
  });
  const days = buckets.map(({ atMs }, index) => {
    if (atMs % DAY_MS !== 0) return undefined;
    const [x, day] = [percent(index / buckets.length), new Date(atMs).toUTCString()];
    const date = html`<tspan class="optional">${day.slice(4, 11)}</tspan>`;
    return html`<line x1="${x}" x2="${x}" y1="${base}" y2="${base + 20}"/><text x="${x}" dx="3" y="${base + 17}">${day.slice(0, 3)}${date}</text>`;
  });
  const rows = buckets
    .filter(({ atMs }) => atMs <= nowMs)
    .map((bucket) => [time(bucket.atMs), ...ENDINGS.map((ending) => number(bucket[ending]))]);
  return html`<div class="axis"><svg class="chart" width="100%" height="${base + 24}" role="img" aria-label="Requests in the last 7 days. The table below has the numbers.">${grid}${bars}${days}</svg></div>
    <details><summary>Show as a table</summary>${table([`${BUCKET_HOURS} hours from`, ...labels], rows)}</details>`;
}

export function useChart({ method, perMinute, peak, limited, buckets }: MethodUse): Html {
  const scale = USE_HEIGHT / Math.max(peak, perMinute);
  const base = USE_HEIGHT + 8;
  const limit = (base - perMinute * scale).toFixed(1);
  const bars = buckets.map(
    (bucket, index) =>
      bucket.peak > 0 &&
      bar(index, buckets.length, bucket.limited > 0 ? "delayed" : "allowed", base, Math.max(1.5, bucket.peak * scale)),
  );
  const says = `Peak ${number(peak)} of ${number(perMinute)} a minute`;
  return html`<figure>
    <figcaption><div class="row spread"><code>${method}</code>${limited > 0 && badge("warn", `${counted(limited, "call")} waited`)}</div><small>${says}</small></figcaption>
    <svg class="chart" width="100%" height="${base + 18}" role="img" aria-label="${method} in the last 24 hours. ${says}">
      <line x1="0" x2="100%" y1="${base}" y2="${base}"/><line class="limit" x1="0" x2="100%" y1="${limit}" y2="${limit}"/>${bars}
      <text x="0" y="${base + 15}">24 h ago</text><text x="100%" y="${base + 15}" text-anchor="end">now</text>
    </svg>
  </figure>`;
}
