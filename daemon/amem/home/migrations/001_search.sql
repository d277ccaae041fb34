-- What the user searched for. `note_ids` is a JSON list of the notes that answered it, best first.
create table recall_log (
    id integer primary key autoincrement,
    at real not null,
    query text not null,
    note_ids text not null
);
