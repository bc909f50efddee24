"""A file to which each notebook of a chaos run adds a line as it starts."""

from pathlib import Path


class Log:
    """Its lines begin with an occurrence's id. Each is read once, however long the file grows."""

    def __init__(self, path: Path) -> None:
        self._path, self._read = path, 0
        self._lines: list[str] = []
        self._occurrences: set[str] = set()

    def lines(self) -> list[str]:
        with self._path.open("a+b") as file:
            file.seek(self._read)
            whole = b"".join(line for line in file if line.endswith(b"\n"))
        self._read += len(whole)
        self._lines += (new := whole.decode().split())
        self._occurrences.update(line.partition("/")[0] for line in new)
        return self._lines

    def occurrences(self) -> int:
        self.lines()
        return len(self._occurrences)
