export interface Row {
  name: string;
  perMinute: number;
  /** The latency tail alone. */
  unlimited?: boolean;
  readAccount?: boolean;
  /** What one more person's agent does all the while. */
  beside?: "reads" | "search";
  /** Two servers on PostgreSQL, which take the calls in turn. */
  replicas?: boolean;
  /** 200,000 accounts, and every request comes from one channel of 5,000. */
  large?: boolean;
  target: { measure: "answered" | "everyStep"; percent: number } | { measure: "answeredPerMinute"; least: number };
}

const target = { measure: "answered", percent: 99 } as const;

export const ROWS: Row[] = [
  { name: "team", perMinute: 12, target },
  { name: "account", perMinute: 8, readAccount: true, target },
  { name: "greedy", perMinute: 6, beside: "reads", target },
  { name: "overload", perMinute: 30, target: { measure: "answeredPerMinute", least: 10 } },
  { name: "tail", perMinute: 12, unlimited: true, target: { measure: "everyStep", percent: 98 } },
  { name: "replicas", perMinute: 12, replicas: true, target },
  { name: "large", perMinute: 12, large: true, replicas: true, target },
  { name: "search", perMinute: 6, beside: "search", target },
];
