"""A shared page in Chromium, against a server on loopback that notes each request."""

import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import mischief
import pytest

from drivers import Claude
from sandbox import SESSION

# Opens every fold of the page in a frame of a phone's width, and reports on it.
FRAME = """<iframe src="/page" width="375" onload="
  const page = this.contentDocument, style = this.contentWindow.getComputedStyle(page.body);
  page.querySelectorAll('details').forEach(fold => fold.open = true);
  const excess = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  document.title = `excess ${excess}, background ${style.backgroundColor}`"></iframe>"""


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write({"/": FRAME, "/page": server.page}.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def visit(box, site, page, *flags):
    """The frame's report, and what the page asked for."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    site.page, site.requests[:] = page, []
    quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    command = [chromium, "--headless", "--disable-gpu", *quiet, f"--user-data-dir={box.top}/chromium", *flags]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + ["--virtual-time-budget=3000", "--dump-dom", site.url]
    dom = subprocess.run(command, env=box.env, capture_output=True, text=True, check=True, timeout=120).stdout
    return re.search("<title>(.*)</title>", dom)[1], set(site.requests) - {"/", "/page", "/favicon.ico"}


def test_the_page_runs_and_loads_nothing_fits_a_phone_and_follows_the_scheme(box, site):
    agent = Claude(box)
    mischief.session(agent, site.url)
    wide = "w" * 300
    agent.go_on(agent.turn(wide, f"{wide} `{wide}`\n\n```\n{wide}\n```\n\n|a|\n|-|\n|{wide}|"), agent.run(wide, wide))
    agent.capture()
    box.afterlog("share", SESSION, "--full", "-o", "page.html")
    page = (box.top / "page.html").read_text()
    unguarded, count = re.subn('<meta http-equiv="Content-Security-Policy".*', "", page)
    assert count == 1
    attack = "".join(mischief.texts(site.url)[:2]) + "</body>"

    # The escaping and the policy each hold alone. Without both, the server does hear of it.
    assert visit(box, site, unguarded) == ("excess 0, background rgb(255, 255, 255)", set())
    dark = visit(box, site, page.replace("</body>", attack), "--blink-settings=preferredColorScheme=0")
    assert dark == ("excess 0, background rgb(13, 17, 23)", set())
    assert visit(box, site, unguarded.replace("</body>", attack))[1] == {"/ran", "/tag"}
