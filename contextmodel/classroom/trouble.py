"""A line that the server writes and the projector reads. Its room is taken before a disk fills."""

import sys
from pathlib import Path

_ROOM = 600


class TroubleBoard:
    def __init__(self, path: Path) -> None:
        self.path, self._posted = path, dict[str, str]()

    def create(self) -> None:
        self.path.write_bytes(b" " * _ROOM)

    def post(self, topic: str, words: str) -> None:
        """Empty words take a topic's trouble down."""
        if self._posted.get(topic, "") != words:
            self._posted[topic] = words
            if words:
                print(f"contextmodel: {words}", file=sys.stderr, flush=True)
            with self.path.open("r+b") as file:
                file.write(" ".join(self._posted.values()).encode()[:_ROOM].ljust(_ROOM))

    def read(self) -> str:
        return self.path.read_bytes().decode(errors="ignore").strip()
