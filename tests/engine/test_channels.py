"""The channels that users set, against real listeners on loopback."""

import asyncio
import sys

import pytest
from ulid import ULID

from jupyter_automation import AutomationError
from jupyter_automation.service.agent import allowed_actions, dispatch_for_agent
from jupyter_automation.service.request import Asker
from tests.support.manifests import step, write_workflow
from tests.support.notebooks import declaration, with_request_id
from tests.support.rig import HOUR, MINUTE, allow_all
from tests.support.server import free_port
from tests.support.webhook import listening

TELL = [{"when": ["failed"], "channel": "hook"}]
MAIL = "mailto://127.0.0.1?from=a@example.org"


@pytest.fixture
def url(webhook):
    return webhook.channels["hook"]


@pytest.fixture
def dead():
    return f"json://127.0.0.1:{free_port()}"


async def refusal(call):
    with pytest.raises(AutomationError) as refused:
        await call
    return refused.value


async def listed(rig):
    return {each["name"]: each for each in (await rig.call("list_channels"))["channels"]}


async def told(rig):
    """The messages about each occurrence, oldest first."""
    details = [await rig.detail(each) for each in await rig.history()]
    return [message for each in details for message in each["detail"]["notifications"]]


async def complaints(rig):
    findings = (await rig.call("doctor"))["findings"]
    return [
        (each["level"], f"{each['message']} {each['remedy']}")
        for each in findings
        if each["subject"] == "channels" and each["level"] != "ok"
    ]


async def test_a_channel_works_at_once_on_every_server_of_its_workspace(
    make_rig, url, webhook, tmp_path
):
    one, other, elsewhere = make_rig(), make_rig(), make_rig(root=tmp_path / "elsewhere")
    assert "Channels tab" in (await refusal(other.apply(notify=TELL))).message

    reply = await one.call("set_channel", name="hook", url=f" {url}\n")

    assert (reply["service"], reply["replaced"], reply["warnings"]) == ("JSON", False, [])
    await other.apply(notify=TELL)
    await other.finish(await other.start(), "failed")
    assert webhook.titles() == ["job failed"]
    assert (await other.call("status"))["channels"] == ["hook"]
    assert await listed(elsewhere) == await listed(make_rig(owner="another")) == {}
    with listening() as second:
        assert (await one.call("set_channel", name="hook", url=second.channels["hook"]))["replaced"]
        assert (await other.call("test_channel", channel="hook"))["delivered"]
    assert (len(webhook.received), len(second.received)) == (1, 1)


async def test_the_list_says_what_each_is_and_who_uses_it(make_rig, url):
    rig = make_rig(channels={"site": MAIL, "typo": "nothing://x"})
    await rig.call("set_channel", name="hook", url=url)
    await rig.call("set_channel", name="chat", url="https://hooks.slack.com/services/T1/B2/c3")
    await rig.call("set_channel", name="Büro mail", url="mailgun://me@example.org/key")
    await rig.apply("both", notify=[*TELL, *TELL, {"when": "missed", "channel": "site"}])
    await rig.apply("paused", notify=TELL)
    await rig.guarded("pause", "paused")
    await rig.apply("removed", notify=TELL)
    await rig.guarded("remove", "removed")
    await rig.apply("only-in-words", title='"channel":"hook"')

    channels = await listed(rig)

    facts = ("service", "isMail", "isConfigured", "usedBy")
    assert {name: [each[fact] for fact in facts] for name, each in channels.items()} == {
        "Büro mail": ["Mailgun", True, False, []],
        "chat": ["Slack", False, False, []],
        "hook": ["JSON", False, False, ["both", "paused"]],
        "site": ["E-Mail", True, True, ["both"]],
        "typo": [None, False, True, []],
    }
    assert [name for name, each in channels.items() if each["problem"]] == ["typo"]


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"url": "hunter2://hunter2"}, "no such service"),
        ({"url": "hunter2"}, "Start it with its service"),
        ({"url": "slack://hunter2"}, "Check its parts for Slack"),
        ({"url": "https://example.org/hunter2"}, "jsons://"),
        ({"url": "https://hooks.slack.com/services/hunter2"}, "whole address"),
        ({"url": "https://x.webhook.office.com/webhookb2/hunter2"}, "Teams Workflows"),
        ({"url": "json://127.0.0.1/hunter2 json://127.0.0.1/b"}, "several URLs"),
        ({"url": f"{MAIL}&to=b@example.org,hunter2"}, "recipients"),
        ({"url": f"{MAIL}&to=b@example.org hunter2"}, "recipients"),
        ({"url": f"{MAIL}&to=o'hunter2@example.org"}, "recipients"),
        ({"url": "mailto://127.0.0.1?from=o'hunter2@example.org"}, "The sender"),
        ({"url": "json://127.0.0.1/hunter2\nb"}, "line break"),
        ({"url": "json://127.0.0.1/hunter2\0"}, "invisible"),
        ({"url": "json://127.0.0.1/" + "hunter2" * 2000}, "8,192"),
        ({"url": ["json://127.0.0.1/hunter2"]}, "not text"),
        ({"url": " "}, "empty"),
        ({"name": "json://127.0.0.1/hunter2", "url": "hook"}, "not a channel's name"),
    ],
)
async def test_a_bad_url_is_refused_unquoted_and_the_old_one_stays(rig, url, params, cause):
    await rig.call("set_channel", name="hook", url=url)
    refused = await refusal(rig.call("set_channel", **{"name": "hook", **params}))
    assert (refused.code, cause in refused.message) == ("invalid_request", True), refused
    assert "hunter2" not in str(refused.to_wire())
    assert rig.sql("SELECT name, url FROM channels") == [("hook", url)]


async def test_a_url_in_place_of_a_name_is_not_quoted(rig, url):
    refused = await refusal(rig.apply(notify=[{"when": "failed", "channel": url}]))
    assert ("This is a URL" in refused.message, "hunter2" in str(refused.to_wire())) == (
        True,
        False,
    )


async def test_without_apprise_the_extra_is_named(rig, url, monkeypatch):
    await rig.call("set_channel", name="hook", url=url)
    monkeypatch.setitem(sys.modules, "apprise", None)
    refused = await refusal(rig.call("set_channel", name="other", url=url))
    assert (refused.code, "[notify]" in refused.message) == ("dependency_unavailable", True)
    assert "[notify]" in (await listed(rig))["hook"]["problem"]
    await rig.call("remove_channel", name="hook")


async def test_a_request_is_done_once_and_its_receipt_owes_nothing_to_the_url(rig, url, dead):
    first = {"name": "hook", "clientRequestId": str(ULID())}
    reply = await rig.call("set_channel", url=dead, **first)
    assert await rig.call("set_channel", url=dead, **first) == reply
    assert (await refusal(rig.call("set_channel", url=url, **first))).code == "request_conflict"
    await rig.call("set_channel", name="hook", url=url)

    assert await rig.call("set_channel", url=dead, **first) == reply  # Late, it undoes nothing.

    assert rig.sql("SELECT url FROM channels") == [(url,)]
    await rig.call("remove_channel", name="hook")
    await rig.call("set_channel", url=dead, **first)
    assert await listed(rig) == {}
    # With a hash of the URL, a weak password could be guessed long after it was removed.
    rig.sql(
        "DELETE FROM receipts WHERE request_id <> '{clientRequestId}' RETURNING 1".format(**first)
    )
    (before,) = rig.sql("DELETE FROM receipts RETURNING fingerprint")
    await rig.call("set_channel", url=url, **first)
    assert rig.sql("SELECT fingerprint FROM receipts") == [before]


async def test_a_configured_channel_is_never_changed_or_shadowed(make_rig, webhook, dead):
    await make_rig().call("set_channel", name="hook", url=dead)  # Before it was configured.
    rig = make_rig(channels=webhook.channels)
    await rig.apply(notify=TELL)

    assert (await refusal(rig.call("set_channel", name="hook", url=dead))).code == "forbidden"
    assert (await rig.call("test_channel", channel="hook"))["delivered"]
    ((level, complaint),) = await complaints(rig)
    assert (level, "in place of the one that you set" in complaint) == ("warning", True)

    await rig.call("remove_channel", name="hook")  # The user's own.
    assert ((await listed(rig))["hook"]["isConfigured"], await complaints(rig)) == (True, [])
    assert (await refusal(rig.call("remove_channel", name="hook"))).code == "forbidden"


async def test_where_users_may_set_none_theirs_are_not_used_and_say_so(make_rig, url, webhook):
    before = make_rig()
    await before.call("set_channel", name="hook", url=url)
    await before.apply(notify=TELL)
    rig = make_rig(user_channels=False, channels={"site": url})

    await rig.finish(await rig.start(), "failed")

    assert (await refusal(rig.call("set_channel", name="new", url=url))).code == "forbidden"
    channels = await rig.call("list_channels")
    (unavailable,) = channels["unavailable"]
    assert (channels["maySet"], list(await listed(rig))) == (False, ["site"])
    assert (unavailable["usedBy"], unavailable["isStored"]) == (["job"], True)
    for words in (
        unavailable["reason"],
        (await told(rig))[0]["error"],
        (await complaints(rig))[0][1],
        (await refusal(rig.call("test_channel", channel="hook"))).message,
        (await refusal(rig.apply("other", notify=TELL))).message,
    ):
        assert "user_channels off" in words
    assert webhook.received == []
    await rig.call("remove_channel", name="hook")
    assert rig.sql("SELECT * FROM channels") == []


async def test_a_channel_that_has_left_the_configuration_is_missed_aloud(make_rig, webhook, url):
    await make_rig(channels=webhook.channels).apply(notify=TELL)
    rig = make_rig()
    ((level, complaint),) = await complaints(rig)
    assert (level, "Messages about job cannot be sent" in complaint) == ("error", True)
    await rig.finish(await rig.start(), "failed")

    await rig.call("set_channel", name="hook", url=url)
    await rig.tick()

    assert (webhook.titles(), await complaints(rig)) == (["job failed"], [])


async def test_removal_is_refused_while_in_use_and_accounts_for_unsent_messages(rig, dead, url):
    await rig.call("set_channel", name="hook", url=dead)
    await rig.apply(notify=TELL)
    await rig.finish(await rig.start(), "failed")
    refused = await refusal(rig.call("remove_channel", name="hook"))
    assert (refused.code, refused.details) == ("source_conflict", {"usedBy": ["job"]})
    await rig.guarded("update", patch={"notify": None})
    assert (await listed(rig))["hook"]["unsentMessages"] == 1

    assert (await rig.call("remove_channel", name="hook"))["droppedMessages"] == 1

    ((level, complaint),) = await complaints(rig)
    assert (level, "removed with messages unsent" in complaint) == ("warning", True)
    assert (await refusal(rig.call("remove_channel", name="hook"))).code == "not_found"
    await rig.call("set_channel", name="hook", url=url)  # It may have other readers.
    await rig.tick(HOUR)
    (message,) = await told(rig)
    assert (message["status"], "was removed" in message["error"]) == ("failed", True)


async def test_a_corrected_url_gets_what_waits_at_once_but_no_held_repeat(rig, dead, url, webhook):
    await rig.call("set_channel", name="hook", url=dead)
    await rig.apply(notify=TELL)
    for _ in range(2):
        await rig.finish(await rig.start(), "failed")
    for _ in range(4):
        await rig.tick(5 * MINUTE)
    assert "Nothing listens there" in (await listed(rig))["hook"]["problem"]

    await rig.call("set_channel", name="hook", url=url)
    await rig.tick()

    assert [each["status"] for each in await told(rig)] == ["sent", "pending"]
    assert (webhook.titles(), (await listed(rig))["hook"]["problem"]) == (["job failed"], None)


async def test_so_does_a_message_that_was_on_its_way_to_the_wrong_url(rig, url, webhook):
    with listening() as wrong:
        wrong.status = 404
        wrong.open.clear()
        await rig.call("set_channel", name="hook", url=wrong.channels["hook"])
        await rig.apply(notify=TELL)
        (await rig.start()).finish("failed")
        while not [each for each in await told(rig) if each["attempts"]]:
            await rig.engine.tick()
            await asyncio.sleep(0)
        await rig.call("status")  # By now the delivery has had its turn at the store.

        await rig.call("set_channel", name="hook", url=url)
        wrong.open.set()
        await rig.context.tasks.finish()
        await rig.tick()

    assert [(each["status"], each["attempts"]) for each in await told(rig)] == [("sent", 2)]
    assert webhook.titles() == ["job failed"]


@pytest.mark.parametrize("action", ["set_channel", "remove_channel"])
async def test_no_agent_or_workflow_changes_a_channel(make_rig, url, dead, action):
    rig = make_rig(agent_actions=[action, "list_channels"])
    await rig.call("set_channel", name="hook", url=url)
    params = {"name": "hook"} | ({"url": dead} if action == "set_channel" else {})
    request, agent = with_request_id(action, params), Asker("owner", "local")

    by_agent = await refusal(
        dispatch_for_agent(rig.engine, allow_all, action, request, agent, None)
    )
    by_step = await refusal(rig.engine.perform(action, request))
    path = write_workflow(rig.root, step("change", operation=action, inputs=params))

    assert (by_agent.code, by_step.code) == ("forbidden", "forbidden")
    assert "No workflow may" in (await refusal(rig.call("publish_workflow", path=path))).message
    assert allowed_actions(rig.context.settings) == ["list_channels"]
    assert rig.sql("SELECT url FROM channels") == [(url,)]


async def test_channels_move_with_their_workspace(make_rig, url, dead, webhook, tmp_path):
    old, new = make_rig(), make_rig(root=tmp_path / "new")
    for rig, name, given in [(old, "hook", url), (old, "same", url), (new, "same", dead)]:
        await rig.call("set_channel", name=name, url=given)
    await old.call("apply", definition=declaration(notify=TELL))
    refused = await refusal(new.call("move_workspace", fromRoot=str(old.root)))
    assert "Both workspaces have the channel same" in refused.message
    await new.call("set_channel", name="same", url=url)

    await new.call("move_workspace", fromRoot=str(old.root))

    await new.finish(await new.start(), "failed")
    assert (list(await listed(new)), await listed(old)) == (["hook", "same"], {})
    assert webhook.titles() == ["job failed"]
