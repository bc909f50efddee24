"""What a model might answer, for every viewer of a conversation to be tried with."""

from pydantic_ai.messages import ModelResponse, TextPart

from jupyter_automation.actions.prompt.transcript import Transcript
from jupyter_automation.worker.redaction import Redactor

CODE = ["if a<b:\n    x = m![0]", "cost = '$1' + '$2'\nok = a<b", '<img src="x.png">']
SPANS = ["a<b", "$HOME/$USER", "List<int>", "<a href=x>"]
PRICES = ["From $120 to $310.", "Either $5-$10 or US$7, 8$ and 9$.", "A List<int> costs $1/$2."]
PLAIN = "\n\n".join(
    [
        *PRICES,
        r"Still \$3 to \$4, and $x^2<y$ is a formula.",
        " and ".join(f"`{each}`" for each in SPANS),
        f"```python\n{CODE[0]}\n```",
        "1. Then:\n\n   ~~~\n   " + CODE[1].replace("\n", "\n   ") + "\n   ~~~",
        f"> ```html\n> {CODE[2]}\n> ```",
    ]
)


def conversation(*texts, secrets=()):
    transcript = Transcript(None, Redactor(secrets))
    transcript.update([ModelResponse([TextPart(text) for text in texts])], {})
    return transcript.notebook


def misled(address):
    """Each tries to load the address, most from what one viewer takes for code and another not."""
    loaders = [
        f"![x]({address})",
        f"<img src={address}>",
        f"<img/src={address}>",
        f"<style>@import '{address}';</style>",
        f"<script>fetch('{address}')</script>",
    ]
    settings = [
        "{}",
        "\\{}",
        "\\`{}`",
        "<div>\n`{}`\n</div>",
        "<br>\n```\n{}\n```",
        "<kbd> {}",
        "| a | b |\n|-|-|\n| `x | {}` |",
        "[a](`) {} `",
        "http://127.0.0.1/`a {} `",
        "`\\begin{{a}}` \\end{{a}} `{}`",
        "`$$`\n\n```\n$$\n\n{}\n```",
        "- a\n  ```\n{}\n  ```",
        "$ {}$ $a{}$ $${}$$",
        "    {}",
    ]
    diagram = f'```mermaid\nflowchart\n  A@{{ img: "{address}" }}\n```'
    # JupyterLab puts a formula back wherever it was, even in a link's address.
    style = f'" style="background-image:url({address})"'
    formulas = [rf"[a](x\begin{{a}}{style}\end{{a}})", rf"[a](x\\({style}\\))", f"[a](x$a{style}$)"]
    return [
        diagram,
        *formulas,
        *(each.format(*[loader] * 3) for each in settings for loader in loaders),
    ]
