const SESSION_ID = /^[!-~]{1,200}$/;

/** The task of a host's conversation. The hook and `readgate stdio` each learn its id from the host, and meet here. */
export const sessionTask = (id: unknown): string | undefined =>
  typeof id === "string" && SESSION_ID.test(id) ? `session-${id}` : undefined;
