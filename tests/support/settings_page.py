"""Works the settings modal, in the real host or in the browser tests' shell."""

from playwright.sync_api import expect

from .browser import open_host

_OPEN = """async () => {
    const { store } = await import("/components/plugins/plugin-settings-store.js");
    store.openConfig("honcho_memory");
}"""


def open_in_host(page, host):
    open_host(page, host.url)
    page.evaluate(_OPEN)
    return SettingsPage(page)


class SettingsPage:
    def __init__(self, page):
        self.page = page
        self.form = page.locator("form.hm-settings")
        self.refusal = page.locator(".plugin-settings-error")
        self.outcome = page.locator("#hm-outcome")

    def ready(self, *, live=True):
        expect(self.form).to_be_visible()
        if live:
            expect(self.form).to_have_attribute("data-live", "true")
        return self

    def control(self, key):
        return self.page.locator(f"#hm-{key}")

    def note(self, key):
        return self.page.locator(f"#hm-note-{key}")

    def set(self, **values):
        for key, value in values.items():
            control = self.control(key)
            folded = self.form.locator("details:not([open])", has=control)
            if folded.count():
                folded.locator("summary").click()
            if isinstance(value, bool):
                if control.is_checked() != value:
                    control.locator("..").click()
            elif control.evaluate("element => element.tagName") == "SELECT":
                control.select_option(value)
            else:
                control.fill(value)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).locator("visible=true").last.click()

    def save(self):
        """Save, and wait for the modal to close."""
        self.press("Save")
        expect(self.page.locator(".hm")).to_have_count(0)

    def try_connection(self):
        self.press("Test connection")
        result = self.page.locator("#hm-connection [data-kind]")
        expect(result).to_be_visible()
        return result.get_attribute("data-kind"), result.inner_text()
