"""Sends a call, and sends the very same one again if the answer is lost."""

import json
import os
import re
import time
import weakref
from contextlib import suppress

import httpx

from ..exchange.messages import ENV_PREFIX
from ..exchange.values import plain_value
from ..model.errors import AutomationError
from ..model.json_values import JsonObject, too_deep
from ..model.operations import API_PATH, CALLER_HEADER
from ..runtime_files import ServerCard
from .discovery import find_server

RETRY_DELAYS = (0.2, 0.5, 1.0)
TIMEOUT = httpx.Timeout(420, connect=5)  # `run` may wait for 300 s.
# The address that Jupyter prints or shows has a page in it. A hub's user may be named `lab`.
_PAGE = re.compile(r"(?<!/user)/(lab|tree|notebooks)(/.*)?$")


class Transport:
    def __init__(
        self,
        url: str | None,
        token: str | None,
        *,
        root: str | None = None,
        may_guess: bool = True,
        occurrence_id: str | None = None,
    ) -> None:
        self._headers = {"Content-Type": "application/json"}
        if caller := occurrence_id or os.environ.get(f"{ENV_PREFIX}OCCURRENCE_ID"):
            self._headers[CALLER_HEADER] = caller
        self.card = find_server(root, may_guess=may_guess) if url is None else None
        self._use(_to_local(self.card) if self.card else _to_remote(url or "", token))

    def _use(self, http: httpx.Client) -> None:
        self._http = http
        weakref.finalize(self, http.close)  # Nobody closes the client that `schedule` makes.

    @property
    def root(self) -> str | None:
        """Known only for a server found on this machine."""
        return self.card["root"] if self.card else None

    @property
    def address(self) -> str:
        return str(self._http.base_url)

    def call(self, action: str, arguments: JsonObject) -> JsonObject:
        return self.send("call", {"action": action, "params": arguments})

    def send(self, route: str, content: JsonObject | None = None) -> JsonObject:
        """A POST or, with no content, a GET. Returns the reply's data."""
        body = None if content is None else _encode(content)
        for delay in RETRY_DELAYS:
            try:
                return self._request(route, body)
            except AutomationError as error:
                if error.code == "server_unavailable":
                    time.sleep(delay)
                    self._follow_restart()
                elif not (error.code == "forbidden" and self._follow_restart()):
                    raise
        return self._request(route, body)

    def close(self) -> None:
        self._http.close()

    def _follow_restart(self) -> bool:
        """A server that starts again has a new secret, and perhaps another port."""
        with suppress(AutomationError):
            if self.card and (card := find_server(self.root)) != self.card:
                self._http.close()
                self.card = card
                self._use(_to_local(card))
                return True
        return False

    def _request(self, route: str, body: str | None) -> JsonObject:
        try:
            response = self._http.request(
                "POST" if body else "GET",
                f"{API_PATH}/{route}",
                content=body,
                headers=self._headers,
            )
        except httpx.HTTPError as error:
            raise AutomationError(
                "server_unavailable",
                f"The server at {self.address} does not answer: {str(error).rstrip('.')}. "
                "Start it with `jupyter lab` or `jupyter automation serve`.",
            ) from None
        try:
            reply = response.json()
            if reply["ok"]:
                return dict(reply["data"])
            refusal = reply["error"]
            raise AutomationError(refusal["code"], refusal["message"], refusal.get("details"))
        except (ValueError, KeyError, TypeError):
            raise AutomationError("server_unavailable", self._why_not(response)) from None

    def _why_not(self, response: httpx.Response) -> str:
        """A hub answers for a server that is stopped, and a proxy for one that has just gone."""
        if "/user/" in self.address and self._is_left_to_hub():
            return f"The hub has no running server at {self.address}. Start it from the hub's page."
        if response.status_code in (502, 503, 504):
            return (
                f"The server at {self.address} does not answer its proxy ({response.status_code}). "
                "Start it, or wait until it has started."
            )
        return (
            f"{self.address} answered {response.status_code}, not as jupyter-automation does. "
            "Check the URL, and that the package is installed there."
        )

    def _is_left_to_hub(self) -> bool:
        """By a GET, since to a POST a hub says only that it has no XSRF token."""
        try:
            answer = self._http.get("api", timeout=5)
        except httpx.HTTPError:
            return False
        return answer.status_code == 424 or "/hub/user/" in answer.headers.get("Location", "")


def _to_local(card: ServerCard) -> httpx.Client:
    return httpx.Client(
        base_url=card["url"],
        headers={"Authorization": f"Automation {card['secret']}"},
        # The server is on this machine, and its certificate is for its public name.
        transport=httpx.HTTPTransport(uds=card["unix_socket"], verify=False),
        trust_env=False,
        timeout=TIMEOUT,
    )


def _to_remote(url: str, token: str | None) -> httpx.Client:
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise AutomationError(
            "invalid_request", "url: This is not a server's address. Give http://host:port."
        )
    token = token or address.params.get("token") or os.environ.get("JUPYTER_AUTOMATION_TOKEN", "")
    if not re.fullmatch(r"[ -~]*", token := token.strip()):
        raise AutomationError(
            "invalid_request", "token: This holds a character that no token has. Copy it again."
        )
    base = _PAGE.sub("", address.raw_path.decode().partition("?")[0]).rstrip("/")
    return httpx.Client(
        base_url=f"{address.scheme}://{address.netloc.decode()}{base}/",
        headers={"Authorization": f"token {token}"} if token else {},
        timeout=TIMEOUT,
    )


def _encode(call: JsonObject) -> str:
    try:
        return json.dumps(call, default=plain_value, allow_nan=False)
    except RecursionError:
        raise too_deep("The request") from None
    except TypeError as error:
        raise AutomationError("invalid_request", str(error)) from None
    except ValueError:
        raise AutomationError(
            "invalid_request", "JSON cannot hold NaN, infinity or a cycle. Use None instead."
        ) from None
