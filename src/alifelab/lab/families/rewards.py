"""Avida's live controls: the mutation rate, and the reward and count of each task."""

import bisect
import functools

from markupsafe import Markup
from nicegui import events, ui

from alifelab.lab.page import Page
from alifelab.lab.widgets import box, heading, joined, markup, named, note
from alifelab.worlds.avida.environment.definitions import Process, Reaction
from alifelab.worlds.avida.genome import default_setup
from alifelab.worlds.avida.world import AvidaWorld

_STATE = "on => emit(on)"
_RATES = (0, 0.0005, 0.001, 0.0025, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.05, 0.1, 0.2)


def mutation_slider(page: Page) -> None:
    def show(rate: float) -> None:
        label.text = f"Mutation rate: {100 * rate:.3g}% of copies"
        slider.value = min(bisect.bisect_left(_RATES, rate), len(_RATES) - 1)

    async def choose(event: events.GenericEventArguments) -> None:
        await page.do(lambda: page.dish.set({"config.COPY_MUT_PROB": _RATES[event.args]}))

    label = heading("")
    slider = named(ui.slider(min=0, max=len(_RATES) - 1).props("dense markers"), "Mutation rate")
    slider.classes("inset").on("update:model-value", choose, throttle=0.1)
    page.watch(lambda world: world.settings.config.COPY_MUT_PROB, show)


def _nothing(process: Process) -> float:
    """The value at which a task earns nothing, but is still counted."""
    return 1 / (process.max or 1) if process.type == "mult" else 0


def _pays(reaction: Reaction) -> bool:
    return any(process.value != _nothing(process) for process in reaction.processes)


def _has_nothing(reaction: Reaction) -> bool:
    """No value makes a factor of 1 from a supply that varies."""
    return not any(process.resource and process.type == "mult" for process in reaction.processes)


def _reward(process: Process) -> str:
    if process.value == _nothing(process):
        return "no reward"
    if process.resource:
        return "by supply"
    amount = process.value * process.max
    factor = {"pow": 2 ** min(amount, 1023), "mult": amount}.get(process.type)
    return f"{amount:+.3g}" if factor is None else f"merit \N{MULTIPLICATION SIGN}{factor:.3g}"


def reward_switches(page: Page, remembered: dict[str, list[float]]) -> None:
    """`remembered` keeps the value of each reward that is switched off."""
    dish = page.dish
    numbers = [n for n, each in enumerate(dish.world.settings.reactions) if each.processes]

    def switch(number: int, on: bool) -> None:
        reaction = dish.world.settings.reactions[number]
        if on == _pays(reaction):
            return
        if not on:
            remembered[reaction.name] = [process.value for process in reaction.processes]
        usual = {each.task: each.processes[0].value for each in default_setup().reactions}
        paying = remembered.get(reaction.name, [usual.get(reaction.task, 2)])
        values = enumerate(paying if on else map(_nothing, reaction.processes))
        dish.set({f"reactions.{number}.processes.{at}.value": value for at, value in values})

    async def switched(number: int, event: events.GenericEventArguments) -> None:
        await page.do(lambda: switch(number, bool(event.args)))

    def rewarded(world: AvidaWorld) -> list[bool]:
        return [_pays(world.settings.reactions[number]) for number in numbers]

    def counts(world: AvidaWorld) -> Markup:
        row, rows = world.row(), []
        for reaction in (world.settings.reactions[number] for number in numbers):
            count = row[f"task_{reaction.task}"]
            share = f"{count / max(row['organisms'], 1):.0%}"
            rows.append((_reward(reaction.processes[0]), share, f"{count:,}"))
        return joined('<span>{}</span><i><i style="width:{}"></i></i><b>{}</b>', rows)

    def show(states: list[bool]) -> None:
        for each, on in zip(switches, states, strict=True):
            each.value = on

    heading("Rewards, and the organisms that earn them")
    if not numbers:
        note("This world rewards no tasks.")
    world = dish.world
    with box("rewards"):
        with box("switches"):
            names = (world.settings.reactions[number].name for number in numbers)
            switches = [ui.switch(name).props("dense size=sm") for name in names]
            for number, each in zip(numbers, switches, strict=True):
                each.enabled = _has_nothing(world.settings.reactions[number])
                each.on(
                    "update:model-value", functools.partial(switched, number), js_handler=_STATE
                )
            show(rewarded(world))
        page.watch(counts, markup(classes="counts").set_content)
        page.watch(rewarded, show)
