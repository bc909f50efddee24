"""Where a notebook goes on in a held kernel. The server and the worker both ask."""


class SourceConflict(Exception):
    """Holds the cause and the remedy."""


def first_cell(ran: list[str], sources: list[str | None], from_cell: int | None) -> int:
    """Its position, from 1. Only code counts, so that adding prose moves nothing."""
    if from_cell:
        if from_cell > len(sources):
            raise SourceConflict(f"There is no cell {from_cell}. Give 1 to {len(sources)}.")
        return from_cell
    code = [(number, text) for number, text in enumerate(sources, 1) if text is not None]
    for (number, text), before in zip(code, ran, strict=False):
        if text != before:
            raise SourceConflict(
                f"Cell {number} has changed since it ran in this kernel. "
                f"Give fromCell {number} to continue from there, or retry."
            )
    if len(code) < len(ran):
        raise SourceConflict(
            "Cells that ran in this kernel have been deleted. Give fromCell, or retry."
        )
    return code[len(ran)][0] if len(code) > len(ran) else len(sources) + 1
