"""A readgate host that needs only Python's standard library, and a running `readgate serve`.

Try it: python3 host.py U0DANA C0GENERAL "Sum up LINK"
"""

import copy
import json
import os
import sys
import time
import urllib.error
import urllib.request

MAX_MESSAGES = 40
MAX_WAIT_SECONDS = 60


def fetch(url, key, body=None):
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    request = urllib.request.Request(url, body and json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=150) as response:
            return json.load(response)
    except urllib.error.HTTPError as response:
        return json.load(response)


def tools(key, body=None):
    return fetch(os.environ["READGATE_URL"] + "/v1/tools", key, body)


def host(tool, **arguments):
    """Calls a host tool, and again while Slack is busy. Raises if there is no answer in time."""
    given = {name: value for name, value in arguments.items() if value is not None}
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while True:
        result = tools(os.environ["READGATE_HOST_KEY"], {"tool": tool, "arguments": given})
        wait = (result.get("error") or result["data"]).get("retry_after")
        if wait is None and "error" in result:
            raise RuntimeError(result["error"]["message"])
        if wait is None:
            return result
        if time.monotonic() + wait > deadline:
            raise TimeoutError("Slack is busy.")
        time.sleep(wait)


def deliver(outcome, requester, channel):
    """Posts both lists. readgate leaves a list empty when nothing may go that way."""
    posts = [("chat.postMessage", message) for message in outcome["messages"]]
    posts += [("chat.postEphemeral", {**message, "user": requester}) for message in outcome["private_messages"]]
    for method, message in posts:
        api = os.environ.get("READGATE_SLACK_API_URL", "https://slack.com/api/")
        posted = fetch(api + method, os.environ["SLACK_BOT_TOKEN"], {"channel": channel, **message})
        if not posted["ok"]:
            raise RuntimeError(f"{method}: {posted['error']}")


def answer(requester, channel, text, ask_model, saved=None):
    """Answers one message. Returns finish_turn's fields, and the value to pass as `saved` in the next turn."""
    saved = saved or {"memory": None, "history": []}
    begun = host("begin_turn", requester=requester, origin=channel, text=text, memory=saved["memory"], private_answers=True)
    turn = begun["data"]
    history = saved["history"] if turn["history"] == "keep" else []
    question = {"role": "user", "content": [{"type": "text", "text": part} for part in [text, *begun["parts"]]]}

    def call_tool(name, arguments):
        result = tools(turn["key"], {"tool": name, "arguments": arguments})
        return result["error"]["message"] if "error" in result else result["text"]

    try:
        reply = ask_model(turn["instructions"], copy.deepcopy([*history, question]), tools(turn["key"])["tools"], call_tool)
    except Exception:
        host("close_run", run=turn["run"])
        raise
    outcome = host("finish_turn", run=turn["run"], text=reply)["data"]
    deliver(outcome, requester, channel)
    if outcome["deliver"] != "origin":
        return outcome, saved
    history = [*history, question, {"role": "assistant", "content": outcome["text"]}]
    return outcome, {"memory": outcome["memory"], "history": history[-MAX_MESSAGES:]}


def share(outcome, requester, channel):
    """Call this when the requester asks to share a private answer, with the ids from Slack's event."""
    shared = host("share_answer", share=outcome["share"], requester=requester, origin=channel, text=outcome["private_text"])
    deliver(shared["data"], requester, channel)


def repeat_threads(system, messages, tool_list, call_tool):
    """Stands in for your model: it repeats the threads that came with the question."""
    return "\n\n".join(part["text"] for part in messages[-1]["content"][1:]) or "Paste a link to a thread."


if __name__ == "__main__":
    print(answer(*sys.argv[1:4], repeat_threads)[0]["deliver"])
