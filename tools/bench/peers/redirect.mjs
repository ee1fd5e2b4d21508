// Sends a server that has no address setting to the sandbox, and nowhere else.
const SLACK = "https://slack.com/api/";
const send = globalThis.fetch;

globalThis.fetch = async (url, init) => {
  if (!url.startsWith(SLACK)) throw new Error(`${url} is not Slack's Web API.`);
  return send(process.env.SANDBOX_API_URL + url.slice(SLACK.length), init);
};
