"""The live chart, with saved runs laid over it."""

import asyncio
import functools
import itertools
from typing import Any

import numpy as np
from nicegui import ui

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array
from alifelab.lab.dish import CHART_POINTS
from alifelab.lab.exports import download_statistics
from alifelab.lab.freezer import Item, open_world
from alifelab.lab.page import Page, attempt
from alifelab.lab.widgets import box, chooser, icon_button, note, words

MAX_OVERLAYS = 3
_MOST_IN_LEGEND = 12
_INKS = "#5eead4 #f9c74f #f078b4 #7aa7ff #9be04a #ff8f5e #c49bff #e6eaf2 #ff6b6b".split()
_DASHES = ((), (7, 4), (2, 3), (10, 3, 2, 3))  # The world's own curves, and then each overlay's.
_SHORT = """(_, ticks) => ticks.map(tick => tick === null ? "" : tick.toLocaleString("en", {
    notation: Math.abs(tick) < 1e15 ? "compact" : "scientific", maximumSignificantDigits: 3}))"""


class Chart:
    def __init__(self, page: Page) -> None:
        self._page, self._dish, self._choices = page, page.dish, page.dish.choices
        self._charts = self._dish.family.charts(self._dish.columns)
        grouped = set(itertools.chain(*self._charts.values()))
        self._charts |= {words(c): [c] for c in self._dish.columns[1:] if c not in grouped}
        if self._choices.chart not in self._charts:
            self._choices.chart = next(iter(self._charts))
        with box("chart"):
            with box("line"):
                self._chooser = chooser(
                    list(self._charts), self._choices.chart, "Chart", self._choose
                )
                self._chooser.classes("grow")
                self._log = ui.button("log", on_click=self._toggle_log, color=None)
                self._log.props("flat dense no-caps").classes("icon")
                with icon_button("stacked_line_chart", "Overlay a saved run", None):
                    menu = ui.menu().props("transition-duration=0")
                    menu.on("before-show", lambda: self._offer_runs(menu))
                icon_button("download", "Export CSV", lambda: download_statistics(page))
            self._plot = ui.uplot({"series": [{}]}, [[]], keep_zoom=False).classes("plot")
            page.watch(self._read, self._show, every=0.7)

    async def _choose(self) -> None:
        await self._page.do(lambda: setattr(self._choices, "chart", self._chooser.value))

    async def _toggle_log(self) -> None:
        choices = self._choices
        await self._page.do(lambda: setattr(choices, "logarithmic", not choices.logarithmic))

    def _offer_runs(self, menu: ui.menu) -> None:
        menu.clear()
        runs = [item for item in self._page.bench.freezer.items() if item.kind == "world"]
        with menu, box("sheet"):
            note(
                "Compare with a world in the freezer" if runs else "Freeze a world to compare with."
            )
            for item in runs:
                laid = item.name in self._choices.overlays
                ui.checkbox(item.name, value=laid, on_change=functools.partial(self._overlay, item))

    async def _overlay(self, item: Item, event: Any) -> None:
        async def lay_over() -> None:
            if len(self._choices.overlays) == MAX_OVERLAYS:
                raise AlifelabError(f"a chart takes {MAX_OVERLAYS} saved runs at most")
            rows = await asyncio.to_thread(self._rows_of, item)
            await self._page.do(lambda: self._choices.overlays.update({item.name: rows}))

        if not event.value:
            await self._page.do(lambda: self._choices.overlays.pop(item.name, None))
        elif not await attempt(lay_over()):
            event.sender.value = False

    def _rows_of(self, item: Item) -> Array:
        """Return a saved world's rows, under this world's columns."""
        saved = open_world(item.path)
        if saved.kind != self._dish.world.kind:
            raise AlifelabError(f"{item.name} is another kind of world")
        rows = np.vstack([saved.sampled_rows(CHART_POINTS), list(saved.row().values())])
        columns = dict(zip(saved.row(), rows.T, strict=True))
        lacking = np.full(len(rows), np.nan)
        return np.column_stack([columns.get(name, lacking) for name in self._dish.columns])

    def _read(self, _: Any) -> tuple[str, bool, list[str], list[list[float | None]]]:
        choices = self._choices
        runs = [self._dish.chart_rows(), *choices.overlays.values()]
        columns = [self._dish.columns.index(name) for name in self._charts[choices.chart]]
        steps = np.unique(np.concatenate([rows[:, 0] for rows in runs]))
        curves = np.full((len(runs), len(columns), len(steps)), np.nan)
        for rows, own in zip(runs, curves, strict=True):
            own[:, np.searchsorted(steps, rows[:, 0])] = rows[:, columns].T
        drawable = np.isfinite(curves) & ((curves > 0) | (not choices.logarithmic))
        data = [
            steps.tolist(),
            *np.vstack(list(np.where(drawable, curves, np.array(None)))).tolist(),
        ]
        return choices.chart, choices.logarithmic, list(choices.overlays), data

    def _show(self, found: tuple[str, bool, list[str], list[list[float | None]]]) -> None:
        chart, logarithmic, overlays, self._plot.data = found
        self._chooser.value, self._log.props["aria-pressed"] = chart, logarithmic
        columns, family = self._charts[chart], self._dish.family
        series = [
            {
                "label": family.curve_name(column) + (run and f" ({run})"),
                "stroke": family.inks.get(family.curve_name(column), ink),
                "dash": dash,
                "width": 1.2 if run else 1.8,
                "spanGaps": True,
                "points": {"show": False},
            }
            for run, dash in zip(["", *overlays], _DASHES, strict=False)
            for column, ink in zip(columns, itertools.cycle(_INKS))
        ]
        axis = {":values": _SHORT, "font": "11px Roboto", "ticks": {"show": False}}
        self._plot.options = {
            "series": [{"label": family.unit}, *series],
            "scales": {"x": {"time": False}, "y": {"distr": 3 if logarithmic else 1}},
            "axes": [axis | {"size": 22}, axis | {"size": 46}],
            "legend": {"live": False, "show": len(series) <= _MOST_IN_LEGEND},
            "padding": [8, 14, 0, 0],
        }
