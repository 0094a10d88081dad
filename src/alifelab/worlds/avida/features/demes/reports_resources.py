"""The files on the demes' own resources."""

from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.features.demes.part import Demes
from alifelab.worlds.avida.features.demes.reporting import declare, no_arguments
from alifelab.worlds.avida.formats.tables import header, row, spelt
from alifelab.worlds.avida.reports.printing import add_row, grid_rows
from alifelab.worlds.avida.reports.view import Columns, Table, View

_TITLE = "Avida deme resource data"


def _levels(view: View) -> Columns:
    names = [resource.name for resource in view.population.setup.deme_resources]
    return [("update", view.update)] + [
        (f"Deme {deme} Resource {name}", level)
        for deme, levels in enumerate(Demes.of(view.population).resource_totals().tolist())
        for name, level in zip(names, levels, strict=True)
    ]


def write_resources(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    add_row(Table(_TITLE, _levels), view, data, name, stamp)
    population, setup = view.population, view.population.setup
    resources = population.state.resources
    for number, resource in enumerate(setup.deme_resources, len(setup.resources)):
        if resource.is_spatial:
            bands = resources.amounts[resources.pools["grid"][number]].reshape(
                setup.config.demes, -1
            )
            maps = (
                f"deme_{deme:07}_{resource.name}_{view.update:07} = [ ...\n"
                f"{''.join(grid_rows(population, band))}];\n"
                for deme, band in enumerate(bands.tolist())
            )
            file = f"deme_spatial_resource_{resource.name}.m"
            first = next(maps) + "\n" * (file not in data.marks)  # Avida's heading is a blank line.
            data.append(file, "", "\n".join([first, *maps, ""]))


def write_block(view: View, data: OutputFolder, name: str, stamp: str, block: str) -> None:
    """Avida's heading comes after the first block."""
    heading = "" if name in data.marks else header(_TITLE, stamp, [])
    data.append(name, "", f"deme_global_resources_{view.update:07} = [ ...\n{block}];\n{heading}\n")


def _write_global(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    """As in Avida, a deme's line is not ended if its last resource is spatial."""
    are_global = [not each.is_spatial for each in view.population.setup.deme_resources]
    levels = Demes.of(view.population).resource_totals()[:, are_global].tolist()
    spell = row if all(are_global[-1:]) else lambda values: "".join(spelt(values))
    write_block(
        view, data, name, stamp, "".join(spell([n, *each]) for n, each in enumerate(levels))
    )


for _key, _action, _write, _holds in (
    (
        "deme_resources",
        "PrintDemeResourceStats",
        write_resources,
        "each deme's amount of each of its resources. A spatial one also gets MATLAB matrices in "
        "deme_spatial_resource_NAME.m. Takes no arguments",
    ),
    (
        "deme_global_resources",
        "PrintDemeGlobalResources",
        _write_global,
        "a MATLAB matrix of each deme's resources that are not spatial. As in Avida, a deme's "
        "line is not ended if its last resource is spatial. Takes no arguments",
    ),
):
    declare(_key, _action, f"{_key}.dat", _write, _holds, options=no_arguments)
