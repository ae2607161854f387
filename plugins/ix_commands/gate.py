"""Stand between MCP clients and a server, and pass on only the calls that a contract allows."""

import argparse
import errno
import os
import re
import shutil
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ix.contract import Contract
from ix.errors import IXError, quoted
from ix.gate.keeper import Keeper, is_tool_name, warn
from ix.gate.stdio import cannot_start, serve
from ix_commands._flags import (
    add_caller,
    add_contract,
    add_observe,
    add_receipt_key,
    add_state,
    given_caller,
    given_contract,
)

if TYPE_CHECKING:
    from ix.gate.http.remote import Remote

SERVER_TOKEN = "IX_SERVER_TOKEN"

_WITHOUT_TOKENS = (
    "without --tokens, any program on this machine may call. Each 2025 session has a history of "
    "its own, which a client sheds by reconnecting; all 2026 clients share one history"
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "ix gate CONTRACT [options] (-- COMMAND [ARG...] | --url URL)"
    add_contract(parser)
    help = "what the contract puts before this server's tool names, such as mcp__fs__"
    parser.add_argument("--prefix", metavar="P", default="", help=help)
    add_state(parser, "keep receipts, history and approvals here")
    add_receipt_key(parser)
    add_caller(parser)
    add_observe(parser)
    http = parser.add_argument_group("HTTP")
    help = f"the server, if it speaks HTTP; ${SERVER_TOKEN} is sent as the gate's bearer token"
    http.add_argument("--url", metavar="URL", help=help)
    help = "send the server this header, with the value of that environment variable"
    http.add_argument("--header-env", metavar="NAME=VAR", action="append", default=[], help=help)
    help = "serve many clients at /mcp, in place of one on stdio"
    http.add_argument("--listen", metavar="[HOST:]PORT", type=_address, help=help)
    help = "who may connect: the file that `ix token` writes"
    http.add_argument("--tokens", metavar="FILE", type=Path, help=help)
    help = "also accept requests with this Origin header"
    http.add_argument("--allow-origin", metavar="URL", action="append", default=[], help=help)
    # With "+", argparse would drop a `--` from the server's own words, as in `npm exec -- ...`.
    help = "the server, after --, if it speaks stdio"
    server = parser.add_argument("server", metavar="COMMAND", nargs=argparse.PARSER, help=help)
    server.required = False


def main(args: argparse.Namespace) -> int:
    command = args.server[args.server[0] == "--" :] if args.server else []
    _check_flags(args, command)
    caller, contract = given_caller(args), given_contract(args)
    remote = None if command else _remote(args)
    if args.state is None and not (contract.needs_state or args.observe):
        warn("no --state was given, so no receipts are kept")
    if args.listen:
        return _listen(args, contract, command, remote)
    with closing(Keeper(contract, args.state, args.key, observe=args.observe)) as keeper:
        if remote is None:
            return serve(keeper, args.prefix, caller, command)
        import asyncio  # Here and below, since a gate on stdio alone needs none of this.

        from ix.gate.http.bridge import Bridge

        return asyncio.run(Bridge(keeper, args.prefix, caller, remote).run())


def _check_flags(args: argparse.Namespace, command: list[str]) -> None:
    if args.prefix and not is_tool_name(args.prefix):
        raise IXError("--prefix must be the plain start of a tool's name")
    if bool(command) == (args.url is not None):
        raise IXError("name one server: either `-- COMMAND` or `--url URL`")
    if command and command[0].startswith(("http://", "https://")):
        raise IXError("put --url before a server's address")
    if args.header_env and command:
        raise IXError("--header-env is for the server at --url")
    if (args.tokens or args.allow_origin) and not args.listen:
        raise IXError("--tokens and --allow-origin are for the clients of --listen")
    if args.tokens and (args.session or args.user):
        raise IXError("each token names its user and session, so leave out --user and --session")


def _remote(args: argparse.Namespace) -> "Remote":
    from ix.gate.http.headers import FIELD_NAME
    from ix.gate.http.remote import Remote

    has_token = os.environ.get(SERVER_TOKEN)
    credentials = {"authorization": f"Bearer {_secret(SERVER_TOKEN)}"} if has_token else {}
    for given in args.header_env:
        name, _, variable = given.partition("=")
        if not (FIELD_NAME.fullmatch(name) and variable in os.environ):
            # It is not quoted, since the secret itself may have been given.
            raise IXError("--header-env takes NAME=VAR, where VAR names a variable that is set")
        credentials[name.lower()] = _secret(variable)
    return Remote(args.url, credentials)


def _secret(variable: str) -> str:
    value = os.environ[variable].strip()
    if not (value and value.isascii() and value.isprintable()):
        raise IXError(f"${variable} must be one line of ASCII")
    return value


def _listen(
    args: argparse.Namespace, contract: Contract, command: list[str], remote: "Remote | None"
) -> int:
    import asyncio

    from ix.gate.http import listen
    from ix.gate.http.app import App
    from ix.gate.http.child import ChildLink
    from ix.gate.http.door import Door, is_loopback
    from ix.gate.http.link import Link
    from ix.gate.http.tokens import Tokens
    from ix.gate.listing import Listing

    def open_link(has_session: bool) -> Link:
        return remote.link() if remote else ChildLink(command, has_session=has_session)

    host, port = args.listen
    if not (args.tokens or is_loopback(host)):
        raise IXError(f"other machines can reach {host}, so give --tokens; `ix token` makes them")
    if command and not shutil.which(command[0]):
        raise cannot_start(command[0], OSError(errno.ENOENT, "no such program"))
    door = Door(args.tokens and Tokens(args.tokens), given_caller(args), args.allow_origin)
    with (
        listen.bind(host, port) as listener,
        closing(Keeper(contract, args.state, args.key, observe=args.observe)) as keeper,
    ):
        if not args.tokens:
            shared = "without --tokens, all clients share the history of --session"
            warn(shared if args.session else _WITHOUT_TOKENS)
        elif not is_loopback(host):
            warn("tokens and calls travel in clear, so put a TLS proxy in front of the gate")
        warn(f"listening at {listen.url_of(listener)}")
        app = App(Listing(keeper, args.prefix), door, open_link)
        asyncio.run(listen.serve_until_signalled(app, door, listener))
    return 0


def _address(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]*)):)?([0-9]{1,5})", text.strip())
    if not found or int(found[3]) > 65535:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not PORT or HOST:PORT")
    return found[1] or found[2] or "127.0.0.1", int(found[3])
