"""Starts a mailwarden binary as an MCP client would, apart from the user's own settings and token."""

import json
import os
import subprocess
import threading

START_SECONDS = 30
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}
UP_TO_TOOLS: list[dict[str, object]] = [
    {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
]


class ServerError(Exception):
    """The server did not answer as it should."""


def bare_environment(folder: str) -> dict[str, str]:
    """This process's environment with no mailwarden setting, and with `folder` where the token would be."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("MAILWARDEN_")}
    return kept | {"MAILWARDEN_DIR": folder}


def ask_for_tools(command: list[str], env: dict[str, str]) -> list[str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(START_SECONDS, server.kill)
        watchdog.start()
        try:
            for message in UP_TO_TOOLS:
                os.write(server.stdin.fileno(), json.dumps(message).encode() + b"\n")
                if "id" in message:
                    result = json.loads(server.stdout.readline())["result"]
            return [tool["name"] for tool in result["tools"]]
        except (BrokenPipeError, KeyError, ValueError) as cause:
            raise ServerError("The server did not list its tools. Run the binary to see why.") from cause
        finally:
            watchdog.cancel()
            server.kill()
