"""Just enough of an editor to time the language server."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

# A server that never answers is ended after this long.
MOST_SECONDS = 300

Message = dict[str, Any]


class Client:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self.requests = requests
        self.answers = answers
        self.last_id = 0

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Message:
        header = self.answers.readline()
        if not header:
            raise EOFError("the language server has ended")
        self.answers.readline()
        message: Message = json.loads(self.answers.read(int(header.split(b":")[1])))
        return message

    def request(self, method: str, params: Message) -> None:
        """Returns once the request is answered."""
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while "method" in (message := self.receive()) or message["id"] != self.last_id:
            pass

    def open(self, file: Path) -> None:
        document = {"uri": file.as_uri(), "languageId": "terraform", "version": 0, "text": file.read_text()}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def edit(self, file: Path, version: int, text: str) -> list[Message]:
        """The first diagnostics of this version of the file."""
        document = {"uri": file.as_uri(), "version": version}
        params = {"textDocument": document, "contentChanges": [{"text": text}]}
        self.send({"method": "textDocument/didChange", "params": params})
        while True:
            published = self.receive().get("params") or {}
            if document.items() <= published.items():
                diagnostics: list[Message] = published["diagnostics"]
                return diagnostics

    def finish_analysis(self) -> None:
        self.request("tfpayload/finishAnalysis", {})


@contextmanager
def connect(binary: str) -> Iterator[Client]:
    with subprocess.Popen([binary, "--langserver"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(MOST_SECONDS, server.kill)
        watchdog.start()
        try:
            client = Client(server.stdin, server.stdout)
            client.request("initialize", {"capabilities": {}})
            client.send({"method": "initialized", "params": {}})
            yield client
        finally:
            watchdog.cancel()
            server.kill()
