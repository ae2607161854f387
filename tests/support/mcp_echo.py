"""A scripted MCP server. It appends each line that reaches it to the file that it is given.

Tools echo their arguments, except `die` (exits), `hang` (never answers) and `deaf` (ignores the
end of its input and SIGTERM from then on).
"""

import json
import os
import signal
import sys
import time


def main(log):
    is_deaf = False
    print("echo server is up", file=sys.stderr, flush=True)
    for line in sys.stdin.buffer:
        log.write(line)
        message = json.loads(line)
        params = message.get("params", {})
        if params.get("name") == "die":
            os._exit(7)
        if params.get("name") == "deaf":
            is_deaf = True
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if "id" in message and "method" in message and params.get("name") != "hang":
            content = [{"type": "text", "text": json.dumps(params.get("arguments"))}]
            result = {"content": content, "pid": os.getpid()}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
    if is_deaf:
        time.sleep(60)


if __name__ == "__main__":
    with open(sys.argv[1], "ab", buffering=0) as received:
        main(received)
