-- A path's id. A row with `gone` set waits for its note to turn up again, here or under another name.
create table note_ids (
    id text primary key,
    path text not null,
    hash text not null,
    sketch blob not null,
    gone real
);
create unique index note_ids_path on note_ids (path) where gone is null;
create index note_ids_gone on note_ids (gone) where gone is not null;

create table events (
    id integer primary key autoincrement,
    at real not null,
    kind text not null,
    data text not null
);
