import http.client
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from .waiting import PATIENCE_SECONDS

Json = Any


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Json:
        return json.loads(self.body)

    def ok(self) -> Json:
        """The body of an answer that must be a success."""
        assert 200 <= self.status < 300, f"{self.status} {self.body!r}"
        return self.json if self.body else None

    def error(self, status: int, code: str | None = None) -> str:
        """The message of an answer that must be this error."""
        assert self.status == status, f"{self.status} {self.body!r}"
        assert code in (None, self.json["error"]["code"]), self.body
        return str(self.json["error"]["message"])


def with_query(path: str, query: dict[str, object]) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


class Http:
    """A connection a request, so threads may share it. A body is sent as JSON, unless it is bytes."""

    def __init__(self, url: str, secret: str | None = None) -> None:
        self.url, self.secret = url, secret

    def begin(
        self, method: str, path: str, body: Json = None, headers: dict[str, str] | None = None
    ) -> http.client.HTTPConnection:
        """Sends a request whose answer finish() reads later."""
        base = urlsplit(self.url)
        connect = http.client.HTTPSConnection if base.scheme == "https" else http.client.HTTPConnection
        connection: http.client.HTTPConnection = connect(base.netloc, timeout=PATIENCE_SECONDS + 5)
        bearer = {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection.request(method, base.path + path, content, bearer | (headers or {}))
        return connection

    @staticmethod
    def finish(connection: http.client.HTTPConnection) -> Response:
        try:
            answer = connection.getresponse()
            return Response(answer.status, answer.headers, answer.read())
        finally:
            connection.close()

    def request(self, method: str, path: str, body: Json = None, headers: dict[str, str] | None = None) -> Response:
        return self.finish(self.begin(method, path, body, headers))

    def get(self, path: str, **query: object) -> Response:
        return self.request("GET", with_query(path, query))

    def post(self, path: str, body: Json = None) -> Response:
        return self.request("POST", path, body)
