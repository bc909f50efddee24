"""What the widgets share: the page asks, and the kernel, which holds the credentials, answers."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython.display import display
from traitlets import Bool, Unicode

from ..client.api import Client
from ..client.table import Table, cell_text
from ..model.errors import AutomationError
from ..model.json_values import JsonObject

_STATIC = Path(__file__).with_name("static")
# Off the kernel's own thread, so that a slow answer never holds up a cell.
_calls = ThreadPoolExecutor(4, "jupyter-automation-widget")


class AutomationWidget(AnyWidget):
    _esm = _STATIC / "widget.js"
    _css = _STATIC / "style.css"
    _component = Unicode().tag(sync=True)
    _is_local = Bool(False).tag(sync=True)  # Whether the page can open the server's files.
    _place = Unicode().tag(sync=True)  # The page's tab, filter and so on, to outlast a reload.

    key = Unicode(help="The automation's key.").tag(sync=True)

    def __init__(self, key: str = "", *, client: Client | None = None, **traits: Any) -> None:
        for name in traits:
            if not self.has_trait(name):
                raise TypeError(f"{type(self).__name__}() takes no argument {name!r}.")
        super().__init__(key=key, **traits)
        self._client = client
        with suppress(AutomationError):  # The page says so when it first asks.
            self._connect()
        self.on_msg(self._receive)

    def _connect(self) -> Client:
        self._client = self._client or Client()
        self._is_local = self._client._transport.root is not None
        return self._client

    def _receive(self, _widget: object, message: JsonObject, _buffers: object) -> None:
        _calls.submit(lambda: self.send({"id": message["id"], "reply": self._answer(message)}))

    def _answer(self, message: JsonObject) -> str:
        """Both are JSON text, since the page's own parser would round large numbers."""
        try:
            call = json.loads(message["body"])
            data = self._connect().call(call["action"], call["params"])
        except Exception as error:
            if not isinstance(error, AutomationError):
                error = AutomationError("internal_error", f"The kernel failed: {error!r}")
            return json.dumps({"ok": False, "error": error.to_wire()})
        return json.dumps({"ok": True, "data": data})

    def _snapshot(self, client: Client) -> Table[Any]:
        """What a reader without a kernel sees."""
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        """Two outputs, since JupyterLab shows only an error for a widget whose kernel has gone.

        The style sheet hides the table while the widget is live.
        """
        data, metadata = self._repr_mimebundle_() or ({}, {})
        display(data, metadata=metadata, raw=True)
        try:
            table = self._snapshot(self._connect())
        except AutomationError as error:
            table = Table([], [], [], error.message)
        note = f"As of {cell_text(datetime.now().astimezone())}. Run the cell for a live view."
        html = f'<div class="ja-snapshot">{table._repr_html_()}<p><i>{escape(note)}</i></p></div>'
        display({"text/html": html, "text/plain": repr(table)}, raw=True)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({f'key={self.key!r}' if self.key else ''})"
