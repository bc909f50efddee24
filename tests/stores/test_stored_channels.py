"""Where a channel's URL is kept, and who can read it there."""

import tempfile
from pathlib import Path

from jupyter_automation.store.copying import copy_store

URL = "json://user:hunter2secret@127.0.0.1/in"


async def test_a_replaced_or_removed_url_leaves_the_file(rig):
    def is_kept(secret):
        return any(secret in file.read_bytes() for file in rig.store_path.parent.glob("*.sqlite*"))

    await rig.call("set_channel", name="hook", url=f"{URL}/{'x' * 5000}/tail4secret")
    assert (is_kept(b"tail4secret"), rig.store_path.stat().st_mode & 0o777) == (True, 0o600)
    await rig.call("set_channel", name="hook", url=URL)
    assert (is_kept(b"tail4secret"), is_kept(b"hunter2secret")) == (False, True)
    await rig.call("remove_channel", name="hook")
    assert not is_kept(b"hunter2secret")


async def test_a_store_that_others_can_read_is_a_warning(make_rig):
    async def warnings():
        findings = (await rig.call("doctor"))["findings"]
        return [each["remedy"] for each in findings if "may read" in each["message"]]

    with tempfile.TemporaryDirectory() as folder:  # Pytest's own are private higher up.
        (store := Path(folder, "shared.sqlite")).touch()
        store.chmod(0o644)
        rig = make_rig(store_url=f"sqlite:///{store}")
        assert (await rig.call("set_channel", name="hook", url=URL))["warnings"] == []
        Path(folder).chmod(0o755)
        (warning,) = (await rig.call("set_channel", name="hook", url=URL))["warnings"]
        assert warning.endswith(remedy := f"Run: chmod 600 {store}")
        assert await warnings() == [remedy]
        store.chmod(0o600)
        assert await warnings() == []
        await rig.close()


async def test_channels_are_copied_to_postgres(rig, make_rig, postgres, webhook):
    await rig.call("set_channel", name="hook", url=webhook.channels["hook"])
    new = make_rig(store_url=postgres.new_store())
    assert (await new.call("status"))["channels"] == []

    counts, aside = await copy_store(rig.store_path, new.store_url)

    assert (counts["channels"], aside.stat().st_mode & 0o777) == (1, 0o600)
    assert (await new.call("test_channel", channel="hook"))["delivered"]
