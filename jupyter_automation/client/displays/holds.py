"""The tables for the operations on a held kernel."""

import os
import shlex
import subprocess
from html import escape
from typing import Any

from ...model import holds
from ..table import Table, fields_table, html_text
from .base import table_of
from .statuses import held_in_words


def console_command(kernel: holds.AttachedKernel) -> str:
    words = ["jupyter", "console", "--existing", kernel.connection_file]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def link_to(kernel: holds.AttachedKernel) -> str:
    address, text = escape(kernel.url), html_text(f"Open {kernel.path} on the held kernel")
    return f'<p><a href="{address}" target="_blank" rel="noopener">{text}</a></p>'


@table_of.register
def _(kernel: holds.AttachedKernel) -> Table[Any]:
    return fields_table(
        held_kernel=held_in_words(kernel.held),
        source=kernel.source_path,
        open=kernel.url,
        console=console_command(kernel),
    )


@table_of.register
def _(reply: holds.SavedEdits) -> Table[Any]:
    verb = "would be written" if reply.dry_run else "written"
    count, source = len(reply.edits), reply.source_path
    lines = [f"{count} edit{'s' * (count != 1)} {verb} to {source}."]
    if not count:
        lines = [f"The working copy has no edit that {source} lacks."]
    if reply.left_out:
        lines.append(f"Cells that were added or deleted stay out of it: {reply.left_out}.")
    if reply.from_cell:
        lines.append(f"Cell {reply.from_cell} differs from what has run, so continue from there.")
    note = "\n".join(lines)
    return Table(reply.edits, list(map(vars, reply.edits)), ["cell", "diff"], note, note=note)
