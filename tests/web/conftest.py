import html
import re

import pytest

from honcho_memory.helpers.web.console import TOKEN_HEADER, application
from support.rig import eventually


class Dashboard:
    """Asks the console for views, as its page does."""

    def __init__(self, rig):
        self.client = application(rig.memory, 80, "the-token").test_client()

    def post(self, view, **fields):
        return self.client.post(f"/page?view={view}", data=fields, headers={TOKEN_HEADER: "the-token"})

    def __call__(self, view, **fields):
        answer = self.post(view, **fields)
        assert answer.status_code == 200, answer.text
        return answer.text

    def refused(self, view, **fields):
        answer = self.post(view, **fields)
        assert (answer.status_code, answer.mimetype) == (400, "text/plain"), answer.text
        return answer.text

    def import_(self, **fields):
        """Check an import, agree to it if it is offered, and return the job's card once it has ended."""
        self("import-check", **fields)
        for check in self.values(self._ended_job(), "check"):
            self(
                "import-confirm",
                check=check,
                **{name: fields.get(name, "") for name in ("person", "project")},
            )
        return self._ended_job()

    def _ended_job(self):
        return eventually(lambda: "<progress" not in (page := self("job")) and page)

    def texts(self, view="results", **fields):
        return self.texts_in(self(view, **fields))

    def key_of(self, words, **fields):
        return self.values(self("results", words=words, **fields), "key")[0]

    def every_page(self, view, **fields):
        """The texts of each page, following "Show more"."""
        page = self(view, **fields)
        yield self.texts_in(page)
        while more := re.search(r'hm-more">\s*<form hx-post="/page\?view=([\w-]+)(.*?)</form>', page, re.S):
            asked = re.findall(r'name="(\w+)" value="(.*?)"', more[2])
            page = self(more[1], **{name: html.unescape(value) for name, value in asked})
            yield self.texts_in(page)

    @staticmethod
    def texts_in(page):
        found = re.findall(r'<p class="hm-text"[^>]*>(.*?)</p>', page, re.S)
        return [html.unescape(re.sub("</?mark>", "", text)) for text in found]

    @staticmethod
    def values(page, name):
        return [html.unescape(value) for value in re.findall(f'name="{name}" value="(.*?)"', page)]


@pytest.fixture
def ask(rig):
    return Dashboard(rig)
