import pytest
from jupyter_client.manager import start_new_kernel


@pytest.fixture(scope="module")
def execute(server):
    """Runs a cell in a real kernel in the workspace, and gives what the page would be sent."""
    manager, client = start_new_kernel(env=server.env, cwd=str(server.root), startup_timeout=120)

    def run(source, answer=None):
        def type_secret(request):
            assert request["content"]["password"]
            client.input(answer)

        sent = []
        client.execute_interactive(
            source, output_hook=sent.append, stdin_hook=type_secret, timeout=120
        )
        return Sent(sent)

    run("%load_ext jupyter_automation\nfrom jupyter_automation.widgets import *")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


class Sent:
    def __init__(self, messages):
        self.contents = [
            each["content"] for each in messages if each["msg_type"] != "execute_input"
        ]
        bundles = [each["data"] for each in self.contents if "text/plain" in each.get("data", {})]
        self.html = "".join(each.get("text/html", "") for each in bundles)
        self.text = "".join(each["text/plain"] for each in bundles)
        self.printed = "".join(each.get("text", "") for each in self.contents)
        self.error = "".join(each.get("evalue", "") for each in self.contents)
        self.widgets = sum("application/vnd.jupyter.widget-view+json" in each for each in bundles)
