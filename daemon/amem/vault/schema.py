"""The tables of cache/index.db. Raise INDEX_VERSION with any change to them or to how notes are read."""

from amem.vault import fulltext

INDEX_VERSION = 9
SCHEMA = f"""
create table meta (name text primary key, value) without rowid;

-- Every visible file, since any of them can be a link's target. A key is never used twice.
create table files (
    key integer primary key autoincrement,
    path text not null unique,
    name text not null,
    signature integer not null,
    hash text not null default '',
    problem text,
    problem_line integer,
    had_text integer not null default 0,  -- some text of it has been indexed, and may linger in the file
    withheld text  -- 'note' if it is private or excluded, 'pack' if it quotes such a note
);
create index files_withheld on files (withheld) where withheld is not null;
create index files_name on files (name);
create index files_problem on files (key) where problem is not null;

-- The notes whose text amem may use: none that is private, excluded or amem's own output.
-- A canvas is one too, but has no links and is no note of the graph.
create table notes (
    key integer primary key,
    id text not null,
    path text not null unique,
    title text not null,
    kind text not null,
    tags text not null,
    aliases text not null,
    properties text not null,
    date text,
    url text not null,
    origin text not null,
    hash text not null,
    path_id text not null,
    claimed_id text,
    revision integer not null,
    links_revision integer not null
);
create index notes_id on notes (id);
create index notes_claimed_id on notes (claimed_id) where claimed_id is not null;
create index notes_origin on notes (origin) where origin != '';
create index notes_packs on notes (path) where kind = 'pack';
create index notes_templates on notes (path) where kind = 'template';
create index notes_revision on notes (revision);
create index notes_links_revision on notes (links_revision);

create table texts (key integer primary key, head text not null, body text not null);
create table tags (key integer not null, tag text not null, primary key (key, tag)) without rowid;
create index tags_tag on tags (tag);

create table links (
    source integer not null,
    position integer not null,
    target text not null,
    name text not null,
    destination integer,
    line integer not null,
    added_by_amem integer not null,
    primary key (source, position)
) without rowid;
create index links_name on links (name);

create table removals (key integer primary key, revision integer not null);
create index removals_revision on removals (revision);

-- The `.new.md` files that wait beside an edited file.
create table new_versions (path text primary key, beside text not null) without rowid;

{fulltext.SCHEMA}
"""
