BEGIN TRANSACTION;
CREATE TABLE cluster_ids (
    number integer primary key autoincrement,
    id text not null unique,
    slug text not null unique,
    active integer not null,
    has_qualified integer not null
);
INSERT INTO "cluster_ids" VALUES(1,'f0140099','https-certificate-nginx-certbot',1,1);
INSERT INTO "cluster_ids" VALUES(2,'6b71fbfe','scheduled-backup-rsync-cron',0,1);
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
INSERT INTO "events" VALUES(3,1.7985659335190477371e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(4,1.79856593384589385988e+09,'research_written','{"path": "{ROOT}/vault/Writing/backup-essay/research.md", "project": "60f91179f3e4", "used": 3, "total": 4, "borderline": 0}');
INSERT INTO "events" VALUES(5,1.79856593393305778504e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(6,1.79856593400676012042e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(7,1.79856593406808400147e+09,'update_waiting','{"slug": "disk", "name": "disk", "title": "Find what fills the disk", "path": "amem/skill-drafts/disk.md", "hash": "97186fe848382206"}');
INSERT INTO "events" VALUES(8,1.79856593408890795713e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(9,1.7985659341528177261e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(10,1.7985659342927527428e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(11,1.79856593438090682024e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(12,1.79856593446157932278e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(13,1.79856593453555321697e+09,'skills_changed','{}');
INSERT INTO "events" VALUES(14,1.79856593455080556874e+09,'research_written','{"path": "{ROOT}/vault/Writing/backup-essay/research.md", "project": "60f91179f3e4", "used": 4, "total": 4, "borderline": 0}');
CREATE TABLE job_corrections (
    number integer primary key autoincrement,
    name text not null,
    notes text not null,
    dropped text not null
);
INSERT INTO "job_corrections" VALUES(1,'Get a certificate','["003d99ba-3384-5451-adfc-841ed31cf591", "0c645a91-837d-5571-998f-63fdd161d964", "edc4e0be-acf5-5122-97ed-9182cd12a6b5"]','[]');
CREATE TABLE model_spending (day text primary key, tokens integer not null) without rowid;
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
INSERT INTO "note_ids" VALUES('ce80e6ef-9a32-5fab-a547-5e2c471a5a9c','meta/research/topics/backups/brief.md','71d928b64ed60be4421d5253745de43d',X'C5DF83332DFF44A4B9E77DAA0DD4F5ACE2469EBC5DF426C3',NULL);
INSERT INTO "note_ids" VALUES('686f3aef-f05e-52ed-a1aa-bdbae688570e','pack/brief.md','b0bb315f4f7d8547f2260981852218b8',X'57F9CB0A07428F18EF608D4D9B4AF659B37553658A7E6D678432F6679392808EA55725A1DA3A6CA4307E23A9DFF0CFB43F23B1BE94A6BDBE9F1162BF2B37EEC0',NULL);
INSERT INTO "note_ids" VALUES('6c8ba2b4-d9cc-55b0-8652-39f36b198a2f','pack/findings.md','185d4e0a4ffde7c317e4ac79dd0b9b15',X'D42A6B0161F7CF1E8B63C7256926FE2B8AC5212CB6FCAC372DD8FF3B93E95A4E0686804FE13B475CFF16F95C5A714C6A88D4F96F5ED21E712D9F2E71FFA8B277',NULL);
INSERT INTO "note_ids" VALUES('128a4895-d1bd-5dd9-854e-2838c837d50a','meta/research/topics/backups/outline.md','03e69d7b5f842a1c340a5df3e4314ac2',X'6FE14D298B08C35806D30B6CF8B40F7908F4FE8C57DB6F99',NULL);
INSERT INTO "note_ids" VALUES('862946f9-cecf-5d9a-bc00-1589f1b3d473','meta/research/topics/backups/findings/01-how-long-are-photo-library-backups-kept-vault.md','35382d3afd5a55331028cbd6b0941d1d',X'5AAF4703CC63FA07EBBB330AF49C251AD9EAFC1CD7B6F720C179DC5F3B96C1786726877EBF39EE82858F668534B776ADFA7148CFF8FE88F0',NULL);
INSERT INTO "note_ids" VALUES('8ce3ef4b-6b1d-5833-bae2-5135c7c2be11','meta/research/topics/backups/manifest.md','2953bf1f1ca7e8bc8b79fae02dabad56',X'68375F2865FE83320AC1CBE6308B14EE',NULL);
INSERT INTO "note_ids" VALUES('11ab777e-4dff-5bba-a3b3-10dc6df1219f','meta/research/topics/backups/synthesis.md','9e33d80220b8a44d16975f07ad8e294f',X'5AAF4703CC63FA07759C0D08EBBB330AF49C251AD7B6F720CE0EF5291FC2BC4A049F3B699EACCF6FB186C6756726877EBF39EE82858F6685EF178397EA26DEA0',NULL);
CREATE TABLE recall_log (
    id integer primary key autoincrement,
    at real not null,
    query text not null,
    note_ids text not null
);
INSERT INTO "recall_log" VALUES(1,1.79856593387057209013e+09,'photo library database','["288d5bd0-1297-5e01-a287-75ef660b6ae2", "02bb86ca-f50f-513b-91ed-43f39b11b2be", "7e4b732f-ae4d-5a55-8650-04160e505665", "06b15d7f-75ae-5186-8c6a-64019877c239", "1b247818-9a13-5b71-b34d-48841fe62dd6"]');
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
INSERT INTO "skill_history" VALUES(1,1798565934112215280,'disk','{ROOT}/claude/skills/disk',NULL,'[["8375de93-8acf-5bb4-9ca4-b994e2586ec4", "Server/Find what fills the disk.md", "", {"8-12": "2a21e6e3 185db64c efd37b2a 9fd918cd", "14-18": "1eb26d72 185db64c bcec8ee3 9fd918cd", "20-24": "a15232a0 185db64c b07c47a4 9fd918cd"}]]','{"SKILL.md": "---\nname: disk\ndescription: Find what fills the disk. Use when the user asks for this job.\n---\n\n# Find what fills the disk\n\n> An outline: amem copied these steps from the notes, and nobody has written or reviewed them as a skill. Typing /amem in Claude Code has it written.\n\n## Steps\n\n1. See which file system is full:\n\n```bash\ndf -h\n```\n\nSource: [[Server/Find what fills the disk]] L8-12\n\n2. List the largest folders on it:\n\n```bash\nsudo du -xh --max-depth=2 / | sort -rh | head -20\n```\n\nSource: [[Server/Find what fills the disk]] L14-18\n\n3. If the journal is the cause, trim it:\n\n```bash\nsudo journalctl --vacuum-size=200M\n```\n\nSource: [[Server/Find what fills the disk]] L20-24\n\n## Sources\n\n- [[Server/Find what fills the disk]]\n\n<!-- amem:skill/1 hash:e1373d116f54951e keys:name,description -->\n"}','61e8e200a7fa89e7',0);
CREATE TABLE skill_installs (folder text primary key, slug text not null, project text, sources text not null) without rowid;
INSERT INTO "skill_installs" VALUES('{ROOT}/claude/skills/disk','disk',NULL,'[["8375de93-8acf-5bb4-9ca4-b994e2586ec4", "Server/Find what fills the disk.md", "", {"8-12": "2a21e6e3 185db64c efd37b2a 9fd918cd", "14-18": "1eb26d72 185db64c bcec8ee3 9fd918cd", "20-24": "a15232a0 185db64c b07c47a4 9fd918cd", "26-30": "202801bd 185db64c 881ab9ba 9fd918cd"}]]');
CREATE TABLE skill_jobs (slug text primary key, record text not null) without rowid;
INSERT INTO "skill_jobs" VALUES('disk','{"slug": "disk", "sources": [["8375de93-8acf-5bb4-9ca4-b994e2586ec4", "Server/Find what fills the disk.md", "", null]], "cluster": null, "name": "disk", "title": "", "project": null, "named_from": [], "requested": true, "recurring": true, "procedure": false, "chosen": ["8375de93-8acf-5bb4-9ca4-b994e2586ec4"], "passed_over": [], "inputs": "b748763dae3369ed", "wording": "fd2dffb419b8e87d", "answers": "", "writer": "extractive", "generated": {"": "---\nname: disk\ndescription: Find what fills the disk. Use when the user asks for this job.\namem_draft: requested\n---\n\n# Find what fills the disk\n\n> An outline: amem copied these steps from the notes, and nobody has written or reviewed them as a skill. Typing /amem in Claude Code has it written.\n\n## Steps\n\n1. See which file system is full:\n\n```bash\ndf -h\n```\n\nSource: [[Server/Find what fills the disk]] L8-12\n\n2. List the largest folders on it:\n\n```bash\nsudo du -xh --max-depth=2 / | sort -rh | head -20\n```\n\nSource: [[Server/Find what fills the disk]] L14-18\n\n3. If the journal is the cause, trim it:\n\n```bash\nsudo journalctl --vacuum-size=200M\n```\n\nSource: [[Server/Find what fills the disk]] L20-24\n\n4. Clear the package cache:\n\n```bash\nsudo apt clean\n```\n\nSource: [[Server/Find what fills the disk]] L26-30\n\n## Sources\n\n- [[Server/Find what fills the disk]]\n"}, "composed": "97186fe848382206", "stamp": "2413eeb5b6f8972c", "references": [], "omissions": [], "beside": false, "shown": "", "installed": "97186fe848382206", "refused": "", "refusal": "", "skipped": "", "yours": [], "copies": [], "announced": "61e8e200a7fa89e7 "}');
INSERT INTO "skill_jobs" VALUES('get-certificate','{"slug": "get-certificate", "sources": [["003d99ba-3384-5451-adfc-841ed31cf591", "Clippings/Get a free HTTPS certificate for nginx with certbot.md", "f4294fb92b2a177c", null], ["edc4e0be-acf5-5122-97ed-9182cd12a6b5", "Clippings/Securing nginx with a Let''s Encrypt certificate.md", "4e2f4b9a39ee31df", null], ["0c645a91-837d-5571-998f-63fdd161d964", "Server/HTTPS certificate for nginx with certbot.md", "", null]], "cluster": "f0140099", "name": "get-certificate", "title": "Get a certificate", "project": null, "named_from": [], "requested": true, "recurring": true, "procedure": true, "chosen": [], "passed_over": [], "inputs": "530d3948d8be3ace", "wording": "6992cadc4539b990", "answers": "2 True", "writer": "model", "generated": {"": "---\nname: get-certificate\ndescription: Gets a free Let''s Encrypt certificate for an nginx site with certbot and checks that it renews. Use when asked to get an HTTPS certificate for nginx, turn on HTTPS for a site, or set up certbot or Let''s Encrypt.\namem_draft: requested\namem_writer: model\n---\n\n# Get a certificate\n\nInput:\n\n- `<domain>`, such as `photos.example.net`, `shop.example.com` or `blog.example.org`\n\nThe domain''s DNS record must point at the server, and nginx needs a server block with a matching `server_name`.\n\nSource: [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L18\n\n### 1. Install certbot and its nginx plugin\n\n```bash\nsudo apt install certbot python3-certbot-nginx\n```\n\nOn Fedora, use this instead:\n\n```bash\nsudo dnf install certbot python3-certbot-nginx\n```\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L10-14, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L16-20\n\n### 2. Open ports 80 and 443\n\nLet''s Encrypt checks the domain over HTTP. With ufw:\n\n```bash\nsudo ufw allow ''Nginx Full''\n```\n\nSource: [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L28-32\n\n### 3. Test the nginx configuration\n\nCertbot will not work on a broken configuration.\n\n```bash\nsudo nginx -t\n```\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L16-20, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L24-28\n\n### 4. Request the certificate\n\nLet''s Encrypt limits failed attempts per hour, so add `--staging` while experimenting. Certbot edits the server block itself.\n\n```bash\nsudo certbot --nginx -d <domain>\n```\n\nOn success it prints `Successfully received certificate.` If the challenge times out, port 80 is closed or the DNS record points elsewhere.\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L22-26, [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L34-38, [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L46-47, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L38-43\n\n### 5. Check that renewal works\n\nSimulate a renewal to confirm that the timer will succeed:\n\n```bash\nsudo certbot renew --dry-run\n```\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L28-32, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L47-51\n\n### 6. Verify the result\n\n```bash\nsudo certbot certificates\n```\n\nThe list should show the domain and an expiry date.\n\nNever edit the files under `/etc/letsencrypt/live` by hand: renewal replaces them.\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L34-40\n\n## Sources\n\n- [[Clippings/Get a free HTTPS certificate for nginx with certbot]] <https://ops.example.com/guides/certbot-nginx?utm_source=newsletter>\n- [[Clippings/Securing nginx with a Let''s Encrypt certificate]] <https://docs.example.org/web/nginx-lets-encrypt>\n- [[Server/HTTPS certificate for nginx with certbot]]\n"}, "composed": "cc5652615e82d77f", "stamp": "e68f1a7ce8815c90", "references": [], "omissions": [], "beside": false, "shown": "451d4fca80e0fbff", "installed": "", "refused": "", "refusal": "", "skipped": "", "yours": [], "copies": [], "announced": "draft"}');
CREATE TABLE skill_review (folders text not null);
CREATE TABLE skill_uses (key text primary key, name text not null, at real not null) without rowid;
INSERT INTO "skill_uses" VALUES('1 disk','disk',1.79856593415961241722e+09);
CREATE TABLE task_answers (
    number integer primary key autoincrement,
    task text not null,
    kind text not null,
    subject text not null,
    record text not null
);
INSERT INTO "task_answers" VALUES(1,'judge-28f66725b5','judge','','{"jobs": [{"name": "Get certificate", "slug": "get-certificate", "worth": 3, "why": "The owner''s pipeline.", "covered_by": "", "note_ids": ["003d99ba-3384-5451-adfc-841ed31cf591", "edc4e0be-acf5-5122-97ed-9182cd12a6b5", "0c645a91-837d-5571-998f-63fdd161d964"]}], "skills": ["3b83a67c08a4c15d"]}');
INSERT INTO "task_answers" VALUES(2,'write-e625daa34f','write','get-certificate','{"description": "Gets a free Let''s Encrypt certificate for an nginx site with certbot and checks that it renews. Use when asked to get an HTTPS certificate for nginx, turn on HTTPS for a site, or set up certbot or Let''s Encrypt.", "body": "# Get an HTTPS certificate for nginx with certbot\n\nInput:\n\n- `<domain>`, such as `photos.example.net`, `shop.example.com` or `blog.example.org`\n\nThe domain''s DNS record must point at the server, and nginx needs a server block with a matching `server_name`.\n\nSource: [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L18\n\n### 1. Install certbot and its nginx plugin\n\n```bash\nsudo apt install certbot python3-certbot-nginx\n```\n\nOn Fedora, use this instead:\n\n```bash\nsudo dnf install certbot python3-certbot-nginx\n```\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L10-14, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L16-20\n\n### 2. Open ports 80 and 443\n\nLet''s Encrypt checks the domain over HTTP. With ufw:\n\n```bash\nsudo ufw allow ''Nginx Full''\n```\n\nSource: [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L28-32\n\n### 3. Test the nginx configuration\n\nCertbot will not work on a broken configuration.\n\n```bash\nsudo nginx -t\n```\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L16-20, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L24-28\n\n### 4. Request the certificate\n\nLet''s Encrypt limits failed attempts per hour, so add `--staging` while experimenting. Certbot edits the server block itself.\n\n```bash\nsudo certbot --nginx -d <domain>\n```\n\nOn success it prints `Successfully received certificate.` If the challenge times out, port 80 is closed or the DNS record points elsewhere.\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L22-26, [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L34-38, [[Clippings/Get a free HTTPS certificate for nginx with certbot]] L46-47, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L38-43\n\n### 5. Check that renewal works\n\nSimulate a renewal to confirm that the timer will succeed:\n\n```bash\nsudo certbot renew --dry-run\n```\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L28-32, [[Clippings/Securing nginx with a Let''s Encrypt certificate]] L47-51\n\n### 6. Verify the result\n\n```bash\nsudo certbot certificates\n```\n\nThe list should show the domain and an expiry date.\n\nNever edit the files under `/etc/letsencrypt/live` by hand: renewal replaces them.\n\nSource: [[Server/HTTPS certificate for nginx with certbot]] L34-40\n", "references": {}, "writer": "model", "is_revision": false, "paths": {"003d99ba-3384-5451-adfc-841ed31cf591": "Clippings/Get a free HTTPS certificate for nginx with certbot.md", "edc4e0be-acf5-5122-97ed-9182cd12a6b5": "Clippings/Securing nginx with a Let''s Encrypt certificate.md", "0c645a91-837d-5571-998f-63fdd161d964": "Server/HTTPS certificate for nginx with certbot.md"}, "lines": {"003d99ba-3384-5451-adfc-841ed31cf591": "aa210a3b,96ad0b4d,847ee632,810cd365,2b5d3062,70dd7a3b,de6dd6c0,7927fa8e,c66c0f56,46bf0826,aa210a3b,1753c15d,00000000,d7efb992,00000000,5081340f,00000000,68adc26f,00000000,d8e34e80,00000000,fb173eef,00000000,185db64c,358bab41,9fd918cd,00000000,9116e935,00000000,185db64c,fb6f775b,9fd918cd,00000000,ffc6b5cb,00000000,185db64c,d5f460a1,9fd918cd,00000000,e0d673ce,00000000,185db64c,9b1bf84f,9fd918cd,00000000,04927349,06986b73,00000000,d5167f33", "edc4e0be-acf5-5122-97ed-9182cd12a6b5": "aa210a3b,16ed83fb,c188a0ff,810cd365,83c756c2,972e3ea7,faadf682,ee3d5a9b,c66c0f56,46bf0826,aa210a3b,f46aeb51,00000000,03b68870,00000000,c19b2582,00000000,185db64c,be692eb3,9fd918cd,00000000,8b274cbc,00000000,a4f44476,00000000,185db64c,95beeecd,9fd918cd,00000000,2c3da687,00000000,eb6d61f7,00000000,185db64c,c8107629,9fd918cd,00000000,9dd39357,77310e0a,296cab00,9fd918cd,00000000,b5c3bc2e,00000000,657fecca,00000000,a0a46e56,00000000,185db64c,9b1bf84f,9fd918cd,00000000,85102813", "0c645a91-837d-5571-998f-63fdd161d964": "aa210a3b,a177d5e3,db3faf06,76b7e0b4,aa210a3b,03830514,00000000,d1a5b038,00000000,eba1bd4f,00000000,185db64c,358bab41,9fd918cd,00000000,56d65536,00000000,185db64c,95beeecd,9fd918cd,00000000,902dc4ca,00000000,185db64c,50ea2a7c,9fd918cd,00000000,11bc91aa,00000000,185db64c,9b1bf84f,9fd918cd,00000000,c82bd749,00000000,185db64c,de362a9d,9fd918cd,00000000,a10108ea"}}');
INSERT INTO "task_answers" VALUES(3,'review-d95454a07b','review','get-certificate','{"of": 2, "faults": []}');
CREATE TABLE task_notes (
    answer integer not null references task_answers (number) on delete cascade,
    note_id text not null,
    shown text not null,
    asked integer not null,
    primary key (answer, note_id)
) without rowid;
INSERT INTO "task_notes" VALUES(1,'003d99ba-3384-5451-adfc-841ed31cf591','717374b8fb057487',1);
INSERT INTO "task_notes" VALUES(1,'00d8b65c-1d25-58a8-a2e7-4a9827cfdd33','06cd2dbc8be139c2',1);
INSERT INTO "task_notes" VALUES(1,'02bb86ca-f50f-513b-91ed-43f39b11b2be','adbf9ae9352fccbe',1);
INSERT INTO "task_notes" VALUES(1,'06b15d7f-75ae-5186-8c6a-64019877c239','a0cea849d0e8fa28',1);
INSERT INTO "task_notes" VALUES(1,'0c645a91-837d-5571-998f-63fdd161d964','38677aad5ed2c1a9',1);
INSERT INTO "task_notes" VALUES(1,'1b247818-9a13-5b71-b34d-48841fe62dd6','bf4b04ff1bfc0d9e',1);
INSERT INTO "task_notes" VALUES(1,'288d5bd0-1297-5e01-a287-75ef660b6ae2','37b64a12147cf574',1);
INSERT INTO "task_notes" VALUES(1,'3309b6f1-c89e-5043-9d08-7bd94b592c06','3399c4425cb0fb83',1);
INSERT INTO "task_notes" VALUES(1,'340a0647-b506-5b50-b380-7e81b3dcaacf','75f76589a9d95e21',1);
INSERT INTO "task_notes" VALUES(1,'36a13569-e797-582c-a8bf-4fc0fd885ef4','22b3dd235c558d8c',1);
INSERT INTO "task_notes" VALUES(1,'6ad2096c-ec45-5a66-ae61-355c12b3d711','4f21e0f3558ed26c',1);
INSERT INTO "task_notes" VALUES(1,'7e4b732f-ae4d-5a55-8650-04160e505665','8ab6bad8c8287f47',1);
INSERT INTO "task_notes" VALUES(1,'8375de93-8acf-5bb4-9ca4-b994e2586ec4','a167277678187332',1);
INSERT INTO "task_notes" VALUES(1,'852f99c8-a4fc-5969-b853-ac11493b597f','26617e3527c3a5df',1);
INSERT INTO "task_notes" VALUES(1,'a7b2c49e-de92-594e-b817-f18a8e182a7e','3f84631c475e3b93',1);
INSERT INTO "task_notes" VALUES(1,'a7fcea18-a7f7-5372-b728-17b62728e3ab','c94b5af07421627b',1);
INSERT INTO "task_notes" VALUES(1,'ab92c87a-8ec4-5faf-bc41-788ada182431','7204400acb55ce6a',1);
INSERT INTO "task_notes" VALUES(1,'cf6e5388-db92-553f-81b1-104284f5488c','4868bc7f1ba7c92e',1);
INSERT INTO "task_notes" VALUES(1,'edc4e0be-acf5-5122-97ed-9182cd12a6b5','c65b99be2faadd4c',1);
INSERT INTO "task_notes" VALUES(2,'003d99ba-3384-5451-adfc-841ed31cf591','b7c24a6ff66c6f6440d85de80846d0bc',1);
INSERT INTO "task_notes" VALUES(2,'0c645a91-837d-5571-998f-63fdd161d964','07b939ca65af9ed1c8ebd7d519e9e01a',1);
INSERT INTO "task_notes" VALUES(2,'edc4e0be-acf5-5122-97ed-9182cd12a6b5','ff1e6de63663b4ed94275c45c8a8c374',1);
INSERT INTO "task_notes" VALUES(3,'003d99ba-3384-5451-adfc-841ed31cf591','b7c24a6ff66c6f6440d85de80846d0bc',1);
INSERT INTO "task_notes" VALUES(3,'0c645a91-837d-5571-998f-63fdd161d964','07b939ca65af9ed1c8ebd7d519e9e01a',1);
INSERT INTO "task_notes" VALUES(3,'edc4e0be-acf5-5122-97ed-9182cd12a6b5','ff1e6de63663b4ed94275c45c8a8c374',1);
CREATE INDEX cluster_notes_note on cluster_notes (note_id);
CREATE UNIQUE INDEX note_ids_path on note_ids (path) where gone is null;
CREATE INDEX note_ids_gone on note_ids (gone) where gone is not null;
CREATE INDEX skill_uses_name on skill_uses (name);
CREATE INDEX task_answers_kind on task_answers (kind, subject);
CREATE INDEX task_notes_note on task_notes (note_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cluster_ids',2);
INSERT INTO "sqlite_sequence" VALUES('events',14);
INSERT INTO "sqlite_sequence" VALUES('recall_log',1);
INSERT INTO "sqlite_sequence" VALUES('skill_history',1);
INSERT INTO "sqlite_sequence" VALUES('task_answers',3);
INSERT INTO "sqlite_sequence" VALUES('job_corrections',1);
COMMIT;
pragma user_version = 2;
