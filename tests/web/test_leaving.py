"""A page that is left while it asks."""

from flask import Request

from honcho_memory.helpers.web import routes


def test_a_request_that_breaks_off_is_no_fault(rig):
    request = Request.from_values("/page?view=flow", method="POST", data={"shown": "abc"})
    request.environ["CONTENT_LENGTH"] = "999"

    assert routes.respond(rig.memory, request).status_code == 400
