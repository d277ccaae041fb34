-- A cluster's lasting id and slug. A row that is not `active` waits for its notes to come together again.
create table cluster_ids (
    number integer primary key autoincrement,
    id text not null unique,
    slug text not null unique,
    active integer not null,
    has_qualified integer not null
);

-- The notes that it had when it was last seen.
create table cluster_notes (
    cluster_id text not null references cluster_ids (id) on delete cascade,
    note_id text not null,
    primary key (cluster_id, note_id)
) without rowid;
create index cluster_notes_note on cluster_notes (note_id);
