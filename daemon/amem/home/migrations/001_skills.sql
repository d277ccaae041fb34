-- One row for each job that has a draft or an installed skill. It holds the ids of its notes, never their text.
create table skill_jobs (slug text primary key, record text not null) without rowid;

create table skill_dismissals (slug text primary key, sources text not null) without rowid;

create table skill_installs (folder text primary key, slug text not null, project text, sources text not null) without rowid;

-- Installs that are under way, so that the next run can finish them after a crash.
create table skill_changes (id integer primary key, change text not null);

-- Earlier versions of installed skills. `undo` brings back the rows of a slug's last batch.
create table skill_history (
    id integer primary key autoincrement,
    batch integer not null,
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
create table skill_review (folders text not null);
