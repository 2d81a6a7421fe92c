-- Written by the release of format 1: evalkit score truth plain hocr --rules isri
PRAGMA application_id = 1163283284;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE engines (
    label TEXT PRIMARY KEY, record TEXT NOT NULL, edition TEXT NOT NULL, finished INTEGER NOT NULL
);
INSERT INTO "engines" VALUES('plain','{"label": "plain", "name": "stored output", "version": "", "options": {}}','',1);
INSERT INTO "engines" VALUES('hocr','{"label": "hocr", "name": "stored output", "version": "", "options": {}}','',1);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('claim','{"sources": ["output scored against {folder}/truth"], "engines": ["plain", "hocr"]}');
INSERT INTO "notes" VALUES('labels','["plain", "hocr"]');
INSERT INTO "notes" VALUES('planned','0');
INSERT INTO "notes" VALUES('study','{"name": "Stored output against truth", "encoding": "utf-8", "groups": null}');
INSERT INTO "notes" VALUES('census','null');
INSERT INTO "notes" VALUES('rules','{"name": "isri", "fold": [], "equivalences": null, "stopwords": null}');
INSERT INTO "notes" VALUES('remarks','["1 sample missing from plain, scored as empty: 00.txt."]');
INSERT INTO "notes" VALUES('machine','{"Date": "2027-01-02", "Machine": "Linux on x86_64, 2 cores", "Python": "3.11.7", "Libraries": "ocr-evalkit 0.1.0, rapidfuzz 4.0.1, regex 2026.12.32, numpy 2.4.6, opencv-python-headless 5.1.0.95, Pillow 13.0.0, uharfbuzz 0.57.0, matplotlib 3.11.2"}');
INSERT INTO "notes" VALUES('counts','{"key": [{"name": "isri", "fold": [], "equivalences": null, "stopwords": null}, "rules:isri|fold:none", ["characters", "character_errors", "characters_correct", "words", "words_missed", "word_errors", "output_words", "bag_of_words_errors", "fields", "field_errors"], ["plain", "hocr"]], "reads": {"plain": [["00.txt", "missing", null, false, null, 0, 0, [39, 39, 0, 8, 8, 8, 0, 8, 1, 1]], ["01.txt", "ok", null, false, null, 0, 0, [48, 1, 47, 10, 1, 1, 10, 2, 1, 1]], ["02.txt", "ok", null, false, null, 0, 0, [57, 1, 56, 12, 1, 1, 12, 2, 1, 1]], ["03.txt", "ok", null, false, null, 0, 0, [39, 1, 38, 8, 1, 1, 8, 2, 1, 1]], ["04.txt", "ok", null, false, null, 0, 0, [48, 1, 47, 10, 1, 1, 10, 2, 1, 1]], ["05.txt", "ok", null, false, null, 0, 0, [57, 1, 56, 12, 1, 1, 12, 2, 1, 1]], ["06.txt", "ok", null, false, null, 0, 0, [39, 1, 38, 8, 1, 1, 8, 2, 1, 1]], ["07.txt", "ok", null, false, null, 0, 0, [48, 1, 47, 10, 1, 1, 10, 2, 1, 1]], ["08.txt", "ok", null, false, null, 0, 0, [57, 1, 56, 12, 1, 1, 12, 2, 1, 1]], ["09.txt", "ok", null, false, null, 0, 0, [39, 1, 38, 8, 1, 1, 8, 2, 1, 1]], ["10.txt", "ok", null, false, null, 0, 0, [49, 1, 48, 10, 1, 1, 10, 2, 1, 1]], ["11.txt", "ok", null, false, null, 0, 0, [58, 1, 57, 12, 1, 1, 12, 2, 1, 1]]], "hocr": [["00.txt", "ok", null, false, null, 0, 0, [39, 19, 20, 8, 4, 4, 5, 5, 1, 1]], ["01.txt", "ok", null, false, null, 0, 0, [48, 28, 20, 10, 6, 6, 5, 7, 1, 1]], ["02.txt", "ok", null, false, null, 0, 0, [57, 37, 20, 12, 8, 8, 5, 9, 1, 1]], ["03.txt", "ok", null, false, null, 0, 0, [39, 19, 20, 8, 4, 4, 5, 5, 1, 1]], ["04.txt", "ok", null, false, null, 0, 0, [48, 28, 20, 10, 6, 6, 5, 7, 1, 1]], ["05.txt", "ok", null, false, null, 0, 0, [57, 37, 20, 12, 8, 8, 5, 9, 1, 1]], ["06.txt", "ok", null, false, null, 0, 0, [39, 19, 20, 8, 4, 4, 5, 5, 1, 1]], ["07.txt", "ok", null, false, null, 0, 0, [48, 28, 20, 10, 6, 6, 5, 7, 1, 1]], ["08.txt", "ok", null, false, null, 0, 0, [57, 37, 20, 12, 8, 8, 5, 9, 1, 1]], ["09.txt", "ok", null, false, null, 0, 0, [39, 19, 20, 8, 4, 4, 5, 5, 1, 1]], ["10.txt", "ok", null, false, null, 0, 0, [49, 28, 21, 10, 6, 6, 5, 7, 1, 1]], ["11.txt", "ok", null, false, null, 0, 0, [58, 37, 21, 12, 8, 8, 5, 9, 1, 1]]]}}');
CREATE TABLE outcomes (
    engine TEXT, edition TEXT, sample TEXT, status TEXT NOT NULL,
    seconds REAL, cached INTEGER NOT NULL, message TEXT NOT NULL, recognition TEXT NOT NULL,
    words TEXT NOT NULL, PRIMARY KEY (sample, engine, edition)
);
INSERT INTO "outcomes" VALUES('plain','','00.txt','missing',NULL,0,'no output file','["", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','01.txt','ok',NULL,0,'','["Page 1 of the ledger, with it~ entries and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','02.txt','ok',NULL,0,'','["Page 2 of the ledger, with it~ entries and more and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','03.txt','ok',NULL,0,'','["Page 3 of the ledger, with it~ entries\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','04.txt','ok',NULL,0,'','["Page 4 of the ledger, with it~ entries and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','05.txt','ok',NULL,0,'','["Page 5 of the ledger, with it~ entries and more and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','06.txt','ok',NULL,0,'','["Page 6 of the ledger, with it~ entries\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','07.txt','ok',NULL,0,'','["Page 7 of the ledger, with it~ entries and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','08.txt','ok',NULL,0,'','["Page 8 of the ledger, with it~ entries and more and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','09.txt','ok',NULL,0,'','["Page 9 of the ledger, with it~ entries\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','10.txt','ok',NULL,0,'','["Page 10 of the ledger, with it~ entries and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('plain','','11.txt','ok',NULL,0,'','["Page 11 of the ledger, with it~ entries and more and more\n", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('hocr','','00.txt','ok',NULL,0,'','["Page 0 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["0",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','01.txt','ok',NULL,0,'','["Page 1 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["1",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','02.txt','ok',NULL,0,'','["Page 2 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["2",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','03.txt','ok',NULL,0,'','["Page 3 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["3",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','04.txt','ok',NULL,0,'','["Page 4 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["4",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','05.txt','ok',NULL,0,'','["Page 5 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["5",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','06.txt','ok',NULL,0,'','["Page 6 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["6",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','07.txt','ok',NULL,0,'','["Page 7 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["7",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','08.txt','ok',NULL,0,'','["Page 8 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["8",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','09.txt','ok',NULL,0,'','["Page 9 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["9",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','10.txt','ok',NULL,0,'','["Page 10 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["10",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
INSERT INTO "outcomes" VALUES('hocr','','11.txt','ok',NULL,0,'','["Page 11 of the 1edger\n", null, false, 0, 0]','[["Page",null,null,null],["11",null,null,null],["of",null,null,null],["the",null,null,null],["1edger",null,null,null]]');
CREATE TABLE samples (id TEXT PRIMARY KEY, position INTEGER, record TEXT NOT NULL, fingerprint);
INSERT INTO "samples" VALUES('00.txt',0,'{"id": "00.txt", "truth": "Page 0 of the ledger, with its entries\n", "image": null, "source": "00.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('01.txt',1,'{"id": "01.txt", "truth": "Page 1 of the ledger, with its entries and more\n", "image": null, "source": "01.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('02.txt',2,'{"id": "02.txt", "truth": "Page 2 of the ledger, with its entries and more and more\n", "image": null, "source": "02.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('03.txt',3,'{"id": "03.txt", "truth": "Page 3 of the ledger, with its entries\n", "image": null, "source": "03.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('04.txt',4,'{"id": "04.txt", "truth": "Page 4 of the ledger, with its entries and more\n", "image": null, "source": "04.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('05.txt',5,'{"id": "05.txt", "truth": "Page 5 of the ledger, with its entries and more and more\n", "image": null, "source": "05.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('06.txt',6,'{"id": "06.txt", "truth": "Page 6 of the ledger, with its entries\n", "image": null, "source": "06.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('07.txt',7,'{"id": "07.txt", "truth": "Page 7 of the ledger, with its entries and more\n", "image": null, "source": "07.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('08.txt',8,'{"id": "08.txt", "truth": "Page 8 of the ledger, with its entries and more and more\n", "image": null, "source": "08.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('09.txt',9,'{"id": "09.txt", "truth": "Page 9 of the ledger, with its entries\n", "image": null, "source": "09.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('10.txt',10,'{"id": "10.txt", "truth": "Page 10 of the ledger, with its entries and more\n", "image": null, "source": "10.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
INSERT INTO "samples" VALUES('11.txt',11,'{"id": "11.txt", "truth": "Page 11 of the ledger, with its entries and more and more\n", "image": null, "source": "11.txt", "unit": "page", "dataset": "", "series": "", "defects": {}, "seed": 0, "metadata": {}}',NULL);
COMMIT;
