"""The gene viewer: three boppers' genes as stripes, and breeding them by hand."""

import functools
from collections.abc import Callable
from typing import Any

from markupsafe import Markup
from nicegui import ui

from alifelab.core.errors import AlifelabError
from alifelab.lab.page import Page
from alifelab.lab.widgets import box, button, chooser, heading, joined, markup, note
from alifelab.worlds.boppers.state import COLONIES
from alifelab.worlds.boppers.world import BoppersWorld

_ROLES = ("Mother", "Father", "Child")
_MOST_RANKS = 100
_METHODS: dict[str, Callable[[BoppersWorld, int, int, int], object]] = {
    "Cross": BoppersWorld.crossover,
    "Clone": lambda world, mother, _, child: world.clone(mother, child),
    "Mutate": lambda world, _, __, child: world.mutate(child),
    "Transpose": lambda world, _, __, child: world.transpose(child),
    "Zap": lambda world, _, __, child: world.zap(child),
}


class GeneViewer:
    def __init__(self, page: Page, viewers: set[object]) -> None:
        """It is among the `viewers` for as long as it is open."""
        self._page = page
        # A role stays with the bopper that had the rank when it was chosen.
        self._cast: dict[str, tuple[tuple[str, int], int | None]] = {}
        self._choosers: dict[str, tuple[ui.select, ui.select]] = {}
        page.bench.submit(lambda: viewers.add(self))
        page.on_leaving_tab(lambda: viewers.discard(self))
        note("Timed breeding waits while this is open. These give the child new genes:")
        with box("line wrapping chips"):
            for name in _METHODS:
                button(name, functools.partial(page.do, functools.partial(self._breed, name)))
        for rank, role in enumerate(_ROLES):
            with box("line"):
                heading(role).classes("grow")
                ranks = {number: f"rank {number + 1}" for number in range(_MOST_RANKS)}
                self._choosers[role] = (
                    chooser(list(COLONIES), "green", f"{role}'s colony", self._recast),
                    chooser(ranks, rank, f"{role}'s rank", self._recast),
                )
            page.watch(functools.partial(self._stripes, role), markup().set_content)

    async def _recast(self) -> None:
        await self._page.do(lambda: None)

    def _bopper(self, world: Any, role: str) -> int | None:
        colony, rank = (field.value for field in self._choosers[role])
        chosen, number = self._cast.get(role, (None, None))
        if chosen != (colony, rank) or number is None or number not in world.running:
            ranking = world.ranking(colony)
            number = ranking[min(rank, len(ranking) - 1)] if ranking else None
            self._cast[role] = (colony, rank), number
        return number

    def _stripes(self, role: str, world: BoppersWorld) -> Markup:
        if (number := self._bopper(world, role)) is None:
            return Markup('<p class="note">This colony is empty.</p>')
        genes, one = world.genes(number), world.bopper(number)
        stripes = ((at // 3, genes[at : at + 3].hex()) for at in range(0, len(genes), 3))
        return Markup(
            '<svg class="stripes" viewBox="0 0 {} 1" preserveAspectRatio="none">{}</svg>'
            '<p class="note">Bopper {}, a {} with {} bytes, three to a stripe</p>'
        ).format(
            len(genes) // 3,
            joined('<path d="M{} 0h1v1h-1z" fill="#{}"/>', stripes),
            *(number, one["bopper_type"], len(genes)),
        )

    def _breed(self, method: str) -> None:
        cast: list[Any] = [self._bopper(self._page.dish.world, role) for role in _ROLES]
        if None in cast:
            raise AlifelabError("choose colonies that have members")
        self._page.dish.edit(lambda world: _METHODS[method](world, *cast))
