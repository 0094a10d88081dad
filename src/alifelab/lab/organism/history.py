"""What evolution has made of an organism: its line of descent, and the sites that it needs."""

import asyncio
import base64
import io
from collections.abc import Callable
from typing import Any

from markupsafe import Markup
from nicegui import events

from alifelab import avida
from alifelab.core.errors import AlifelabError
from alifelab.lab.organism.pictures import spelled_out
from alifelab.lab.organism.subject import Study, Subject
from alifelab.lab.widgets import joined, markup, note, shown
from alifelab.worlds.avida.setup import Setup

MAX_ANCESTORS = 1000  # In the table; the figure shows all.
_MOST_MUTATIONS = 3
_CHOOSE_ROW = """({target}) => {
    const row = target.closest("[data-row]");
    if (row) emit(Number(row.dataset.row));
}"""


async def _show_figure(make: Callable[[], Any], description: str) -> None:
    image = io.BytesIO()
    await asyncio.to_thread(lambda: make().savefig(image, format="png", dpi=170))
    tag = Markup('<img class="figure" alt="{}" src="data:image/png;base64,{}">')
    markup(tag.format(description, base64.b64encode(image.getvalue()).decode()))


async def show_knockouts(study: Study) -> None:
    note("Each site in turn is replaced by an instruction that does nothing.")
    await _show_figure(
        lambda: avida.plot_knockouts(avida.knockouts(study.subject.sequence, study.setup)),
        "The effect of knocking out each site",
    )


async def show_lineage(study: Study) -> None:
    def choose(event: events.GenericEventArguments) -> None:
        one = ancestors[event.args]
        study.turn_to(Subject(f"genotype {one['id']}", one["sequence"], one["id"]))

    if (genotype := study.subject.genotype) is None:
        raise AlifelabError("only an organism that was picked from the world has a lineage")
    everyone = await study.page.look(await asyncio.to_thread(lambda: avida.genotypes))
    if everyone.filter(id=genotype, sequence=study.subject.sequence).is_empty():
        raise AlifelabError(
            f"the line of genotype {genotype} has died out; pause, and pick another"
        )
    line = await asyncio.to_thread(avida.lineage, everyone, study.setup, of=genotype)
    await _show_figure(lambda: avida.plot_lineage(line), "Fitness, length and tasks by update")
    ancestors = line.tail(MAX_ANCESTORS).to_dicts()
    rows = (_row(ancestors, number, study.setup) for number in reversed(range(len(ancestors))))
    table = Markup("<table><tr>{}</tr>{}</table>").format(
        joined("<th>{}</th>", zip(("Depth", "Born", "Fitness", "Tasks", "Mutations"))),
        joined(
            '<tr data-row="{}"><td>{}</td><td>{}</td><td class="{}">{}</td><th>{}</th><td>{}</td>',
            rows,
        ),
    )
    markup(table, "ancestors").on("click", choose, js_handler=_CHOOSE_ROW)


def _row(ancestors: list[dict[str, Any]], number: int, setup: Setup) -> tuple[object, ...]:
    one, parent = ancestors[number], ancestors[max(number - 1, 0)]
    changes = filter(None, one["parent_muts"].split(","))
    told = [spelled_out(change, setup.instruction_set.names) for change in changes]
    gains = ((task, one[f"task_{task}"] > 0, parent[f"task_{task}"] > 0) for task in setup.tasks)
    fitness, before = one["fitness"], parent["fitness"]
    return (
        number,
        one["depth"],
        shown(max(one["update_born"], 0)),
        "up" * (fitness > before) + "down" * (fitness < before),
        shown(fitness),
        " ".join(f"{'+' if has else '-'}{task}" for task, has, had in gains if has != had),
        "; ".join(told[:_MOST_MUTATIONS]) + "…" * (len(told) > _MOST_MUTATIONS),
    )
