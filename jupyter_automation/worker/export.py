"""`python -m jupyter_automation.worker.export SAVED SOURCE FORMAT…` prints the pages, as JSON."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from .imports import skip_uri_grammar


def html_of(saved: Path, source: Path, kind: str) -> str:
    from nbconvert import HTMLExporter
    from nbformat import from_dict

    is_report = kind == "report"
    exporter = HTMLExporter(
        exclude_input=is_report,
        exclude_input_prompt=is_report,
        exclude_output_prompt=is_report,
        embed_images=True,
    )
    notebook = from_dict(json.loads(saved.read_bytes()))
    metadata = {"name": source.stem, "path": str(source.parent)}
    return str(exporter.from_notebook_node(notebook, {"metadata": metadata})[0])


if __name__ == "__main__":
    skip_uri_grammar()
    with redirect_stdout(sys.stderr):
        pages = {kind: html_of(Path(sys.argv[1]), Path(sys.argv[2]), kind) for kind in sys.argv[3:]}
    print(json.dumps(pages))
