topic: Backups for a household
created: "2026-05-12T09:00:00"
last_updated: "2026-05-12T11:30:00"
input_summary: What makes home backups fail, for an essay.
rounds_completed: 1
total_sources: 4
total_wiki_pages: 1
sources:
  - title: Mirrors Are Not Backups
    origin: web
    original_path: https://storage.example.com/mirrors-are-not-backups
    source_url: https://storage.example.com/mirrors-are-not-backups
    authors: [Example Storage Blog]
    published_date: "2025-08-14"
    relevance_score: 1.0
    summary: Why a synchronised copy protects against hardware failure but not against mistakes.
    tags: [backups, snapshots]
    uri_highlights: null
    uri_full: raw/mirrors-are-not-backups.md
    uri_source_page: null
  - title: What Happens on the First Restore
    origin: web
    original_path: https://research.example.org/restore-survey
    source_url: https://research.example.org/restore-survey
    authors: [Example Research Group]
    published_date: "2025-10-02"
    relevance_score: 0.8
    summary: A survey of home users who restored from a backup for the first time.
    tags: [backups, survey]
    uri_highlights: null
    uri_full: raw/first-restore.md
    uri_source_page: null
  - title: Making Drills a Habit
    origin: readwise
    readwise_location: library
    original_path: Readwise/Articles/Making Drills a Habit.md
    source_url: https://habits.example.net/drills
    authors: [Example Habits Letter]
    published_date: "2026-01-25"
    relevance_score: 0.8
    summary: Small rituals that get boring checks done.
    tags: [habits]
    uri_highlights: raw/drills-highlights.md
    uri_full: null
    uri_source_page: null
  - title: Tape Storage in the Home
    origin: web
    original_path: https://hardware.example.com/tape
    source_url: https://hardware.example.com/tape
    authors: [Example Hardware Review]
    published_date: "2024-03-19"
    relevance_score: 1.0
    summary: The cost and shelf life of second-hand tape drives.
    tags: [hardware]
    uri_highlights: null
    uri_full: raw/tape-storage.md
    uri_source_page: null
