"""`status` says whether schedules stop with the server, and what would keep them going."""

import pytest


@pytest.mark.parametrize(
    ("settings", "stops", "has_command"),
    [
        ({}, True, True),
        ({"is_under_hub": True}, True, False),
        ({"is_under_hub": True, "is_woken": True}, False, False),
    ],
)
async def test_the_remedy_fits_the_server(make_rig, settings, stops, has_command):
    status = await make_rig(**settings).call("status")
    assert (status["stopsWithServer"], bool(status["serveCommand"])) == (stops, has_command)
