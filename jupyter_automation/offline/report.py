"""What a check found, and what it had to leave to a server."""

from dataclasses import dataclass, field

from ..model.diagnostics import Diagnostic
from ..model.json_values import JsonObject


@dataclass
class Report:
    root: str
    files: list[str] = field(default_factory=list)  # That were checked.
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unchecked: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # Who needs each.

    def add(self, found: list[Diagnostic]) -> None:
        """A notebook or a manifest can be reached from several files."""
        self.diagnostics = [*dict.fromkeys([*self.diagnostics, *found])]

    def leave(self, kind: str, name: str, file: str) -> None:
        if file not in (files := self.unchecked.setdefault((kind, name), [])):
            files.append(file)

    def count(self, severity: str) -> int:
        return sum(each.severity == severity for each in self.diagnostics)

    def to_wire(self) -> JsonObject:
        return {
            "root": self.root,
            "files": self.files,
            "diagnostics": [each.to_wire() for each in self.diagnostics],
            "unchecked": [
                {"kind": kind, "name": name, "files": files}
                for (kind, name), files in sorted(self.unchecked.items())
            ],
        }
