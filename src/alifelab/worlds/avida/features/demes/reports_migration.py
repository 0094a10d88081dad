"""The files that count migrations between demes."""

from functools import partial

from alifelab.worlds.avida.features.demes.actions_migration import check_matrix_is_used
from alifelab.worlds.avida.features.demes.part import Demes
from alifelab.worlds.avida.features.demes.reporting import declare, zeroing
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.reports.printing import as_file


def _migration_rows(table: str, population: Population) -> list[str]:
    counts = getattr(Demes.of(population).own, table).tolist()
    return [",".join(map(str, from_one)) + "\n" for from_one in counts]


declare(
    "migration_counts",
    "DumpOffspringMigrationCounts",
    "counts_offspring_migration.{}.dat",
    as_file(partial(_migration_rows, "migrations")),
    "how many offspring have migrated from each deme to each other since the last file. It "
    "needs DEMES_MIGRATION_METHOD 4",
    afterwards=zeroing(lambda demes: demes.own.migrations),
    check=check_matrix_is_used,
)
declare(
    "parasite_migration_counts",
    "DumpParasiteMigrationCounts",
    "counts_parasite_migration.{}.dat",
    as_file(partial(_migration_rows, "parasite_migrations")),
    "how many parasites have migrated from each deme to each other since the last file. It "
    "needs DEMES_MIGRATION_METHOD 4",
    afterwards=zeroing(lambda demes: demes.own.parasite_migrations),
    check=check_matrix_is_used,
)
