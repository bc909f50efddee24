"""An HTTP listener on loopback, as a notification channel."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def listening():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            listener.open.wait()
            if (status := listener.status) == 200:
                listener.received.append(body)
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    listener.received, listener.status, listener.open = [], 200, threading.Event()
    listener.open.set()
    listener.channels = {"hook": f"json://user:hunter2secret@127.0.0.1:{listener.server_port}/in"}
    listener.titles = lambda: [each["title"] for each in listener.received]
    threading.Thread(target=listener.serve_forever, args=[0.01]).start()
    try:
        yield listener
    finally:
        listener.open.set()
        listener.shutdown()
        listener.server_close()
