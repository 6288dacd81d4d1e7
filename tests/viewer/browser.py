"""Opens pages in headless Chromium, and works them with the mouse and the keyboard."""

import functools
import shutil
import unittest

from harness import CommandTest
from selenium import webdriver
from selenium.webdriver.common.by import By


@functools.cache
def chromium():
    """Given both paths, Selenium downloads nothing."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in "headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1600,1000":
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # offline
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    browser = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    unittest.addModuleCleanup(browser.quit)
    return browser


class BrowserTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.browser = chromium()

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def visit(self, name):
        self.browser.get((self.folder / name).as_uri())

    def inspect(self, *arguments):
        self.weir("inspect", *arguments, "--format", "html", "-o", "page.html")
        self.visit("page.html")

    def script(self, body, *arguments):
        return self.browser.execute_script(body, *arguments)

    def texts(self, selector):
        """Of the matching elements, whether they are in view or not."""
        body = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.script(body, selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def find(self, selector, phrase=""):
        """The first matching element that has the phrase."""
        having = [phrase in text for text in self.texts(selector)]
        self.assertIn(True, having, f"no {selector} has {phrase!r}")
        return self.browser.find_elements(By.CSS_SELECTOR, selector)[having.index(True)]

    def mouse(self):
        return webdriver.ActionChains(self.browser, duration=0)

    def click(self, selector, phrase=""):
        self.find(selector, phrase).click()

    def press(self, *keys, holding=None):
        actions = self.mouse()
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def is_in_view(self, element, pane):
        """Whether its centre is, or half a pane of what is larger than the pane."""
        inner, outer = element.rect, self.find(pane).rect
        return all(
            0 <= inner[start] + min(inner[size], outer[size]) / 2 - outer[start] <= outer[size]
            for start, size in (("x", "width"), ("y", "height"))
        )
