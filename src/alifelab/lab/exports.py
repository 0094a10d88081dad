"""Downloads of the picture, the statistics and a film."""

import asyncio
import importlib
import math
import re
import threading
from collections.abc import Callable
from pathlib import Path

from nicegui import ui

from alifelab.core.film import FRAMES_PER_SECOND, frame_png, write_film
from alifelab.core.pictures import to_png
from alifelab.core.run import USUAL_FRAMES
from alifelab.lab.page import Page, attempt
from alifelab.lab.timeline import Timeline
from alifelab.lab.widgets import box, button, heading, note, segments, text_box, whole_number


def _file_name(page: Page, suffix: str) -> str:
    return re.sub(r"\W+", "-", f"{page.dish.title} {page.dish.world.steps}").strip("-") + suffix


async def download_statistics(page: Page) -> None:
    await asyncio.to_thread(
        importlib.import_module, "polars"
    )  # Slow, and the world need not wait for it.
    table = await page.look(lambda world: world.history())
    ui.download.content(table.write_csv(), _file_name(page, ".csv"))


async def _download_picture(page: Page) -> None:
    picture = await page.look(lambda world: world.picture(page.dish.choices.colouring))
    ui.download.content(await asyncio.to_thread(to_png, picture), _file_name(page, ".png"))


def export_menu(page: Page) -> None:
    film = _FilmDialog(page)
    with button("Export", None, "ios_share"), ui.menu().props("transition-duration=0"):
        ui.menu_item("Picture (PNG)", lambda: _download_picture(page))
        ui.menu_item("Film (GIF or MP4)", film.open)
        ui.menu_item("Statistics (CSV)", lambda: download_statistics(page))


def make_film(
    timeline: Timeline, steps: range, colouring: str, path: Path, go_on: Callable[[float], bool]
) -> bool:
    """Replay these steps into a film, unless `go_on`, which is told the share done, says no."""
    frames, replay = [], None
    for number, step in enumerate(steps):
        replay = timeline.replay(step, replay)
        while replay.world.steps < step and not replay.world.ended:
            if not go_on(number / len(steps)):
                return False
            replay.step(min(step - replay.world.steps, steps.step))
        frames.append(path.with_name(f"{number}.png"))
        frames[-1].write_bytes(frame_png(replay.world.drawing(colouring), path.suffix[1:]))
    write_film(frames, path, path.suffix[1:])
    return True


class _FilmDialog:
    def __init__(self, page: Page) -> None:
        self._page, self._dialog = page, ui.dialog()
        self._dropped, self._done = threading.Event(), 0.0
        self._dialog.on("hide", lambda: self._dropped.set())
        page.client.on_delete(lambda: self._dropped.set())

    def open(self) -> None:
        dish, self._last = self._page.dish, self._page.dish.world.steps
        # At first, as much as the user would watch in the film's own time.
        span = dish.speed * USUAL_FRAMES / FRAMES_PER_SECOND
        first = int(max(dish.timeline.first, self._last - span))
        self._dialog.clear()
        with self._dialog, box("sheet"):
            heading("Export a film")
            note(f"The run is replayed to {dish.family.unit} {self._last:,}, starting from:")
            self._first = text_box("First step of the film", str(first))
            self._kind = segments(["GIF", "MP4"], "GIF", lambda: None)
            self._bar = ui.linear_progress(0, show_value=False).props("instant-feedback")
            self._button = button("Make the film", self._make, "movie", main=True)
            ui.timer(0.3, lambda: self._bar.set_value(self._done))
        self._dialog.open()

    async def _make(self) -> None:
        self._dropped = threading.Event()
        self._button.disable()
        if await attempt(self._download(), self._first):
            self._dialog.close()
        self._button.enable()
        self._done = 0.0

    async def _download(self) -> None:
        page, dropped = self._page, self._dropped
        timeline = await page.bench.call(page.dish.timeline.detached)
        last = min(self._last, timeline.tip.steps)
        first = whole_number(self._first.value, timeline.first, last)
        steps = range(last, first - 1, -max(math.ceil((last - first) / USUAL_FRAMES), 1))[::-1]

        def go_on(share: float) -> bool:
            self._done = share
            return not dropped.is_set()

        with page.bench.freezer.scratch() as scratch:
            path, colouring = (
                scratch / f"film.{self._kind.value.lower()}",
                page.dish.choices.colouring,
            )
            if await asyncio.to_thread(make_film, timeline, steps, colouring, path, go_on):
                ui.download.content(path.read_bytes(), _file_name(page, path.suffix))
