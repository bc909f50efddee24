"""Scheduled prompts in the browser, against a scripted model on loopback."""

import re

import pytest
from playwright.sync_api import expect

from jupyter_automation.actions.prompt.fields import prompt_path
from tests.browser.lab import button, field, region, row, rule_of
from tests.support.agent import Agent
from tests.support.model import HANG, MODEL, calls, prompting, says
from tests.support.notebooks import cron
from tests.support.server import Server


@pytest.fixture(scope="module")
def server_settings(model):
    return {"env": model.env}


def test_a_prompt_is_drafted_and_edited_through_a_conflict(desk, server):
    panel, file = desk.dashboard(), server.root / prompt_path("morning")
    button(panel, "New").click()
    button(panel, "Prompt").click()
    field(panel, "Key").fill("morning")
    field(panel, "Model").fill("scripted")
    expect(field(panel, "Model")).to_have_accessible_description(re.compile("names no provider"))
    field(panel, "Model").fill(MODEL)
    field(panel, "Thinking level").select_option("High")
    field(panel, "Prompt").fill("What looks wrong?")
    field(panel, "Read automation history").check()
    panel.get_by_text("Limits and output").click()
    field(panel, "Requests at most").fill("5")
    expect(field(panel, "Thinking level")).to_have_accessible_description(
        re.compile("none is sent")
    )
    desk.check_looks("prompt-editor")
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="morning")).to_be_visible()
    action = rule_of(server, "morning")["action"]
    assert (action["thinkingLevel"], action["tools"]) == ("high", ["read_history"])
    assert (action["limits"]["requests"], file.read_text()) == (5, "What looks wrong?")

    button(panel, "Edit").click()
    field(panel, "Title").fill("Morning check")
    file.write_text("Edited as a file.")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(field(panel, "Prompt")).to_have_value("Edited as a file.")
    expect(panel.get_by_text("Applied. morning is active.")).to_be_visible()
    assert file.read_text() == "Edited as a file."

    field(panel, "Prompt").fill(" ")
    expect(panel.get_by_role("alert")).to_contain_text("This is empty.")
    field(panel, "Prompt").fill("Edited in the form.")
    file.write_text("Again as a file.")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.locator(".ja-added")).to_contain_text(["as a file.", "in the form."])
    assert file.read_text() == "Again as a file."
    button(panel, "Replace it with my draft").click()
    expect(panel.get_by_text("Applied. morning is active.")).to_be_visible()
    assert file.read_text() == "Edited in the form."
    button(panel, "Pause").click()
    expect(panel.get_by_text("morning is active.")).to_have_count(0)


def test_tokens_are_shown_live_and_after_a_cancellation(desk, server, model):
    model.follow(calls(("read_file", {"path": "nothing.txt"})), HANG)
    server.call("apply", definition=prompting("slow", tools=["read_files"]), prompt="Read it.")
    server.run("slow", waitSeconds=0)
    panel = desk.dashboard()
    button(panel, "slow").click()
    tokens = panel.get_by_text("15 tokens in 1 request: 10 read, 5 written")
    expect(tokens).to_be_visible()
    button(panel, "Cancel").click()
    expect(panel.frame_locator("iframe").get_by_text("Not finished.")).to_be_visible()
    expect(tokens).to_be_visible()


def test_what_an_agent_does_is_seen_in_the_browser(desk, server, model, tmp_path, request):
    model.follow(says("All is **well**."), says("Because nothing failed."))
    panel, file = desk.dashboard(), server.root / prompt_path("review")
    definition = prompting("review", cron("0 8 * * *", "Europe/Berlin"), thinkingLevel="low")
    listed = row(panel, f"Prompt for {MODEL}")
    with Agent(server.env, server.root) as agent:
        created = agent.call("apply", definition=definition, prompt="Review the night.")
        guard = {"key": "review", "expectedActivationId": created["activationId"]}
        expect(listed).to_be_visible()
        desk.check_looks("prompt-list")
        button(listed, "Prompt review").click()
        expect(desk.page.locator(".jp-FileEditor")).to_contain_text("Review the night.")
        opened = desk.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        assert server.root / opened == file
        desk.dashboard()

        assert [each["key"] for each in agent.call("list")["automations"]] == ["review"]
        seen = agent.call("get", key="review")
        agent.call(
            "update",
            **guard,
            expectedContentHash=seen["contentHash"],
            expectedPromptHash=seen["promptHash"],
            patch={"trigger": cron("15 6 * * *", "Europe/Berlin")},
            prompt="Review last night's runs.",
        )
        agent.call("pause", **guard)
        expect(listed).to_contain_text(re.compile("Paused.*At 06:15"))
        agent.call("resume", **guard)
        button(listed, "review").click()
        expect(panel.get_by_text("Active", exact=True)).to_be_visible()

        agent.call("run", key="review", waitSeconds=90)
        conversation = panel.frame_locator("iframe").locator("body")
        expect(conversation).to_contain_text(re.compile("last night's runs.*All is well", re.S))
        field(panel, "Continue the conversation").fill("Why?")
        button(panel, "Send").click()
        expect(conversation).to_contain_text(re.compile(r"is well.*Why\?.*nothing failed", re.S))
        expect(region(panel, "Selected occurrence")).to_contain_text("15 tokens in 1 request")
        desk.check_looks("conversation")

        history = agent.call("occurrences", key="review")["occurrences"]
        assert history[0]["continues"] == history[1]["occurrenceId"]
        other = Server(server.home, root=tmp_path / "other").start()
        request.addfinalizer(other.stop)
        with Agent(other.env, other.root) as stranger:
            assert stranger.call("list")["automations"] == []
            assert stranger.refusal("get", key="review") == "not_found"

        agent.call("remove", **guard)
        button(panel, "All automations").click()
        expect(panel.get_by_text("No automations yet")).to_be_visible()
        assert agent.call("list")["automations"] == []
        assert agent.call("occurrences", key="review")["occurrences"] == history
        assert file.read_text() == "Review last night's runs."
        assert all((server.root / each["outputPath"]).exists() for each in history)
