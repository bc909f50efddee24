"""A script that says whether a model can be used here. It sends the model no request.

It runs apart from the server, to which a provider's library would add seconds and 100 MB.
"""

import json
import re
import sys


def probe(name: str) -> dict[str, object]:
    try:
        from pydantic_ai.models import infer_model
    except ImportError:
        remedy = "Run: pip install 'jupyter-automation[prompts]'"
        return {"problem": f"Prompts need the extra `prompts`. {remedy}"}
    try:
        profile = infer_model(name).profile
    except Exception as error:
        return {"problem": f"The model {name!r} cannot be used: {_explain(error)}"}
    return {"thinks": profile.get("supports_thinking") or profile.get("thinking_always_enabled")}


def _explain(error: Exception) -> str:
    text = " ".join(str(error).split())
    if variable := re.search(r"[Ss]et the `(\w+)` environment variable", text):
        return f"the server has no {variable[1]}. Set that variable, and restart the server."
    if text.startswith("Unknown model"):
        return (
            "there is no such provider. Use one of pydantic-ai's, such as anthropic, openai, "
            "google or ollama, or openai-chat for a compatible server."
        )
    return text[:500]


if __name__ == "__main__":
    print(json.dumps(probe(sys.argv[1])))
