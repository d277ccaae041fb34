-- What a model or an agent answered, after amem's checks. `subject` is what it is about, where its kind has one.
create table task_answers (
    number integer primary key autoincrement,
    task text not null,
    kind text not null,
    subject text not null,
    record text not null
);
create index task_answers_kind on task_answers (kind, subject);

-- The notes that the task showed, each with a hash of what it showed. Those not `asked` about were only context.
create table task_notes (
    answer integer not null references task_answers (number) on delete cascade,
    note_id text not null,
    shown text not null,
    asked integer not null,
    primary key (answer, note_id)
) without rowid;
create index task_notes_note on task_notes (note_id);

-- The tokens that the configured model has spent on tasks, by local date.
create table model_spending (day text primary key, tokens integer not null) without rowid;

-- The owner's word on one job: the ids of the notes that belong to it and that do not, and its name if they gave one.
create table job_corrections (
    number integer primary key autoincrement,
    name text not null,
    notes text not null,
    dropped text not null
);
