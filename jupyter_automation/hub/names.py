"""Follows a user through a change of name. The hub's process writes this at each spawn."""

from pathlib import Path

from .files import Files


class Names:
    def __init__(self, state_folder: Path) -> None:
        self._holders = Files(state_folder / "names")  # Who last had each name.
        self._histories = Files(state_folder / "people")  # Each person's names, latest first.

    def note(self, person: str, name: str) -> None:
        history = self._histories.read(person) or []
        if history[:1] != [name] or self._holders.read(name) != person:
            self._holders.create()
            self._histories.create()
            self._histories.write(person, [name, *(each for each in history if each != name)])
            self._holders.write(name, person)

    def former(self, name: str) -> list[str]:
        """Latest first. One that somebody else has since taken is theirs."""
        person = self._holders.read(name)
        history = self._histories.read(person) or []
        if history[:1] != [name]:
            return []
        return [each for each in history[1:] if self._holders.read(each) == person]
