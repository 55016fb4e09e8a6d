#!/usr/bin/env python3
"""Measures how often Gmail's thread and message indexes call read mail unread, in your own mailbox.

It only reads, fetches no text of any mail, prints counts, and spends at most 3,015 of a minute's 6,000 quota units.
Google's rule for agents is about tools that an AI model drives. This is a script for a person to run.
"""

import argparse
import json
import os
import random
import sys
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

LISTED = 500
SAMPLED = 50
TOKEN_FIELDS = ("client_id", "client_secret", "refresh_token")
ENCRYPTED = (
    "is encrypted. With no passphrase set, run MAILWARDEN_READONLY=1 mailwarden --auth --account probe, "
    "give this script the token.probe.json that it writes, and then run mailwarden --logout --account probe."
)


class ProbeError(Exception):
    """A fault whose message says what to do."""


def read_token(path: Path) -> dict[str, str]:
    try:
        token = json.loads(path.read_bytes())
    except OSError as cause:
        raise ProbeError(f"Cannot read {path}: {cause.strerror}. Run mailwarden --auth, or give the path.") from cause
    except ValueError:
        token = None
    if isinstance(token, dict) and all(isinstance(token.get(field), str) for field in TOKEN_FIELDS):
        return {field: token[field] for field in TOKEN_FIELDS}
    if isinstance(token, dict) and "salt" in token:
        raise ProbeError(f"{path} {ENCRYPTED}")
    raise ProbeError(f"{path} is not a token file. Give the one that mailwarden --auth wrote.")


def exchange(host: str, target: str, headers: dict[str, str], form: str | None = None) -> tuple[int, Any]:
    """Follows no redirect, so that a token goes to this host alone."""
    connection = HTTPSConnection(host, timeout=30)
    try:
        connection.request("POST" if form else "GET", target, form, {"User-Agent": "mailwarden-probe", **headers})
        response = connection.getresponse()
        return response.status, json.loads(response.read() or "{}") if response.status == 200 else {}
    except (OSError, HTTPException, ValueError) as cause:
        raise ProbeError(f"No usable answer from {host}: {cause}. It needs a direct connection.") from cause
    finally:
        connection.close()


def sign_in(token: dict[str, str]) -> str:
    form = urlencode({"grant_type": "refresh_token", **token})
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    status, reply = exchange("oauth2.googleapis.com", "/token", headers, form)
    if "access_token" not in reply:
        raise ProbeError(f"Google did not renew the token (HTTP {status}). Run mailwarden --check.")
    return str(reply["access_token"])


def get(access: str, path: str, **parameters: str | int) -> Any:
    """Empty for mail that has gone since it was listed."""
    target = f"/gmail/v1/users/me/{path}?{urlencode(parameters)}"
    status, reply = exchange("gmail.googleapis.com", target, {"Authorization": f"Bearer {access}"})
    if status not in (200, 204, 404):
        raise ProbeError(f"Gmail answered HTTP {status}. Try again in a minute, or run mailwarden --check.")
    return reply


def measure(access: str, index: str, query: str) -> str:
    """`index` is threads or messages. A hit is false when none of its messages has the UNREAD label."""
    listed = get(access, index, q=query, maxResults=LISTED, fields=f"{index}/id").get(index, [])
    fields = "id,messages(id,labelIds)" if index == "threads" else "id,labelIds"
    sample = random.sample(listed, min(SAMPLED, len(listed)))
    fetched = [get(access, f"{index}/{quote(hit['id'], safe='')}", format="minimal", fields=fields) for hit in sample]
    hits = [hit.get("messages", [hit]) for hit in fetched if hit]
    false = sum(not any("UNREAD" in message.get("labelIds", []) for message in messages) for messages in hits)
    share = f" ({false / len(hits):.0%})" if hits else ""
    return f"{index}.list: {len(listed)} listed, {len(hits)} checked at random, {false} false{share}"


def main() -> None:
    folder = Path(os.environ.get("MAILWARDEN_DIR") or "~/.mailwarden").expanduser()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("token", type=Path, nargs="?", default=folder / "token.json", help="default: %(default)s")
    parser.add_argument("--within", metavar="QUERY", help="narrow is:unread, as with category:updates")
    arguments = parser.parse_args()
    query = f"is:unread ({arguments.within})" if arguments.within else "is:unread"
    try:
        access = sign_in(read_token(arguments.token))
        print(f"The newest hits for {query}, against their live labels:")
        for index in ("threads", "messages"):
            print(measure(access, index, query))
    except ProbeError as fault:
        sys.exit(f"probe_drift.py: {fault}")


if __name__ == "__main__":
    main()
