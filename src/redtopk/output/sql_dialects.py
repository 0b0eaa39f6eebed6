"""Where the engines differ in ways that sqlglot does not translate. The command reads this table without sqlglot."""

from typing import NamedTuple


class Dialect(NamedTuple):
    sqlglot: str  # its name there
    longest_name: int | None = None  # of a column, in bytes
    not_in_names: str = "\0"  # a regular expression
    as_text: str = "CAST(:cell AS VARCHAR)"  # in which letter case and accents count, and a time is ISO
    as_zoned_text: str | None = None  # if `as_text` leaves out a time's offset
    subtracts_dates: bool = True


STANDARD = Dialect("", subtracts_dates=False)  # what SQLite, DuckDB and PostgreSQL all take
_MYSQL = Dialect("mysql", 64, "[\U00010000-\U0010ffff]", "CONVERT(:cell USING utf8mb4) COLLATE utf8mb4_bin")
_SPARK = Dialect(
    "spark",
    not_in_names=r"\$\{",
    as_zoned_text="IF(TYPEOF(:cell) = 'timestamp', DATE_FORMAT(:cell, 'yyyy-MM-dd HH:mm:ssxxx'), STRING(:cell))",
)
DIALECTS = {
    "sqlite": Dialect("sqlite", subtracts_dates=False),
    "duckdb": Dialect("duckdb"),
    "postgres": Dialect("postgres", 63),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "spark": _SPARK,
    "databricks": _SPARK._replace(longest_name=255),
    "bigquery": Dialect("bigquery", 300, r"\W", "COLLATE(CAST(:cell AS STRING), '')"),
    "snowflake": Dialect("snowflake", 255, as_text="CAST(:cell AS VARCHAR) COLLATE ''"),
    "tsql": Dialect("tsql", 128, as_text="CONVERT(NVARCHAR(MAX), :cell, 121) COLLATE Latin1_General_100_BIN2"),
}
