#!/usr/bin/env python3
"""Tries a mailwarden binary's demo with the official Python client and the MCP conformance suite, on loopback."""

import argparse
import asyncio
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from stdio_client import START_SECONDS, ServerError, ask_for_tools, bare_environment

try:
    import httpx2  # type: ignore[import-not-found, unused-ignore]
    import mcp  # type: ignore[import-not-found, unused-ignore]
    from mcp.client.streamable_http import streamable_http_client  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    sys.exit("interop.py: The official client is missing or too old. Run: pip install mcp==2.4.1")

CONFORMANCE = "@modelcontextprotocol/conformance@0.1.16"
# The others call tools, prompts and resources of the suite's own sample server, or need an optional capability.
SCENARIOS = ["server-initialize", "ping", "tools-list", "prompts-list", "dns-rebinding-protection"]
CHECK_SECONDS = 120

Mode = Literal["auto", "legacy"]
MODES: list[Mode] = ["auto", "legacy"]


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise ServerError(otherwise)


@contextmanager
def listening(command: list[str], env: dict[str, str]) -> Iterator[str]:
    """A server on a free loopback port, as its URL."""
    env = env | {"MAILWARDEN_HOST": "127.0.0.1", "PORT": "0"}
    with subprocess.Popen([*command, "--http"], env=env, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        watchdog = threading.Timer(START_SECONDS, server.kill)
        watchdog.start()
        try:
            urls = (found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+/mcp", line)))
            url = next(urls, "")
            watchdog.cancel()
            expect(url, "The server did not listen. Run it with --demo --http to see why.")
            yield url
        finally:
            server.kill()


async def triage(server: Any, mode: Mode, tools: list[str]) -> str:
    """A short session. The client itself checks each result against its tool's output schema."""
    async with asyncio.timeout(CHECK_SECONDS), mcp.Client(server, mode=mode) as client:

        async def call(tool: str, **arguments: object) -> Any:
            result = await client.call_tool(tool, arguments)
            expect(not result.is_error, f"{tool} failed: {result.content}")
            return result.structured_content

        async def newest_in_inbox() -> Any:
            return (await call("search", query="in:inbox", maxResults=1))["threads"][0]["threadId"]

        expect([tool.name for tool in (await client.list_tools()).tools] == tools, "The tool list differs.")
        for prompt in (await client.list_prompts()).prompts:
            expect((await client.get_prompt(prompt.name)).messages, f"The prompt {prompt.name} is empty.")
        for tool in ["get_profile", "list_labels", "list_filters", "list_snoozed"]:
            await call(tool)
        thread = await newest_in_inbox()
        expect((await call("get_thread", threadId=thread))["messages"], "The thread is empty.")
        archived = await call("archive", threadId=thread)
        expect(await newest_in_inbox() != thread, "The archived thread is still in the inbox.")
        await call("undo", undoId=archived["undoId"])
        expect(await newest_in_inbox() == thread, "The thread did not come back.")
        expect((await client.call_tool("get_thread", {"threadId": "../x"})).is_error, "A bad id was accepted.")
        return f"revision {client.protocol_version}, {len(tools)} tools"


async def triage_over_http(url: str, token: str, mode: Mode, tools: list[str]) -> str:
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http:
        return await triage(streamable_http_client(url, http_client=http), mode, tools)


def official_client(command: list[str], env: dict[str, str]) -> None:
    tools, token = ask_for_tools(command, env), secrets.token_hex()
    for mode in MODES:
        child = mcp.StdioServerParameters(command=command[0], args=command[1:], env=env)
        print(f"ok    Python client, stdio: {asyncio.run(triage(child, mode, tools))}")
        with listening(command, env | {"MAILWARDEN_TOKEN": token}) as url:
            print(f"ok    Python client, HTTP: {asyncio.run(triage_over_http(url, token, mode, tools))}")


def conformance(command: list[str], env: dict[str, str], folder: str) -> bool:
    npm = shutil.which("npm")
    if not npm:
        raise ServerError("npm is missing. Install Node 22 or later.")
    # Installed once, because npx would ask the registry again for each scenario.
    subprocess.run([npm, "install", "--silent", "--ignore-scripts", "--prefix", folder, CONFORMANCE], check=True)
    program = str(Path(folder, "node_modules", ".bin", "conformance"))
    passed = True
    # The suite has no way to send a token.
    with listening(command, env | {"MAILWARDEN_ALLOW_NO_TOKEN": "1"}) as url:
        for scenario in SCENARIOS:
            suite = [program, "server", "--url", url, "--scenario", scenario]
            run = subprocess.run(suite, cwd=folder, capture_output=True, text=True, timeout=CHECK_SECONDS, check=False)
            counts = re.search(r"Passed: ([1-9]\d*/\d+), 0 failed", run.stdout)
            if run.returncode == 0 and counts:
                print(f"ok    Conformance, {scenario}: {counts[1]} checks")
            else:
                print(f"FAIL  Conformance, {scenario} (it needs Node 22 or later):\n{run.stdout}{run.stderr}")
                passed = False
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the mailwarden binary")
    command = [str(parser.parse_args().binary.resolve()), "--demo"]
    try:
        with tempfile.TemporaryDirectory() as folder:
            official_client(command, bare_environment(folder))
            sys.exit(0 if conformance(command, bare_environment(folder), folder) else 1)
    except (OSError, ServerError, subprocess.SubprocessError) as fault:
        sys.exit(f"interop.py: {fault}")


if __name__ == "__main__":
    main()
