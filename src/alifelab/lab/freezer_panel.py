"""The freezer's contents, and putting things in and taking them out."""

import asyncio
import datetime
import functools
from collections.abc import Callable
from urllib.parse import quote

from nicegui import events, ui

from alifelab.core.settings_file import settings_text
from alifelab.lab.bench import Bench
from alifelab.lab.families.base import Use
from alifelab.lab.freezer import KINDS, Item, open_world
from alifelab.lab.page import Page, attempt
from alifelab.lab.widgets import (
    box,
    button,
    heading,
    icon_button,
    named,
    note,
    sentence,
    text_box,
)

_ICONS = {
    "world": "public",
    "settings": "tune",
    "pattern": "grid_on",
    "program": "code",
    "organism": "bug_report",
    "bopper": "pets",
}
_UPLOAD = """async ({target}) => {
    const faults = [];
    for (const body of [...target.files]) {
        const sent = fetch("/freezer?name=" + encodeURIComponent(body.name), {method: "PUT", body});
        faults.push(await sent.then(reply => reply.text(), () => body.name + " did not arrive"));
    }
    target.value = "";
    emit(faults.filter(Boolean).join(". "));
}"""


def when(item: Item) -> str:
    return f"{datetime.datetime.fromtimestamp(item.modified):%d %b %Y, %H:%M}"


async def place_and_show(bench: Bench, source: str, title: str, *, navigate: bool) -> None:
    if await attempt(bench.call(lambda: bench.place(open_world(source), title))) and navigate:
        ui.navigate.to("/world")


class FreezerPanel:
    """Without a page, as in the gallery, there is no world to freeze."""

    def __init__(self, bench: Bench, page: Page | None = None) -> None:
        self._bench, self._freezer, self._page = bench, bench.freezer, page
        if page:
            self._freezing(page)
        with box("line"):
            heading("In the freezer").classes("grow")
            with ui.element("label").classes("upload"):
                ui.icon("upload")
                ui.label("Upload")
                picker = named(ui.element("input").props("type=file multiple"), "Upload")
                picker.props["accept"] = ",".join(KINDS)
                picker.on("change", self._uploaded, js_handler=_UPLOAD)
        self._fault = ui.label().classes("fault").props("role=alert")
        self._list, self._listed = box("items"), -1
        note(f"These are ordinary files, in {self._freezer.folder}").classes("path")
        self._asking = ui.dialog()
        self._relist()
        ui.timer(1, self._relist_if_changed)

    def _freezing(self, page: Page) -> None:
        dish, freezer = page.dish, self._freezer

        def keep_settings() -> None:
            settings, world = dish.family.settings_to_keep(dish), dish.world
            text = settings_text(world.kind, settings, world.seed, "Settings from the lab")
            freezer.keep_text(text, name.value, ".toml")

        async def keep(job: Callable[[], None]) -> None:
            await page.do(job, name)
            self._relist()

        heading("Freeze")
        name = text_box("Name", dish.title.replace("/", " "))
        with box("line"):
            keep_world = functools.partial(keep, lambda: freezer.keep_world(dish.world, name.value))
            button("The whole world", keep_world, "ac_unit", main=True)
            button("Its settings", lambda: keep(keep_settings))

    def _uploaded(self, event: events.GenericEventArguments) -> None:
        self._fault.text = sentence(str(event.args))
        self._relist()

    def _relist_if_changed(self) -> None:
        if self._freezer.folder.stat().st_mtime_ns != self._listed:
            self._relist()

    def _relist(self) -> None:
        if self._list.is_deleted:
            return
        self._listed = self._freezer.folder.stat().st_mtime_ns
        self._list.clear()
        with self._list:
            for item in (items := self._freezer.items()):
                self._show(item)
            if not items:
                note("Nothing yet. It takes worlds, settings, organisms, patterns and programs.")

    def _show(self, item: Item) -> None:
        page = self._page
        with box("item"):
            ui.icon(_ICONS[item.kind])
            with box("grow"):
                ui.label(item.name).classes("name")
                note(f"{item.kind}, {when(item)}")
            if item.kind not in ("organism", "bopper"):
                button("Open", lambda: self._open(item))
            for name, act in (page.dish.family.uses_of(item) if page else {}).items():
                button(name, functools.partial(self._use, act, item))
            link = icon_button("download", "Download", None)
            link.props["href"] = f"/freezer?name={quote(item.path.name)}"
            icon_button("delete", "Delete", lambda: self._ask_to_delete(item))

    async def _use(self, act: Use, item: Item) -> None:
        assert self._page
        await attempt(act(self._page, item))

    async def _open(self, item: Item) -> None:
        await place_and_show(self._bench, str(item.path), item.name, navigate=not self._page)

    def _ask_to_delete(self, item: Item) -> None:
        async def delete() -> None:
            self._asking.close()
            await attempt(asyncio.to_thread(self._freezer.remove, item))
            self._relist()

        self._asking.clear()
        with self._asking, box("sheet"):
            others = ", with all the files in its folder" * item.path.is_dir()
            ui.label(f"Delete {item.name} for good{others}?")
            with box("line"):
                button("Delete it", delete, main=True)
                button("Keep it", self._asking.close)
        self._asking.open()
