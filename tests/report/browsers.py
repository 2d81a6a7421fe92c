"""One small way to drive Chromium and Firefox, so that a test is written once for both.

Playwright drives only its own build of Firefox, so Debian's is driven by Marionette.
"""

import time

_WATCH = """var faults = [], arrivals = 0;
addEventListener("error", (event) => faults.push(event.message));
addEventListener("hashchange", () => arrivals++);"""
_PATIENCE = 10


class Tab:
    def open(self, page, fragment="view=samples"):
        self._go("about:blank")
        self._go(f"{page.as_uri()}#{fragment}")
        # As the page's own script, since listeners do not outlive one of Marionette's.
        script = f"Object.assign(document.createElement('script'), {{text: {_WATCH!r}}})"
        self.js(f"document.head.append({script})")

    def until(self, expression):
        """Waits for what a browser does in its own time, such as going back."""
        deadline = time.monotonic() + _PATIENCE
        while not self.js(expression):
            assert time.monotonic() < deadline, expression
            time.sleep(0.02)

    def travel(self, action):
        """Does something that changes the address, and waits until the page has heard of it."""
        before = self.js("window.arrivals")
        action()
        self.until(f"window.arrivals > {before}")

    def back(self, steps=1):
        self.travel(lambda: self.js(f"history.go({-steps})"))

    def each(self, selector, expression):
        """The expression for each element `e` that matches and is displayed."""
        found = f"[...document.querySelectorAll({selector!r})].filter((e) => e.checkVisibility())"
        return self.js(f"{found}.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def in_sight(self, selector):
        """Whether its middle is in the window, and under nothing else."""
        box = self.box(selector)
        point = f"{box['x'] + box['width'] / 2}, {box['y'] + box['height'] / 2}"
        return self.js(f"Boolean(document.elementFromPoint({point})?.closest({selector!r}))")

    def choose(self, name, value):
        self.each(
            f"[name={name}]",
            f"(e.value = {value!r}, e.dispatchEvent(new Event('input', {{bubbles: true}})))",
        )


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self._go, self.js, self.click = page, page.goto, page.evaluate, page.click

    def press(self, keys):
        self.page.keyboard.type(keys)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})


class FirefoxTab(Tab):
    def __init__(self, marionette):
        self._marionette, self._go = marionette, marionette.navigate

    def js(self, expression):
        return self._marionette.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        if not self.in_sight(selector):  # Marionette would click on the bar that covers it.
            self.js(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        self._marionette.find_element("css selector", selector).click()

    def press(self, keys):
        self._marionette.actions.sequence("key", "keys").send_keys(keys).perform()

    def resize(self, width, height):
        """Firefox makes no window narrower than 500 pixels."""
        frame = self.js("outerHeight - innerHeight")
        self._marionette.set_window_rect(width=width, height=height + frame)
        self.until(f"innerHeight === {height}")
