"""The levels of resources: global ones in continuous time, and spatial ones update by update."""

import math
import sys

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine
from alifelab.core.structs import Struct, array
from alifelab.worlds.avida.environment.definitions import UNSET, Cells, Resource
from alifelab.worlds.avida.model.setup import Setup

MOMENTS = 10_000  # Global resources flow this many times in an update.
_SMALL_POWER = 2.0**-12  # Four terms of its series then give expm1 to the last digit.
_LINKS = ((1, 0), (1, 1), (0, 1), (-1, 1))  # Half of a cell's neighbours, so each pair is once.
# What has befallen a gradient: an organism has changed it; some may lie anywhere; any change.
BITTEN, STREWN, STIRRED = 1, 2, 4

POOL = np.dtype(
    [
        ("level", "f8"),  # Of a global resource, as it was at `moment`.
        ("moment", "i8"),
        ("inflow", "f8"),  # In a moment. With an outflow, it is divided by the share lost in one.
        ("log_kept", "f8"),
        ("grid", "i8"),  # A spatial resource's place in the grids, else -1.
        # A deme resource has a pool for each deme. Each is `stride` pools after the one before.
        ("stride", "i8"),
        ("first", "i8"),  # The first of the cells that it serves,
        ("cells", "i8"),  # and their number.
        ("initial", "f8"),
        ("box", "i8", 4),  # It flows within this x, y, width and height, among its own cells.
        ("wraps", "?"),
        ("is_partial", "?"),
        ("is_gradient", "?"),  # A feature shapes it, and it does not flow.
        # Along each link flows `pushes` x the cell's amount, less `pulls` x its neighbour's.
        ("pushes", "f8", len(_LINKS)),
        ("pulls", "f8", len(_LINKS)),
    ],
    align=True,
)


class Resources(Struct):
    pools: Array = array(POOL)
    amounts: Array = array("f8", 2)  # For each spatial resource and cell.
    inflows: Array = array("f8", 2)  # Likewise: units that arrive in an update,
    outflows: Array = array("f8", 2)  # and the share that leaves.
    initials: Array = array("f8", 2)  # For each spatial resource of demes, and cell of one.
    touches: Array = array("u1")  # Those bits, for each spatial resource.
    changes: Array = array("f8")  # For each cell, to work in.
    reaches: Array = array("u1", 2)  # For each resource, if any is partial: a bit for each cell.


def lay_out(setup: Setup, tick: int) -> Resources:
    """Return the resources at their initial levels. The world's come first, then each deme's."""
    config, shared, of_demes = setup.config, len(setup.resources), len(setup.deme_resources)
    spatial = [each for each in (*setup.resources, *setup.deme_resources) if each.is_spatial]
    pools: Array = np.zeros(shared + of_demes * config.demes, POOL)
    grids = np.zeros((3, len(spatial), config.cells))
    pools["is_partial"][:shared] = [
        _is_listed(r) or bool(r.cellbox and not r.is_spatial) for r in setup.resources
    ]
    reaches = np.zeros((shared * pools["is_partial"].any(), -(-config.cells // 8)), np.uint8)
    for number, resource in enumerate((*setup.resources, *setup.deme_resources)):
        if pools["is_partial"][number]:
            is_near = within(resource, config.WORLD_X, config.WORLD_Y)
            if _is_listed(resource):
                is_near &= times_listed(resource.cells, config.cells) > 0
            reaches[number] = np.packbits(is_near, bitorder="little")
        own = pools[number::of_demes] if resource.deme else pools[number : number + 1]
        size = config.cells // len(own)
        own["moment"], own["stride"], own["cells"] = tick * MOMENTS, of_demes * resource.deme, size
        own["first"] = np.arange(0, config.cells, size)
        own["grid"] = grid = spatial.index(resource) if resource.is_spatial else -1
        own["is_gradient"] = resource.gradient is not None
        for demes, variant in () if resource.gradient else resource.by_deme():
            if grid < 0:
                _fill_global(own[demes], variant)
            else:
                bands = grids[:, grid].reshape(3, -1, size)[:, demes]
                bands[:] = _fill_spatial(own[demes], variant, config.WORLD_X, size)[:, None]
    return Resources(
        pools=pools,
        amounts=grids[0],
        inflows=grids[1],
        outflows=grids[2],
        initials=grids[0, :, : config.deme_size * bool(of_demes)].copy(),
        touches=np.zeros(len(spatial), np.uint8),
        changes=np.zeros(config.cells * bool(spatial)),
        reaches=reaches,
    )


def _is_listed(resource: Resource) -> bool:
    return resource.geometry == "partial" and bool(resource.cells)


def within(resource: Resource, width: int, height: int) -> Array:
    x, y, columns, rows = resource.box(width, height)
    return _box(x, x + columns - 1, y, y + rows - 1, width, height) > 0


def _fill_global(pools: Array, resource: Resource) -> None:
    kept = 1 - resource.outflow
    pools["level"] = pools["initial"] = resource.initial
    log_kept = math.log(kept) / MOMENTS if kept else math.log(sys.float_info.min)
    inflow = (resource.inflow + resource.extra_inflow) / MOMENTS
    pools["inflow"], pools["log_kept"] = inflow / (-math.expm1(log_kept) or 1), log_kept


def _fill_spatial(pools: Array, resource: Resource, width: int, size: int) -> Array:
    """Return the amounts, inflows and outflows of the cells that each pool serves."""
    table, height = np.zeros((3, size)), size // width
    amounts, inflows, outflows = table
    pools["wraps"], pools["box"] = resource.geometry == "torus", resource.box(width, height)
    pools["pushes"], pools["pulls"] = zip(
        *(_flow_shares(resource, *link) for link in _LINKS), strict=True
    )
    if region := resource.region:
        table.T[within(resource, width, height)] = region.initial, region.inflow, region.outflow
    for patch in resource.patches:
        for first, last in patch.cells:
            values = patch.initial, patch.inflow, max(patch.outflow, 0)
            table.T[max(first, 0) : max(last + 1, 0)] = values
    amounts += resource.initial / size
    sides = (resource.inflowx1, resource.inflowx2, resource.inflowy1, resource.inflowy2)
    source = _box(*sides, width, height)
    inflows += source * (resource.inflow + resource.extra_inflow) / max(source.sum(), 1)
    sink = (resource.outflowx1, resource.outflowx2, resource.outflowy1, resource.outflowy2)
    if UNSET not in sink:
        outflows += _box(*sink, width, height) * max(resource.outflow, 0)
    return table


def stocking(resource: Resource, width: int, height: int) -> Array:
    """Return a spatial resource's first amount, inflow and outflow, for each cell."""
    return _fill_spatial(np.zeros(1, POOL), resource, width, width * height)


def times_listed(runs: Cells, count: int) -> Array:
    """Count how often each of the world's cells is in a list."""
    times = np.zeros(count, int)
    for first, last in runs:
        times[max(first, 0) : max(last + 1, 0)] += 1
    return times


def _box(x1: int, x2: int, y1: int, y2: int, width: int, height: int) -> Array:
    """Count how often a box covers each cell; it wraps round the world."""
    across = np.bincount(np.arange(x1, x2 + 1) % width, minlength=width)
    return np.outer(np.bincount(np.arange(y1, y2 + 1) % height, minlength=height), across).ravel()


def _flow_shares(resource: Resource, dx: int, dy: int) -> tuple[float, float]:
    """Diffusion evens out a sixteenth of the difference; gravity moves a third of the amount."""
    push = pull = 0.0
    for step, diffuse, gravity in (
        (dx, resource.xdiffuse, resource.xgravity),
        (dy, resource.ydiffuse, resource.ygravity),
    ):
        push += abs(step) * diffuse / 16 + max(step * gravity, 0) / 3
        pull += abs(step) * diffuse / 16 + max(-step * gravity, 0) / 3
    spread = (abs(dx) + abs(dy)) * math.hypot(dx, dy)
    return push / spread, pull / spread


def level_after(level: float, inflow: float, log_kept: float, moments: int) -> float:
    if log_kept == 0:
        return level + inflow * moments
    power = log_kept * moments
    if abs(power) < _SMALL_POWER:
        change = power + power * power * (1 / 2 + power * (1 / 6 + power * (1 / 24)))
    else:
        change = math.expm1(min(power, 700.0))  # A negative outflow makes it grow.
    return level + (level - inflow) * change


_level_after = inline(level_after)


def totals(resources: Resources, tick: int, pools: slice) -> list[float]:
    """Return the amounts of these pools, at the end of an update."""
    return [
        float(resources.amounts[grid, first : first + cells].sum())
        if grid >= 0
        else level_after(level, inflow, log_kept, tick * MOMENTS - moment)
        for level, moment, inflow, log_kept, grid, _, first, cells, *_ in resources.pools[
            pools
        ].tolist()
    ]


@inline
def pool_of(resources: Resources, number: int, cell: int) -> int:
    pool = resources.pools[number]
    return number + pool.stride * (cell // pool.cells) if pool.stride else number


@inline
def available(resources: Resources, number: int, cell: int, moment: int) -> float:
    pool = resources.pools[pool_of(resources, number, cell)]
    if pool.grid >= 0:
        return resources.amounts[pool.grid, cell]
    if moment > pool.moment:
        pool.level = _level_after(pool.level, pool.inflow, pool.log_kept, moment - pool.moment)
        pool.moment = moment
    return pool.level


@inline
def total_around(resources: Resources, number: int, cell: int, moment: int) -> float:
    """Return the amount in the whole world, or in the cell's deme."""
    pool = resources.pools[pool_of(resources, number, cell)]
    if pool.grid < 0:
        return available(resources, number, cell, moment)
    total = 0.0
    for amount in resources.amounts[pool.grid, pool.first : pool.first + pool.cells]:
        total += amount
    return total


@inline
def restock_deme(resources: Resources, number: int, cell: int, moment: int) -> None:
    """Set a deme resource back to its initial amounts, in the cell's deme."""
    pool = resources.pools[pool_of(resources, number, cell)]
    pool.level, pool.moment = pool.initial, moment
    for place in range(pool.cells * (pool.grid >= 0)):
        resources.amounts[pool.grid, pool.first + place] = resources.initials[pool.grid, place]


@inline
def is_within_reach(resources: Resources, number: int, cell: int) -> bool:
    if not resources.pools[number].is_partial:
        return True
    return resources.reaches[number, cell >> 3] >> (cell & 7) & 1 != 0


@inline
def add_amount(resources: Resources, number: int, cell: int, amount: float) -> None:
    """A global one must first have been brought to the present, by `available`."""
    pool = resources.pools[pool_of(resources, number, cell)]
    if pool.grid >= 0:
        resources.amounts[pool.grid, cell] += amount
        resources.touches[pool.grid] |= (BITTEN | STIRRED) * (amount != 0) | STREWN * (amount > 0)
    else:
        pool.level += amount


@inline
def _flow_along(
    amounts: Array, changes: Array, pool: Record, link: int, start: int, other: int, count: int
) -> None:
    """Move matter between two runs of cells. The loops are apart so that they vectorize."""
    here, there = amounts[start : start + count], amounts[other : other + count]
    losses, gains = changes[start : start + count], changes[other : other + count]
    push, pull = pool.pushes[link], pool.pulls[link]
    for index in range(count):
        losses[index] -= push * here[index] - pull * there[index]
    for index in range(count):
        gains[index] += push * here[index] - pull * there[index]


@routine
def flow(resources: Resources, width: int) -> None:
    """Give the spatial resources one update's inflow, outflow, diffusion and gravity."""
    changes = resources.changes
    for pool in resources.pools:
        if pool.grid < 0 or pool.is_gradient:
            continue
        first, end = pool.first, pool.first + pool.cells
        corner, columns, rows = pool.box[1] * width + pool.box[0], pool.box[2], pool.box[3]
        amounts, inflows, outflows = (
            resources.amounts[pool.grid, first:end],
            resources.inflows[pool.grid, first:end],
            resources.outflows[pool.grid, first:end],
        )
        for cell in range(len(amounts)):
            changes[cell] = inflows[cell] - max(amounts[cell] * outflows[cell], 0.0)
        for link in range(len(_LINKS)):
            dx, dy = _LINKS[link]
            if pool.pushes[link] == 0 and pool.pulls[link] == 0:
                continue
            for y in range((rows if pool.wraps else rows - dy) * (columns > 0)):
                row, other = corner + y * width, corner + (y + dy) % rows * width
                _flow_along(
                    amounts,
                    changes,
                    pool,
                    link,
                    row + max(-dx, 0),
                    other + max(dx, 0),
                    columns - abs(dx),
                )
                if dx and pool.wraps:
                    edge = width - 1 if dx > 0 else 0
                    _flow_along(
                        amounts, changes, pool, link, row + edge, other + width - 1 - edge, abs(dx)
                    )
        for cell in range(len(amounts)):
            amounts[cell] += changes[cell]
