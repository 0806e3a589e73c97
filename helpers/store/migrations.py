"""Lists the steps that make the store's format. A released step is never changed; add a new one."""

import sqlite3
from collections.abc import Callable

from . import note_index


def _create(db: sqlite3.Connection, script: str) -> None:
    # executescript() would commit the transaction that makes a migration all or nothing.
    for statement in script.split(";"):
        db.execute(statement)


def entries_and_outbox(db: sqlite3.Connection) -> None:
    _create(
        db,
        """
        CREATE TABLE entries (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,
            time REAL NOT NULL,
            person TEXT NOT NULL,
            project TEXT NOT NULL,
            profile TEXT NOT NULL,
            chat TEXT NOT NULL,
            isolated INTEGER NOT NULL,
            archived INTEGER NOT NULL DEFAULT 0,
            role TEXT NOT NULL,
            name TEXT NOT NULL,
            session TEXT NOT NULL,
            source_id TEXT NOT NULL,
            data TEXT NOT NULL,
            text TEXT NOT NULL
        );
        CREATE INDEX entries_by_person ON entries (person, kind, time);
        CREATE INDEX entries_by_chat ON entries (chat);
        CREATE INDEX entries_by_session ON entries (session);

        CREATE TABLE destinations (
            id INTEGER PRIMARY KEY,
            url TEXT NOT NULL,
            workspace TEXT NOT NULL,
            project TEXT NOT NULL,
            profile TEXT NOT NULL,
            key_mark TEXT NOT NULL,
            UNIQUE (url, workspace, project, profile, key_mark)
        );
        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            destination INTEGER NOT NULL,
            session TEXT NOT NULL,
            action TEXT NOT NULL,
            key TEXT NOT NULL,
            peer TEXT NOT NULL,
            about TEXT NOT NULL,
            max_length INTEGER NOT NULL DEFAULT 0,
            state TEXT NOT NULL DEFAULT 'queued',
            parts_done INTEGER NOT NULL DEFAULT 0,
            due REAL NOT NULL DEFAULT 0,
            detail TEXT NOT NULL DEFAULT ''
        );
        CREATE INDEX outbox_waiting ON outbox (destination, session, id) WHERE state IN ('queued', 'flight');
        CREATE INDEX outbox_by_state ON outbox (state, destination);
        CREATE INDEX outbox_by_key ON outbox (key);

        CREATE TABLE forgotten (mark TEXT PRIMARY KEY);
        CREATE TABLE usage (
            day TEXT NOT NULL,
            what TEXT NOT NULL,
            amount INTEGER NOT NULL,
            cost REAL NOT NULL,
            PRIMARY KEY (day, what)
        );
        CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL)
        """,
    )


def search_index(db: sqlite3.Connection) -> None:
    _create(
        db,
        """
        CREATE TABLE shelves (
            id INTEGER PRIMARY KEY,
            person TEXT NOT NULL,
            project TEXT NOT NULL,
            isolated INTEGER NOT NULL,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            size INTEGER NOT NULL,
            UNIQUE (person, project, isolated, kind, name)
        );
        CREATE TABLE passages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            entry INTEGER NOT NULL,
            part INTEGER NOT NULL,
            start INTEGER NOT NULL,
            stop INTEGER NOT NULL,
            terms TEXT NOT NULL
        );
        CREATE INDEX passages_by_entry ON passages (entry, part);
        CREATE VIRTUAL TABLE search USING fts5 (
            terms, content='', columnsize=0, detail=none, tokenize="ascii tokenchars '_'"
        );

        CREATE TABLE models (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            dimensions INTEGER NOT NULL,
            done_up_to INTEGER NOT NULL DEFAULT 0
        );
        CREATE TABLE vectors (
            model INTEGER NOT NULL,
            passage INTEGER NOT NULL,
            vector BLOB NOT NULL,
            UNIQUE (model, passage)
        )
        """,
    )


def finer_terms(db: sqlite3.Connection) -> None:
    """Have the index made anew in the background, with digests and with other terms for some words."""
    db.execute("CREATE INDEX archived_entries ON entries (person, kind) WHERE archived")
    for key, table in (("stale-terms", "passages"), ("upgraded", "entries")):
        db.execute(f"INSERT INTO state SELECT ?, id FROM {table} ORDER BY id DESC LIMIT 1", (key,))


def sync_and_imports(db: sqlite3.Connection) -> None:
    _create(
        db,
        """
        CREATE TABLE shared (
            key TEXT NOT NULL,
            place TEXT NOT NULL,
            revision INTEGER NOT NULL DEFAULT 0,
            base TEXT NOT NULL DEFAULT '{}',
            edited REAL NOT NULL DEFAULT 0,
            is_due INTEGER NOT NULL DEFAULT 1,
            is_sent INTEGER NOT NULL DEFAULT 0,
            corrects INTEGER NOT NULL DEFAULT 0,
            is_gone INTEGER NOT NULL DEFAULT 0,
            wipes INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (key, place)
        );
        CREATE INDEX shared_waiting ON shared (place) WHERE is_due OR wipes;
        CREATE TABLE cursors (
            place TEXT NOT NULL,
            session TEXT NOT NULL,
            state TEXT NOT NULL DEFAULT 'read',
            position INTEGER NOT NULL DEFAULT 0,
            last TEXT NOT NULL DEFAULT '',
            untold TEXT NOT NULL DEFAULT '',
            unlogged REAL NOT NULL DEFAULT 0,
            PRIMARY KEY (place, session)
        );
        CREATE INDEX cursors_by_state ON cursors (place, state);
        CREATE INDEX cursors_untold ON cursors (place) WHERE untold != '';
        CREATE TABLE imports (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            time REAL NOT NULL,
            formats TEXT NOT NULL DEFAULT '',
            size INTEGER NOT NULL DEFAULT 0
        );
        CREATE TABLE imported (
            import INTEGER NOT NULL,
            key TEXT NOT NULL,
            is_retired INTEGER NOT NULL,
            PRIMARY KEY (import, key)
        ) WITHOUT ROWID
        """,
    )


def columns_and_links(db: sqlite3.Connection) -> None:
    """Derive columns, and the table of links, from each entry's `data`.

    SQLite keeps both in step, whatever writes an entry. `data` may be empty or come from an import, so a
    value of the wrong type reads as if it were missing.
    """

    def field(name: str, types: str, condition: str = "") -> str:
        value = f"json_extract(data, '$.{name}')"
        test = f"json_type(data, '$.{name}') IN ({types})" + (condition and f" AND {value} {condition}")
        return f"CASE WHEN data = '' OR NOT json_valid(data) THEN NULL WHEN {test} THEN {value} END"

    def text(name: str) -> str:
        return f"TEXT AS (coalesce({field(name, repr('text'))}, ''))"

    def flag(name: str, types: str = "'true'") -> str:
        return f"INTEGER AS ({field(name, types)} IS NOT NULL)"

    def day(name: str) -> str:
        is_day = "GLOB '[0-9][0-9][0-9][0-9]-[0-1][0-9]-[0-3][0-9]'"
        return f"TEXT AS ({field(name, repr('text'), is_day)})"

    author, sources = field("author", "'text'", "!= ''"), field("sources", "'array'", "!= '[]'")
    value = field("value", "'integer', 'real'", "BETWEEN -1e15 AND 1e15")
    since = field("since", "'integer', 'real'")
    columns = {
        **{name: text(name) for name in ("type", "companion", "subject", "unit", "per", "status")},
        **{name: flag(name) for name in ("pinned", "by_agent", "always", "played", "scheduled")},
        "author": f"TEXT AS (coalesce({author}, iif({sources} IS NULL, 'saved', 'drawn')))",
        "short_id": text("id"),
        "former_id": text("formerly"),
        "partly_outdated": flag("outdated_spans", "'array'"),
        "has_quote": flag("quote", "'text'"),
        "read_since": f"REAL AS ({since})",
        "on_day": day("on"),
        "until_day": day("until"),
        "ended_day": day("ended"),
        "value": f"REAL AS ({value})",
    }
    for name, definition in columns.items():
        db.execute(f"ALTER TABLE entries ADD COLUMN {name} {definition}")
    link = """
        INSERT OR IGNORE INTO links SELECT e.id, field.key, item.value
        FROM entries AS e, json_each(iif(json_valid(e.data), e.data, '{}')) AS field,
            json_each(e.data, '$.' || field.key) AS item
        WHERE e.data != '' AND item.type = 'text' AND item.value != '' AND field.type IN ('text', 'array')
            AND field.key IN (
                'sources', 'replaced_by', 'outdated_by', 'corrects', 'chats', 'labels', 'names', 'read_as')
    """
    _create(
        db,
        f"""
        CREATE INDEX notes_by_subject ON entries (person, subject) WHERE kind = 'note';
        CREATE INDEX notes_by_day ON entries (person, coalesce(until_day, on_day)) WHERE kind = 'note';
        CREATE INDEX notes_to_brief ON entries (person, kind, archived) WHERE kind = 'note'
            AND (always OR pinned OR type IN ('rule', 'task') OR NOT has_quote OR author != 'drawn');
        CREATE TABLE links (
            entry INTEGER NOT NULL,
            field TEXT NOT NULL,
            target TEXT NOT NULL,
            PRIMARY KEY (entry, field, target)
        ) WITHOUT ROWID;
        CREATE INDEX links_by_target ON links (field, target);
        CREATE TABLE written_up (key TEXT PRIMARY KEY, level INTEGER NOT NULL);
        {link}
        """,
    )
    link, unlink = f"{link} AND e.id = new.id;", "DELETE FROM links WHERE entry = old.id;"
    db.execute(
        "CREATE TRIGGER unread_if_deleted AFTER DELETE ON entries"
        " BEGIN DELETE FROM written_up WHERE key = old.key; END"
    )
    db.execute("ALTER TABLE imports ADD COLUMN files TEXT NOT NULL DEFAULT ''")
    _create(
        db,
        """
        CREATE TABLE note_cards (
            passage INTEGER PRIMARY KEY,
            key TEXT NOT NULL,
            person TEXT NOT NULL,
            project TEXT NOT NULL,
            isolated INTEGER NOT NULL,
            page TEXT NOT NULL,
            type TEXT NOT NULL,
            labels TEXT NOT NULL,
            has_cues INTEGER NOT NULL
        );
        CREATE INDEX note_cards_by_key ON note_cards (key);
        CREATE INDEX note_cards_by_page ON note_cards (page);
        CREATE INDEX note_cards_by_type ON note_cards (type);
        CREATE TABLE note_terms (
            term TEXT NOT NULL,
            passage INTEGER NOT NULL,
            is_cue INTEGER NOT NULL,
            naming REAL NOT NULL,
            PRIMARY KEY (term, passage)
        ) WITHOUT ROWID;
        CREATE INDEX note_terms_by_passage ON note_terms (passage)
        """,
    )
    note_index.rebuild(db)
    db.execute("ALTER TABLE shared ADD COLUMN is_restored INTEGER NOT NULL DEFAULT 0")
    # A write-up reviews the notes that are there already, and the user is told.
    for key in ("write-ups:review", "upgraded"):
        db.execute("INSERT OR REPLACE INTO state SELECT ?, id FROM entries ORDER BY id DESC LIMIT 1", (key,))
    # The user knows these rules, also once the review has drawn them again from the same messages.
    db.execute(
        "WITH rules AS (SELECT id, key FROM entries WHERE kind = 'note' AND type = 'rule' AND NOT by_agent)"
        " INSERT OR IGNORE INTO state SELECT 'told-rule:host:' || key, json_quote(key) FROM ("
        "SELECT key FROM rules UNION SELECT target FROM rules JOIN links ON entry = id AND field = 'sources')"
    )
    db.execute(f"CREATE TRIGGER links_added AFTER INSERT ON entries WHEN new.data != '' BEGIN {link} END")
    db.execute(f"CREATE TRIGGER links_changed AFTER UPDATE OF data ON entries BEGIN {unlink} {link} END")
    db.execute(f"CREATE TRIGGER links_deleted AFTER DELETE ON entries BEGIN {unlink} END")


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [
    entries_and_outbox,
    search_index,
    finer_terms,
    sync_and_imports,
    columns_and_links,
]


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Run the steps that the store lacks, inside the caller's transaction."""
    for number in range(version(db), len(MIGRATIONS)):
        MIGRATIONS[number](db)
        db.execute(f"PRAGMA user_version = {number + 1}")
