"""Checks of what a page shows: axe-core's rules, contrast in both themes, and text cut off."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.inputs import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
NO_AXE = "axe-core isn't installed; run `npm ci`"

# By rule, the elements of Streamlit's own that we can't mend.
_EXCUSED = {
    # It draws tooltips and open menus at the end of the body, outside every landmark.
    "region": "#stFloatingOverlayPortal",
}
_RUN_AXE = """async ([rules, excused]) => {
  const options = { resultTypes: ["violations"], elementRef: true, selectors: false };
  const { violations } = await axe.run(rules ? { ...options, runOnly: rules } : options);
  return violations.flatMap(({ id, nodes }) => nodes
    .filter(({ element }) => !(id in excused && element.closest(excused[id])))
    .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`));
}"""
_HAS_THEME = """(theme) => {
  const { color } = getComputedStyle(document.querySelector("h1"));
  return (Number(color.match(/\\d+/)[0]) > 128) === (theme === "dark");
}"""
_UNFINISHED = (
    "[data-test-script-state=running], [data-test-script-state=rerunRequested], "
    "[data-testid=stSkeleton], [data-testid=stPlotlyChart]:not(:has(.main-svg)), "
    "[class*=st-key-workbench-]:not(:has(.workbench, .checker)), .loading, .stale:not(:empty)"
)
# A change of theme starts a run, and Streamlit fades the page during any run.
_NO_FADING = "[data-stale=true] { opacity: 1 !important }"
_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class PageChecks:
    """Collects the problems of each state that it is shown, so that one run reports them all."""

    def __init__(self, page, theme="light"):
        self.page, self.theme, self.problems = page, theme, []

    def check(self, state):
        """Check everything in the current theme, and then the contrast in the other."""
        self._load()
        self._settle()
        found = self._axe(None) + self.page.evaluate("pageChecks.faintTexts()")
        self._note(state, found + self.page.evaluate("pageChecks.cutOff()"))
        self.theme = "dark" if self.theme == "light" else "light"
        self.page.emulate_media(color_scheme=self.theme)
        self.page.wait_for_function(_HAS_THEME, arg=self.theme)
        self._settle()
        found = self._axe(["color-contrast", "link-in-text-block"])
        self._note(state, found + self.page.evaluate("pageChecks.faintTexts()"))

    def _settle(self):
        self.page.evaluate(_FRAMES)
        expect(self.page.locator(_UNFINISHED)).to_have_count(0)

    def _load(self):
        if not self.page.evaluate("'pageChecks' in window"):
            own = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
            own = own.replace("\nexport ", "\n")
            self.page.add_style_tag(content=_NO_FADING)
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
            self.page.evaluate(f"() => {{ {own}; window.pageChecks = {{ faintTexts, cutOff }} }}")

    def _axe(self, rules):
        return self.page.evaluate(_RUN_AXE, [rules, _EXCUSED])

    def _note(self, state, found):
        self.problems += [f"{state}, {self.theme}: {problem}" for problem in dict.fromkeys(found)]
