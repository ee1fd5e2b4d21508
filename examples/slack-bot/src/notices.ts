/** All that the bot says in its own words. */
export const NOTICES = {
  waiting: "Slack is slow just now. I'll keep trying.",
  later: "I couldn't check with Slack just now. Nothing is lost: please ask again in a minute.",
  failed: "I can't answer right now. Please ask again in a minute.",
  askInDm: "I can't post that answer here. Ask me in a DM.",
  withheld: "I can't post that answer, and I have forgotten this conversation. Please ask again.",
  afresh: "I can't use what was said here before, so I'm starting afresh.",
  afreshHere: "I can't use what was said before in this place, so I'm starting afresh. In a DM I can read it for you.",
  changed: "A message that I read has been edited or deleted, so I'm starting afresh.",
};
