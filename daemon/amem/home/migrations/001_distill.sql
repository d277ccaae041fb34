-- A person's word on a source, for one research.md. `source` is a hash, since its note may turn private.
create table distill_decisions (
    output text not null,
    source text not null,
    included integer not null,
    primary key (output, source)
) without rowid;

-- A model's word on a pair of passages, by their hash, so that a run without the model writes the same file.
create table distill_verdicts (
    output text not null,
    question text not null,
    used integer not null,
    primary key (output, question)
) without rowid;

-- What each research.md was last made from: paths only. `quoted` are the files whose text it may hold.
create table distill_runs (
    output text primary key,
    contents text not null,
    research text not null,
    quoted text not null
) without rowid;
