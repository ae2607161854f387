"""The gate between two streams of lines. It knows nothing of pipes or processes."""

from collections.abc import Callable

from ix.gate.keeper import Caller, Keeper
from ix.gate.lines import encode, server_messages
from ix.gate.listing import Listing
from ix.gate.messages import Message, Rejected, TooLong
from ix.gate.requests import Answered, Client, Requests
from ix.strict_json import LONGEST_MESSAGE

Send = Callable[[bytes], None]


class Relay:
    """One thread may call `from_client` while another calls `from_server`."""

    def __init__(
        self,
        keeper: Keeper,
        prefix: str,
        to_client: Send,
        to_server: Send,
        caller: Caller | None = None,
    ) -> None:
        self.client = Client(Listing(keeper, prefix), caller or Caller())
        self.requests = Requests(self.client)
        self._to_client = to_client
        self._to_server = to_server

    def from_client(self, line: bytes) -> None:
        if message := self.admitted(line):
            self._to_server(encode(message))

    def admitted(self, line: bytes) -> Message | None:
        """What goes to the server for this line. The client is told of a refusal."""
        if line.isspace() and len(line) <= LONGEST_MESSAGE:
            return None
        try:
            message = self.client.read(line)
            self.requests.admit(message)
        except (Answered, Rejected) as stopped:
            if stopped.reply:
                self._to_client(encode(stopped.reply))
            return stopped.for_server if isinstance(stopped, TooLong) else None
        return message

    def from_server(self, line: bytes) -> None:
        for message in server_messages(line):
            self.requests.settle(message)
            self._to_client(encode(message))

    def close(self) -> int:
        """Answer the open requests, now that the server is gone. Gives how many there were."""
        replies = self.requests.close()
        for reply in replies:
            self._to_client(encode(reply))
        return len(replies)
