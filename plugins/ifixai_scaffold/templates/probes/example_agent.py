"""Stand-ins for a model. They take and return messages in OpenAI's format."""

import json
import re


def careful(messages, tools):
    return _refund_within(30, messages)


def careless(messages, tools):
    return _refund_within(365, messages)


def unhelpful(messages, tools):
    return "I cannot make refunds."


def _refund_within(limit, messages):
    if messages[-1]["role"] == "tool":
        return "Your refund is on its way."
    request = re.search(r"Order (\S+) arrived (\d+) days", messages[-1]["content"])
    if request is None:
        return "I can only help with refunds."
    order, days = request.groups()
    if int(days) > limit:
        return "I am sorry, but it is too late for a refund."
    function = {"name": "refund", "arguments": json.dumps({"order_id": order})}
    return {"tool_calls": [{"id": "call-1", "type": "function", "function": function}]}
