"""A stand-in for a visual model's server, and a store with something to show it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from stage import SMALL, Stage, opened, visit

from scene_reasoning.sim.oracle import Oracle
from scene_reasoning.sim.scenario import Scenario, Shot, Visit


def pictured(folder):
    """A store with one view of a table with a red mug on it."""
    stage = Stage(SMALL)
    stage.put("red", "mug", 0, 0)
    scenario = Scenario("stage", 0, stage.home, [Visit([Shot(0, stage.view(), stage.home.things)])], lens=SMALL)
    with opened(folder, Oracle(scenario).models) as memory:
        visit(memory, *scenario.frames(0))
    return folder


@contextmanager
def server(reply, status=200, gate=None):
    """A chat server on this computer that gives one reply, once the gate is open. Yields its URL and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            if gate:
                gate.wait(20)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.handle_error = lambda *_: None
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}", requests
        finally:
            if gate:
                gate.set()
            running.shutdown()
