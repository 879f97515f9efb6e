"""The playground's HTML. Every text that comes from the user is escaped here."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

import pandas as pd

from ..panels import Picture
from ..sheet import Sheet
from .comparison import Result
from .sweeps import Sweep

STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"
# A busy kernel handles no widget messages, so this button presses the toolbar's interrupt button.
# JupyterLab's command links would first ask the user to trust the notebook.
STOP_BUTTON = (
    "<button onclick=\"this.closest('.jp-NotebookPanel')"
    ".querySelector('[data-command$=interrupt-kernel]')"
    ".dispatchEvent(new MouseEvent('mousedown', {bubbles: true}))\">Stop</button>"
)
COPY_BUTTON = (
    "<button onclick=\"navigator.clipboard.writeText(this.parentNode.querySelector('pre')"
    ".textContent).then(() => this.textContent = 'Copied')\">Copy to clipboard</button>"
)
NO_SWEEP = "<p>Move any control, then press <b>Sweep this control</b> to score all its values.</p>"
NO_PINS = "<p>Press <b>Pin A</b> or <b>Pin B</b> to keep a result, then change a setting.</p>"


def render_progress(text: str, fraction: float | None = None) -> str:
    """Return `text`, a progress bar that is indeterminate without `fraction`, and a Stop button."""
    attribute = "" if fraction is None else f' value="{fraction}"'
    return f"<b>{escape(text)}</b><br><progress{attribute}></progress>{STOP_BUTTON}"


def render_stale_notice(reason: str) -> str:
    """Return a notice that the picture does not show the current settings, with the `reason`."""
    return f"<b>This picture is out of date.</b><br>{escape(reason)}"


def render_code(script: str) -> str:
    """Return `script` with a button that copies it."""
    return f"{COPY_BUTTON} Paste it into a new cell of this notebook.<pre>{escape(script)}</pre>"


def render_image(png: bytes) -> str:
    """Return `png` as a centred image element."""
    return f'<center><img src="data:image/png;base64,{b64encode(png).decode()}"></center>'


def render_sweep_notes(sweep: Sweep | None, is_current: bool) -> str:
    """Return a line for each way in which `sweep` is stale or incomplete."""
    if sweep is None:
        return NO_SWEEP
    notes = [] if is_current else ["<b>Settings have changed since this sweep. Sweep again.</b>"]
    if sweep.stop_reason:
        notes.append(f"<b>This sweep is not complete.</b> {escape(sweep.stop_reason)}")
    for message, labels in sweep.errors.items():
        notes.append(escape(f"Left out {', '.join(labels)}: {message}."))
    return "<br>".join(notes)


def render_pin_gain(pins: Sequence[Result], results: Mapping[str, Result]) -> str:
    """Return a line that compares the current `results` with the last of `pins`."""
    if not pins or not results:
        return ""
    pin = pins[-1]
    result = results[pin.side]
    if result.face != pin.face:
        return f"<b>Pin {len(pins)} shows another face, so its scores are not comparable.</b>"
    changes = {name: result.scores[name] - score for name, score in pin.scores.items()}
    text = f"{pin.side} now, against pin {len(pins)}: <b>{changes['psnr']:+z.2f} dB</b>"
    if "landmark_error" in changes:
        text += f", landmark error <b>{changes['landmark_error']:+z.2f} LR pixels</b>"
    return text


def render_pins(pins: Sequence[Result], results: Mapping[str, Result]) -> str:
    """Return the last two `pins` beside the current result, and the settings that differ."""
    if not pins:
        return NO_PINS
    named = {f"pin {number}": pin for number, pin in enumerate(pins, 1)}
    if results:
        named[f"{pins[-1].side} now"] = results[pins[-1].side]
    pictures = [
        Picture(result.image, f"{name}: {result.method}\n{result.scores['psnr']:.2f} dB")
        for name, result in list(named.items())[-3:]
    ]
    columns = {name: {"method": result.method} | result.settings for name, result in named.items()}
    table = pd.DataFrame(columns).fillna("")
    table = table[(table.nunique(axis=1) > 1) | (table.index == "method")]
    scores = pd.DataFrame({name: result.scores for name, result in named.items()})
    table = pd.concat([table, scores.map("{:.3f}".format)])
    return render_image(Sheet(pictures).png(compression=1)) + table.to_html(border=0)
