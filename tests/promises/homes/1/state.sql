BEGIN TRANSACTION;
CREATE TABLE cluster_ids (
    number integer primary key autoincrement,
    id text not null unique,
    slug text not null unique,
    active integer not null,
    has_qualified integer not null
);
INSERT INTO "cluster_ids" VALUES(1,'6b71fbfe','scheduled-backup-rsync-cron',1,1);
INSERT INTO "cluster_ids" VALUES(2,'f0140099','get-https-certificate-nginx-certbot',1,1);
CREATE TABLE cluster_notes (
    cluster_id text not null references cluster_ids (id) on delete cascade,
    note_id text not null,
    primary key (cluster_id, note_id)
) without rowid;
INSERT INTO "cluster_notes" VALUES('f0140099','003d99ba-3384-5451-adfc-841ed31cf591');
INSERT INTO "cluster_notes" VALUES('f0140099','0c645a91-837d-5571-998f-63fdd161d964');
INSERT INTO "cluster_notes" VALUES('6b71fbfe','340a0647-b506-5b50-b380-7e81b3dcaacf');
INSERT INTO "cluster_notes" VALUES('6b71fbfe','a7fcea18-a7f7-5372-b728-17b62728e3ab');
INSERT INTO "cluster_notes" VALUES('6b71fbfe','ab92c87a-8ec4-5faf-bc41-788ada182431');
INSERT INTO "cluster_notes" VALUES('f0140099','edc4e0be-acf5-5122-97ed-9182cd12a6b5');
CREATE TABLE distill_decisions (
    output text not null,
    source text not null,
    included integer not null,
    primary key (output, source)
) without rowid;
INSERT INTO "distill_decisions" VALUES('Writing/backup-essay/research.md','7ced864473',1);
CREATE TABLE distill_runs (
    output text primary key,
    contents text not null,
    research text not null,
    quoted text not null
) without rowid;
INSERT INTO "distill_runs" VALUES('Writing/backup-essay/research.md','["Writing/backup-essay/draft.md"]','Writing/backup-essay/research-backups','["Writing/backup-essay/draft.md", "Writing/backup-essay/research-backups/raw/mirrors-are-not-backups.md", "Writing/backup-essay/research-backups/raw/tape-storage.md", "Writing/backup-essay/research-backups/raw/first-restore.md", "Writing/backup-essay/research-backups/raw/drills-highlights.md", "Readwise/Articles/Making Drills a Habit.md"]');
CREATE TABLE distill_verdicts (
    output text not null,
    question text not null,
    used integer not null,
    primary key (output, question)
) without rowid;
CREATE TABLE events (
    id integer primary key autoincrement,
    at real not null,
    kind text not null,
    data text not null
);
INSERT INTO "events" VALUES(2,1.79819592832650947565e+09,'suggestion','{"slug": "get-https-certificate-nginx-certbot", "name": "get-https-certificate-nginx-certbot", "title": "Get an HTTPS certificate for nginx with certbot", "path": "amem/skill-drafts/get-https-certificate-nginx-certbot.md", "hash": "54e8d9ef595ff2c1"}');
INSERT INTO "events" VALUES(3,1.79819592837615585328e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(4,1.79819593040253686904e+09,'research_written','{"path": "{ROOT}/vault/Writing/backup-essay/research.md", "project": "6cf2d13a629d", "used": 3, "total": 4, "borderline": 0}');
INSERT INTO "events" VALUES(5,1.79819593085907053942e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(6,1.79819593108064198494e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(7,1.79819593130036520962e+09,'update_waiting','{"slug": "disk", "name": "disk", "title": "Find what fills the disk", "path": "amem/skill-drafts/disk.md", "hash": "1164d010075dc3d8"}');
INSERT INTO "events" VALUES(8,1.79819593133582377427e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(9,1.79819593152246522908e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(10,1.7981959315964813232e+09,'research_written','{"path": "{ROOT}/vault/Writing/backup-essay/research.md", "project": "6cf2d13a629d", "used": 4, "total": 4, "borderline": 0}');
CREATE TABLE note_ids (
    id text primary key,
    path text not null,
    hash text not null,
    sketch blob not null,
    gone real
);
INSERT INTO "note_ids" VALUES('003d99ba-3384-5451-adfc-841ed31cf591','Clippings/Get a free HTTPS certificate for nginx with certbot.md','b7c24a6ff66c6f6440d85de80846d0bc',X'49739204736B98065DC153174ACDDD17385BD6420F34815061E261526FC2AD6835E91691337F16D592B9EFD7E0A65CD8B2DC96E0CE73D6E0EF3E17FBCBB5C6FF',NULL);
INSERT INTO "note_ids" VALUES('a7fcea18-a7f7-5372-b728-17b62728e3ab','Clippings/Linux 使用 rsync 定时备份到远程服务器.md','8d4cb85194723b1c0e0727beb10fc269',X'6097FA156BB8BE2E61E26152EE2D0D59B48F9C6051702F78039AFE88ADE5CE8BEE27A990160F15A80997CDED',NULL);
INSERT INTO "note_ids" VALUES('edc4e0be-acf5-5122-97ed-9182cd12a6b5','Clippings/Securing nginx with a Let''s Encrypt certificate.md','ff1e6de63663b4ed94275c45c8a8c374',X'7088B60300AB6C2987A63D2CCAEC7F650A0E317713281085BC4C278BCDEEBE954FF81B9B566EA4A07644F4A42EBCC3B5B32E69BE82259BC1297610C8F7616DEB',NULL);
INSERT INTO "note_ids" VALUES('ab92c87a-8ec4-5faf-bc41-788ada182431','Clippings/rsync 加 crontab 实现每日定时备份.md','aa63c14e85ac4c8f4a41beb98fe5b914',X'96AF6408465D260A0AA3FE191F10133518F72861A3FA71700DB9B878B5AB318021C6ADA5BE657AABF66267D4A05FAFE122CD24E3C3F9FEE54B648BF51F2BF9FB',NULL);
INSERT INTO "note_ids" VALUES('06b15d7f-75ae-5186-8c6a-64019877c239','Decisions/Backup retention.md','4c19da1ab4355e9e3e0dcdec387951d3',X'9DA70573D549E783',NULL);
INSERT INTO "note_ids" VALUES('1b247818-9a13-5b71-b34d-48841fe62dd6','Decisions/Backup review after the lost album.md','fb17847ca4a610fe42ae5953b0b803d5',X'1B31A822D3589C789B355D79',NULL);
INSERT INTO "note_ids" VALUES('288d5bd0-1297-5e01-a287-75ef660b6ae2','Decisions/Photo library database.md','d1d6286e144127f556a52a338088e224',X'BEB89A188C6E908D725BF5F3',NULL);
INSERT INTO "note_ids" VALUES('02bb86ca-f50f-513b-91ed-43f39b11b2be','Decisions/Photo library moves to PostgreSQL.md','e43fc5b391c095ab937a79b7a8c00d6e',X'CC562F060D8D16B08A0231FE',NULL);
INSERT INTO "note_ids" VALUES('00d8b65c-1d25-58a8-a2e7-4a9827cfdd33','Server/Flash the router firmware.md','98d55d0b0f26b55db65f85b378b30921',X'8E1B8212C8C23B72E7EB508FCCC531DA6F9A4CDF',NULL);
INSERT INTO "note_ids" VALUES('0c645a91-837d-5571-998f-63fdd161d964','Server/HTTPS certificate for nginx with certbot.md','07b939ca65af9ed1c8ebd7d519e9e01a',X'14058303AA91BC114ACDDD1721DEEF24385BD64261E261523655D656CAC42D90EA0801A140160AB249D72BC8153E8FCB38B0A5D14FBDA1EB',NULL);
INSERT INTO "note_ids" VALUES('340a0647-b506-5b50-b380-7e81b3dcaacf','Server/用 rsync 定时备份服务器目录.md','43bd023042bd661a787a5d7ebbbfff9f',X'E9960B138AF64F3D61E261523822485F50FACB63C10BE2635592158E17EF7CAB55E304AC69CDC2C509178CD8D94A80F1426C8BF8',NULL);
INSERT INTO "note_ids" VALUES('6ad2096c-ec45-5a66-ae61-355c12b3d711','Writing/backup-essay/draft.md','bfb52fe2709439ca20f67791fa3094e9',X'1DA6860842FEC91D533CA853CFCEFD81FE3902A1C992E1A247A9DBA905E595B6',NULL);
INSERT INTO "note_ids" VALUES('852f99c8-a4fc-5969-b853-ac11493b597f','Writing/backup-essay/research-backups/raw/drills-highlights.md','12c6d19a46178adcb80b50bc05a2f299',X'DC40E10D455A1E286BF07EC0759F18C7',NULL);
INSERT INTO "note_ids" VALUES('3309b6f1-c89e-5043-9d08-7bd94b592c06','Writing/backup-essay/research-backups/raw/first-restore.md','00f43238af6128f70e41ef2c3bfb8dc4',X'743566210A4AB75C743A726585A8D2C0',NULL);
INSERT INTO "note_ids" VALUES('36a13569-e797-582c-a8bf-4fc0fd885ef4','Writing/backup-essay/research-backups/raw/mirrors-are-not-backups.md','61095d8c2610fa366090271ee7ed0e75',X'2ADFF21F53444B36423DE549B1253DB2F86F00F8DEDB04F9',NULL);
INSERT INTO "note_ids" VALUES('a7b2c49e-de92-594e-b817-f18a8e182a7e','Writing/backup-essay/research-backups/raw/tape-storage.md','2cf3c5055d8d5e4c097b86a325e88f4c',X'F0B39F276E729D7557AA6585',NULL);
INSERT INTO "note_ids" VALUES('cf6e5388-db92-553f-81b1-104284f5488c','Writing/backup-essay/research-backups/wiki/concepts/snapshots.md','59aebc9247a8244f9d97c0d79787b4b5',X'1EA21E03DA8BCD12D9D2465B',NULL);
INSERT INTO "note_ids" VALUES('7e4b732f-ae4d-5a55-8650-04160e505665','Server/The server.md','7a43d5cef53e9ad2aee4629fe5dba7fd',X'B30EC90F58130044F398A3447FF7A64713EB738BD3B7588F3AD5C3A0E70959B6',NULL);
INSERT INTO "note_ids" VALUES('8375de93-8acf-5bb4-9ca4-b994e2586ec4','Server/Find what fills the disk.md','1cbc7a9ef051761221224e1afd959423',X'C059160115FA5B0E726DB21EBD012820D9461721E3E6212A61E26152FFA7A397A03252A1',NULL);
INSERT INTO "note_ids" VALUES('523800d3-4276-5ba7-8e84-0e1ea0ae18ab','pour.md','73a674c6f04871687f8e11d0e76cf7d6',X'E6EF4B01CB7F9F0282EAFA1CD805CF24BED037379CE6523B2D12EF3F29CD7D47470A1A484D79DC4EDC5D3F4F08608057C743A7670164C869D9E7CF84858F6685',NULL);
INSERT INTO "note_ids" VALUES('ce80e6ef-9a32-5fab-a547-5e2c471a5a9c','meta/research/topics/backups/brief.md','2b7fc653681b0c08ee5f8d22ddee7773',X'C5DF83332DFF44A4B9E77DAA0DD4F5ACE2469EBC5DF426C3',NULL);
INSERT INTO "note_ids" VALUES('686f3aef-f05e-52ed-a1aa-bdbae688570e','pack/brief.md','b0bb315f4f7d8547f2260981852218b8',X'57F9CB0A07428F18EF608D4D9B4AF659B37553658A7E6D678432F6679392808EA55725A1DA3A6CA4307E23A9DFF0CFB43F23B1BE94A6BDBE9F1162BF2B37EEC0',NULL);
INSERT INTO "note_ids" VALUES('6c8ba2b4-d9cc-55b0-8652-39f36b198a2f','pack/findings.md','185d4e0a4ffde7c317e4ac79dd0b9b15',X'D42A6B0161F7CF1E8B63C7256926FE2B8AC5212CB6FCAC372DD8FF3B93E95A4E0686804FE13B475CFF16F95C5A714C6A88D4F96F5ED21E712D9F2E71FFA8B277',NULL);
INSERT INTO "note_ids" VALUES('128a4895-d1bd-5dd9-854e-2838c837d50a','meta/research/topics/backups/outline.md','d1752bae248ec6086772d93a028332eb',X'6FE14D298B08C35806D30B6CF8B40F7908F4FE8C57DB6F99',NULL);
INSERT INTO "note_ids" VALUES('862946f9-cecf-5d9a-bc00-1589f1b3d473','meta/research/topics/backups/findings/01-how-long-are-photo-library-backups-kept-vault.md','1ed19de3b9ff9f3bc4c196a542f5a580',X'5AAF4703CC63FA07EBBB330AF49C251AD9EAFC1CD7B6F7203B96C1786726877EBF39EE82858F668534B776ADD651A9BBFA7148CFF8FE88F0',NULL);
INSERT INTO "note_ids" VALUES('8ce3ef4b-6b1d-5833-bae2-5135c7c2be11','meta/research/topics/backups/manifest.md','090c344ce589a50c660df656d35defba',X'68375F2865FE83320AC1CBE6308B14EE',NULL);
INSERT INTO "note_ids" VALUES('11ab777e-4dff-5bba-a3b3-10dc6df1219f','meta/research/topics/backups/synthesis.md','134a4e8daad0ebd0fa9c98e876c6b985',X'5AAF4703CC63FA07759C0D08EBBB330AF49C251AD7B6F720CE0EF5291FC2BC4A049F3B699EACCF6FB186C6756726877EBF39EE82858F66854A4FB096EF178397',NULL);
CREATE TABLE recall_log (
    id integer primary key autoincrement,
    at real not null,
    query text not null,
    note_ids text not null
);
INSERT INTO "recall_log" VALUES(1,1.79819593059803342822e+09,'photo library database','["288d5bd0-1297-5e01-a287-75ef660b6ae2", "02bb86ca-f50f-513b-91ed-43f39b11b2be", "7e4b732f-ae4d-5a55-8650-04160e505665", "06b15d7f-75ae-5186-8c6a-64019877c239", "1b247818-9a13-5b71-b34d-48841fe62dd6"]');
CREATE TABLE skill_changes (id integer primary key, change text not null);
CREATE TABLE skill_dismissals (slug text primary key, sources text not null) without rowid;
INSERT INTO "skill_dismissals" VALUES('scheduled-backup-rsync-cron','[["a7fcea18-a7f7-5372-b728-17b62728e3ab", "Clippings/Linux \u4f7f\u7528 rsync \u5b9a\u65f6\u5907\u4efd\u5230\u8fdc\u7a0b\u670d\u52a1\u5668.md", "7b8a7b7c076a721c", null], ["ab92c87a-8ec4-5faf-bc41-788ada182431", "Clippings/rsync \u52a0 crontab \u5b9e\u73b0\u6bcf\u65e5\u5b9a\u65f6\u5907\u4efd.md", "00c5cee7bee0776b", null], ["340a0647-b506-5b50-b380-7e81b3dcaacf", "Server/\u7528 rsync \u5b9a\u65f6\u5907\u4efd\u670d\u52a1\u5668\u76ee\u5f55.md", "", null]]');
CREATE TABLE skill_history (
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
INSERT INTO "skill_history" VALUES(1,1798195931388910950,'disk','{ROOT}/claude/skills/disk',NULL,'[["8375de93-8acf-5bb4-9ca4-b994e2586ec4", "Server/Find what fills the disk.md", "", {"8-12": "2a21e6e3 185db64c efd37b2a 9fd918cd", "14-18": "1eb26d72 185db64c bcec8ee3 9fd918cd", "20-24": "a15232a0 185db64c b07c47a4 9fd918cd"}]]','{"SKILL.md": "---\nname: disk\ndescription: Find what fills the disk. Use when the user wants to list the largest folders on it; or mentions server, df, du or journalctl.\n---\n\n# Find what fills the disk\n\n## Steps\n\n### 1. See which file system is full\n\n```bash\ndf -h\n```\n\nSource: [[Server/Find what fills the disk]] L8-12\n\n### 2. List the largest folders on it\n\n```bash\nsudo du -xh --max-depth=2 / | sort -rh | head -20\n```\n\nSource: [[Server/Find what fills the disk]] L14-18\n\n### 3. Run `journalctl`\n\nIf the journal is the cause, trim it:\n\n```bash\nsudo journalctl --vacuum-size=200M\n```\n\nSource: [[Server/Find what fills the disk]] L20-24\n\n## Sources\n\n- [[Server/Find what fills the disk]]\n\n<!-- amem:skill/1 hash:18fc8520d43a9b7e keys:name,description -->\n"}','db0bc45ef9fe2674',0);
CREATE TABLE skill_installs (folder text primary key, slug text not null, project text, sources text not null) without rowid;
INSERT INTO "skill_installs" VALUES('{ROOT}/claude/skills/disk','disk',NULL,'[["8375de93-8acf-5bb4-9ca4-b994e2586ec4", "Server/Find what fills the disk.md", "", {"8-12": "2a21e6e3 185db64c efd37b2a 9fd918cd", "14-18": "1eb26d72 185db64c bcec8ee3 9fd918cd", "20-24": "a15232a0 185db64c b07c47a4 9fd918cd", "26-30": "202801bd 185db64c 881ab9ba 9fd918cd"}]]');
CREATE TABLE skill_jobs (slug text primary key, record text not null) without rowid;
INSERT INTO "skill_jobs" VALUES('disk','{"slug": "disk", "sources": [["8375de93-8acf-5bb4-9ca4-b994e2586ec4", "Server/Find what fills the disk.md", "", null]], "cluster": null, "name": "disk", "project": null, "named_from": [], "requested": true, "recurring": true, "chosen": ["8375de93-8acf-5bb4-9ca4-b994e2586ec4"], "passed_over": [], "inputs": "b748763dae3369ed", "wording": "753ed1b174cb0336", "writer": "extractive", "composed": "1164d010075dc3d8", "stamp": "4a991b587b992be8", "references": [], "omissions": [], "beside": false, "shown": "", "installed": "1164d010075dc3d8", "refused": "", "refusal": "", "skipped": "", "announced": "db0bc45ef9fe2674 "}');
INSERT INTO "skill_jobs" VALUES('get-https-certificate-nginx-certbot','{"slug": "get-https-certificate-nginx-certbot", "sources": [["003d99ba-3384-5451-adfc-841ed31cf591", "Clippings/Get a free HTTPS certificate for nginx with certbot.md", "f4294fb92b2a177c", null], ["edc4e0be-acf5-5122-97ed-9182cd12a6b5", "Clippings/Securing nginx with a Let''s Encrypt certificate.md", "4e2f4b9a39ee31df", null], ["0c645a91-837d-5571-998f-63fdd161d964", "Server/HTTPS certificate for nginx with certbot.md", "", null]], "cluster": "f0140099", "name": "", "project": null, "named_from": [["003d99ba-3384-5451-adfc-841ed31cf591", "Clippings/Get a free HTTPS certificate for nginx with certbot.md", "f4294fb92b2a177c", null], ["edc4e0be-acf5-5122-97ed-9182cd12a6b5", "Clippings/Securing nginx with a Let''s Encrypt certificate.md", "4e2f4b9a39ee31df", null], ["0c645a91-837d-5571-998f-63fdd161d964", "Server/HTTPS certificate for nginx with certbot.md", "", null]], "requested": false, "recurring": false, "chosen": [], "passed_over": [], "inputs": "530d3948d8be3ace", "wording": "be240b7c96a1f8c8", "writer": "extractive", "composed": "54e8d9ef595ff2c1", "stamp": "70387ab4b89f18f3", "references": [], "omissions": [], "beside": false, "shown": "", "installed": "", "refused": "", "refusal": "", "skipped": "", "announced": "draft"}');
CREATE TABLE skill_review (folders text not null);
CREATE TABLE skill_uses (key text primary key, name text not null, at real not null) without rowid;
INSERT INTO "skill_uses" VALUES('1 disk','disk',1.79819593154891443249e+09);
CREATE INDEX cluster_notes_note on cluster_notes (note_id);
CREATE UNIQUE INDEX note_ids_path on note_ids (path) where gone is null;
CREATE INDEX note_ids_gone on note_ids (gone) where gone is not null;
CREATE INDEX skill_uses_name on skill_uses (name);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cluster_ids',2);
INSERT INTO "sqlite_sequence" VALUES('events',10);
INSERT INTO "sqlite_sequence" VALUES('recall_log',1);
INSERT INTO "sqlite_sequence" VALUES('skill_history',1);
COMMIT;
pragma user_version = 1;
