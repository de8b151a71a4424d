"""A release's public surface as sets of sentences. A later release may add sentences, and must keep each one."""

import re
import subprocess
from pathlib import Path

from harness import Cluster, Database

OWNER, GAME_ROLE, READER_ROLE = "first_owner", "first_game", "first_reader"
DESIGNER_ROLE = "first_designer"  # Has only what the game granted by hand.

COLUMNS = """
    SELECT format('%%s.%%s is %%s', c.relname, a.attname, format_type(a.atttypid, a.atttypmod))
    FROM pg_attribute a
    JOIN pg_class c ON c.oid = a.attrelid
    WHERE c.relnamespace = 'waystone'::regnamespace AND c.relname || '.' || a.attname = ANY (%s)"""

# Parameters and result columns are numbered, so a new one is allowed only at the end, and a parameter needs a default.
FUNCTIONS = """
    SELECT p.proname || ' ' || sentence
    FROM pg_proc p, LATERAL (
        SELECT format('returns %%s%%s', CASE WHEN p.proretset THEN 'rows of ' END, p.prorettype::regtype)
        UNION ALL
        SELECT format('can be called with %%s arguments', count)
        FROM generate_series(p.pronargs - p.pronargdefaults, p.pronargs::integer) count
        UNION ALL
        SELECT format('has %%s %%s: %%s %%s%%s', kind, row_number() OVER (PARTITION BY kind ORDER BY position), name,
                      type::regtype, ' DEFAULT ' || pg_get_function_arg_default(p.oid, position::integer))
        FROM unnest(p.proargnames, coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes)
            WITH ORDINALITY AS parameter (name, type, mode, position),
            LATERAL (SELECT CASE WHEN mode IN ('o', 't') THEN 'result column' ELSE 'parameter' END) kinds (kind)
        UNION ALL
        SELECT 'is not volatile' WHERE p.provolatile <> 'v'
        UNION ALL
        SELECT 'may be called by ' || role
        FROM unnest(%s::text[]) role
        WHERE has_function_privilege(role, p.oid, 'EXECUTE')
    ) sentences (sentence)
    WHERE p.pronamespace = 'waystone'::regnamespace AND p.proname = ANY (%s)"""

COLUMN_GRANTS = """
    SELECT format('%%s has %%s on %%s.%%s', role, privilege, c.relname, a.attname)
    FROM pg_attribute a
    JOIN pg_class c ON c.oid = a.attrelid,
    unnest(%s::text[]) role, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'REFERENCES']) privilege
    WHERE c.relnamespace = 'waystone'::regnamespace AND c.relname || '.' || a.attname = ANY (%s)
        AND has_column_privilege(role, c.oid, a.attnum, privilege)"""


def sql_surface(database: Database, columns: dict[str, list[str]], functions: list[str]) -> set[str]:
    """Covers those columns and functions, and what the game role and the reader role may do with them."""
    names = [f"{relation}.{column}" for relation in columns for column in columns[relation]]
    roles = [GAME_ROLE, READER_ROLE]
    rows = database.rows(COLUMNS, names) + database.rows(FUNCTIONS, roles, functions)
    return {sentence for (sentence,) in rows + database.rows(COLUMN_GRANTS, roles, names)}


def _help(*command: object) -> str:
    return subprocess.check_output([*map(str, command), "--help"], text=True)


def flag_surface(binary: Path) -> set[str]:
    """Each flag of each command and of waystone-load, and whether it takes a value."""
    names = re.findall(r"^  ([a-z]+)  ", _help(binary), re.M)
    pages = {name: _help(binary, name) for name in names} | {"load": _help(binary.with_name("waystone-load"))}
    return {
        f"{name} {flag}{' VALUE' if value else ''}"
        for name, page in pages.items()
        for flag, value in re.findall(r"^  (--[a-z-]+)( \S)?", page, re.M)
    }


def create_roles(cluster: Cluster) -> None:
    """Roles belong to a cluster, so a dump does not bring them."""
    for role in (OWNER, GAME_ROLE, READER_ROLE, DESIGNER_ROLE):
        cluster.execute(f"DO $$ BEGIN CREATE ROLE {role} LOGIN; EXCEPTION WHEN duplicate_object THEN NULL; END $$")
