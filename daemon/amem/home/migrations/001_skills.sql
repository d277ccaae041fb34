-- One row for each job that has a draft or an installed skill. Its notes are held by id, never by their text.
create table skill_jobs (slug text primary key, record text not null) without rowid;

-- What amem last wrote to a file in the vault, to tell Obsidian's link updates and old copies from a person's edits.
create table skill_files (path text primary key, stamp text not null, without_links text not null) without rowid;

create table skill_dismissals (slug text primary key, cluster text, sources text not null) without rowid;

-- `change` is the install that is under way, so that the next run can finish it after a crash.
create table skill_installs (
    folder text primary key,
    slug text not null,
    project text,
    sources text not null,
    change text
) without rowid;

-- Earlier versions of installed skills, for `undo`.
create table skill_history (
    id integer primary key autoincrement,
    slug text not null,
    folder text not null,
    project text,
    sources text not null,
    files text not null,
    hash text not null,
    edited integer not null
);

-- A use that both the hook and a transcript report has one key, so it counts once.
create table skill_uses (key text primary key, name text not null, at real not null) without rowid;
create index skill_uses_name on skill_uses (name);

-- The skills that the last review listed. While no other has been added, one more may pass the budget.
create table skill_review (folder text primary key) without rowid;
