"""Driving real JupyterLab, as `facesr lab` starts it, in Chromium."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
SETTINGS = {  # draw every cell, on screen or not, and fetch no news
    "notebook-extension/tracker": '{"windowingMode": "none"}',
    "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
}
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{NOTEBOOK}?.sessionContext?.session?.kernel"


@dataclass
class Lab:
    """A server with the lessons, and a browser."""

    browser: Any
    address: str
    token: str
    process_id: int
    directory: Path

    @contextmanager
    def open_notebook(self, name: str) -> Iterator[Any]:
        """Yield the page of notebook `name` in a 1366 x 657 window, with a new kernel."""
        page = self.browser.new_page(viewport={"width": 1366, "height": 657})
        page.set_default_timeout(180_000)
        workspace = Path(name).stem  # a shared workspace would reopen earlier notebooks
        page.goto(f"{self.address}/lab/workspaces/{workspace}/tree/{name}?token={self.token}")
        page.wait_for_function(
            f"{KERNEL}?.status == 'idle' && {KERNEL}.connectionStatus == 'connected'"
        )
        page.evaluate("jupyterapp.shell.expandLeft()")
        try:
            yield page
        finally:
            page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
            page.close()

    @contextmanager
    def run_lesson(self, name: str) -> Iterator[Any]:
        """Yield the page of notebook `name`, after Run All."""
        with self.open_notebook(name) as page:
            run_lab_command(page, "notebook:run-all-cells")
            yield page


def run_lab_command(page: Any, name: str) -> None:
    """Execute JupyterLab's command `name` in `page`, and wait until it finishes."""
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)


@contextmanager
def launch_chromium() -> Iterator[Any]:
    """Yield a headless Playwright browser."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)


@contextmanager
def serve_jupyter_lab(directory: Path, **environment: str) -> Iterator[Lab]:
    """Run ``facesr lab`` in `directory` on 127.0.0.1, with these `environment` variables added."""
    for name, text in SETTINGS.items():
        file = directory / ".settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(text, encoding="utf-8")
    environment["JUPYTERLAB_SETTINGS_DIR"] = str(directory / ".settings")
    environment["JUPYTERLAB_WORKSPACES_DIR"] = str(directory / ".workspaces")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, token = listener.getsockname()[1], f"t{secrets.token_hex()}"
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"]
    options += [f"--port={port}", f"--IdentityProvider.token={token}", "--log-level=ERROR"]
    options += ["--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", "facesr_lite", "lab", str(directory), "--jupyter", *options]
    environment = os.environ | environment
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            _wait_for_port(port, server)
            with launch_chromium() as browser:
                yield Lab(browser, f"http://127.0.0.1:{port}", token, server.pid, directory)
        finally:
            server.terminate()


def _wait_for_port(port: int, server: subprocess.Popen) -> None:
    for _ in range(300):
        with socket.socket() as probe:
            if server.poll() is None and probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise TimeoutError(f"JupyterLab did not listen on port {port} within 60 seconds")
