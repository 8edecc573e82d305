"""A page of the app, with what a curator does there in the words of the screens."""

from playwright.sync_api import expect

from pages.widgets.common.navigation import GROUPS, screen_named


class AppPage:
    """Adds steps to a Playwright page, and passes every other call on to it."""

    def __init__(self, tab):
        self.tab = tab

    def __getattr__(self, name):
        return getattr(self.tab, name)

    def open_screen(self, name):
        screen = screen_named(name)
        if group := next(group for group in GROUPS if screen in GROUPS[group]):
            self.get_by_test_id("stTopNavSection").filter(has_text=group).click()
        self.get_by_role("menuitem" if group else "link", name=screen.title, exact=True).click()
        expect(self.tab).to_have_title(f"{screen.title} · Curalink")
        expect(self.locator(".st-key-screen-title")).to_contain_text(screen.purpose)
        self.wait_until_drawn()

    def follow_link(self, link):
        """Click a link that opens another tab, and return that tab."""
        with self.context.expect_page() as opened:
            link.click()
        return AppPage(opened.value)

    def wait_until_drawn(self):
        expect(self.locator("[data-test-script-state=notRunning]")).to_be_attached()

    def press_button(self, name):
        self.get_by_role("button", name=name).filter(visible=True).first.click()

    def notice(self, text):
        return self.locator(".notice", has_text=text)

    def current_mention(self):
        return self.locator(".panel h3")

    def wait_until_saved(self):
        expect(self.locator(".saved")).to_have_text("✓ Saved")

    def upload(self, form, *paths):
        self.locator(f".st-key-add-{form} input[type=file]").set_input_files(paths)

    def choose(self, label, option):
        self.get_by_role("combobox", name=label).click()
        self.get_by_role("option", name=option).click()

    def open_workbench(self, link="/review?corpus=sample"):
        self.goto(link)
        expect(self.current_mention()).to_be_visible()

    def select_words(self, words):
        """Drag the mouse over the first place in the text that has the words."""
        (left, top), (right, bottom) = self.locator(".text").evaluate(
            """(text, words) => {
              const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
              const units = [];
              while (walker.nextNode()) {
                const node = walker.currentNode;
                for (let at = 0; at < node.length; at++) units.push([node, at]);
              }
              const start = text.textContent.indexOf(words);
              return [start, start + words.length - 1].map((position, isEnd) => {
                const [node, at] = units[position];
                const range = new Range();
                range.setStart(node, at);
                range.setEnd(node, at + 1);
                const box = range.getBoundingClientRect();
                return [isEnd ? box.right - 1 : box.left + 1, box.top + box.height / 2];
              });
            }""",
            words,
        )
        self.mouse.move(left, top)
        self.mouse.down()
        self.mouse.move(right, bottom, steps=3)
        self.mouse.up()
