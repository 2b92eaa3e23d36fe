import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.files import command

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


@contextmanager
def serving(*options):
    """Yields the process of `graphscreen serve`, and its address."""
    with subprocess.Popen(
        command("serve", "--no-browser", "--port", 0, *options), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, next(word for word in server.stdout.readline().split() if word.startswith("http"))
        finally:
            server.kill()
