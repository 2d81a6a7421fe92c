-- Written by the release of format 1: evalkit run scans --engine engine.py:read
PRAGMA application_id = 1163283284;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE engines (
    label TEXT PRIMARY KEY, record TEXT NOT NULL, edition TEXT NOT NULL, finished INTEGER NOT NULL
);
INSERT INTO "engines" VALUES('read','{"label": "read", "name": "engine.py:read", "version": "1", "options": {}}','cd0b402b8978d5f8',0);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('claim','{"sources": ["{folder}/scans"], "engines": ["read"]}');
INSERT INTO "notes" VALUES('labels','["read"]');
INSERT INTO "notes" VALUES('study','{"name": "OCR engines on scans", "datasets": [{"images": "scans"}]}');
INSERT INTO "notes" VALUES('census','null');
INSERT INTO "notes" VALUES('rules','{"name": "default", "fold": [], "equivalences": null, "stopwords": null}');
INSERT INTO "notes" VALUES('remarks','[]');
INSERT INTO "notes" VALUES('planned','12');
CREATE TABLE outcomes (
    engine TEXT, edition TEXT, sample TEXT, status TEXT NOT NULL,
    seconds REAL, cached INTEGER NOT NULL, message TEXT NOT NULL, recognition TEXT NOT NULL,
    words TEXT NOT NULL, PRIMARY KEY (sample, engine, edition)
);
INSERT INTO "outcomes" VALUES('read','cd0b402b8978d5f8','10.pgm','ok',1.5198699998109077569e-04,1,'','["Page 10 of the ledger, with its entries and rnore", "word", false, 0, 0]','[["Page",[0,0,1,9],0.9,null],["10",[1,0,2,9],0.9,null],["of",[2,0,3,9],0.9,null],["the",[3,0,4,9],0.9,null],["ledger,",[4,0,5,9],0.9,null],["with",[5,0,6,9],0.9,null],["its",[6,0,7,9],0.9,null],["entries",[7,0,8,9],0.9,null],["and",[8,0,9,9],0.9,null],["rnore",[9,0,10,9],0.5,null]]');
INSERT INTO "outcomes" VALUES('read','cd0b402b8978d5f8','11.pgm','ok',2.71985000154018052853e-04,1,'','["Page 11 of the ledger, with its entries and rnore and rnore", "word", false, 0, 0]','[["Page",[0,0,1,9],0.9,null],["11",[1,0,2,9],0.9,null],["of",[2,0,3,9],0.9,null],["the",[3,0,4,9],0.9,null],["ledger,",[4,0,5,9],0.9,null],["with",[5,0,6,9],0.9,null],["its",[6,0,7,9],0.9,null],["entries",[7,0,8,9],0.9,null],["and",[8,0,9,9],0.9,null],["rnore",[9,0,10,9],0.5,null],["and",[10,0,11,9],0.9,null],["rnore",[11,0,12,9],0.5,null]]');
INSERT INTO "outcomes" VALUES('read','cd0b402b8978d5f8','00.pgm','ok',9.29980001274088863283e-05,1,'','["Page 0 of the ledger, with its entries", "word", false, 0, 0]','[["Page",[0,0,1,9],0.9,null],["0",[1,0,2,9],0.9,null],["of",[2,0,3,9],0.9,null],["the",[3,0,4,9],0.9,null],["ledger,",[4,0,5,9],0.9,null],["with",[5,0,6,9],0.9,null],["its",[6,0,7,9],0.9,null],["entries",[7,0,8,9],0.9,null]]');
INSERT INTO "outcomes" VALUES('read','cd0b402b8978d5f8','01.pgm','ok',9.14360000479064183309e-05,1,'','["Page 1 of the ledger, with its entries and rnore", "word", false, 0, 0]','[["Page",[0,0,1,9],0.9,null],["1",[1,0,2,9],0.9,null],["of",[2,0,3,9],0.9,null],["the",[3,0,4,9],0.9,null],["ledger,",[4,0,5,9],0.9,null],["with",[5,0,6,9],0.9,null],["its",[6,0,7,9],0.9,null],["entries",[7,0,8,9],0.9,null],["and",[8,0,9,9],0.9,null],["rnore",[9,0,10,9],0.5,null]]');
INSERT INTO "outcomes" VALUES('read','cd0b402b8978d5f8','02.pgm','ok',9.91580000118119642138e-05,1,'','["Page 2 of the ledger, with its entries and rnore and rnore", "word", false, 0, 0]','[["Page",[0,0,1,9],0.9,null],["2",[1,0,2,9],0.9,null],["of",[2,0,3,9],0.9,null],["the",[3,0,4,9],0.9,null],["ledger,",[4,0,5,9],0.9,null],["with",[5,0,6,9],0.9,null],["its",[6,0,7,9],0.9,null],["entries",[7,0,8,9],0.9,null],["and",[8,0,9,9],0.9,null],["rnore",[9,0,10,9],0.5,null],["and",[10,0,11,9],0.9,null],["rnore",[11,0,12,9],0.5,null]]');
CREATE TABLE samples (id TEXT PRIMARY KEY, position INTEGER, record TEXT NOT NULL, fingerprint);
INSERT INTO "samples" VALUES('00.pgm',0,'{"id": "00.pgm", "truth": "Page 0 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/00.pgm", "dpi": null, "zones": []}, "source": "00.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','d1e2c42f8aa2060826a3d14ba0d7f791');
INSERT INTO "samples" VALUES('01.pgm',0,'{"id": "01.pgm", "truth": "Page 1 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/01.pgm", "dpi": null, "zones": []}, "source": "01.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','385a5be9bc755c95bed6f152949ef3fc');
INSERT INTO "samples" VALUES('02.pgm',0,'{"id": "02.pgm", "truth": "Page 2 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/02.pgm", "dpi": null, "zones": []}, "source": "02.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','8228495e73edf1f44142d1c86ebd543b');
INSERT INTO "samples" VALUES('03.pgm',0,'{"id": "03.pgm", "truth": "Page 3 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/03.pgm", "dpi": null, "zones": []}, "source": "03.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','26c655508be8200e4a5575eaeaf1ec3d');
INSERT INTO "samples" VALUES('04.pgm',0,'{"id": "04.pgm", "truth": "Page 4 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/04.pgm", "dpi": null, "zones": []}, "source": "04.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','2d579c11dd615f8d7c3682337f04eaa7');
INSERT INTO "samples" VALUES('05.pgm',0,'{"id": "05.pgm", "truth": "Page 5 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/05.pgm", "dpi": null, "zones": []}, "source": "05.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','e34848c874358a5285f0fcf820d3f097');
INSERT INTO "samples" VALUES('06.pgm',0,'{"id": "06.pgm", "truth": "Page 6 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/06.pgm", "dpi": null, "zones": []}, "source": "06.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','4f8331a89da1daec1ae462a94208d0aa');
INSERT INTO "samples" VALUES('07.pgm',0,'{"id": "07.pgm", "truth": "Page 7 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/07.pgm", "dpi": null, "zones": []}, "source": "07.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','ba53ff397493c8cd163d8e38cd0e8b59');
INSERT INTO "samples" VALUES('08.pgm',0,'{"id": "08.pgm", "truth": "Page 8 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/08.pgm", "dpi": null, "zones": []}, "source": "08.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','51f6a9e877fa658f2e6030db79d58308');
INSERT INTO "samples" VALUES('09.pgm',0,'{"id": "09.pgm", "truth": "Page 9 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/09.pgm", "dpi": null, "zones": []}, "source": "09.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','0a32a1f931d3204f2522d166d2ea8981');
INSERT INTO "samples" VALUES('10.pgm',0,'{"id": "10.pgm", "truth": "Page 10 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/10.pgm", "dpi": null, "zones": []}, "source": "10.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','e19ca80daf97465ab2f1f8a79714a4c4');
INSERT INTO "samples" VALUES('11.pgm',0,'{"id": "11.pgm", "truth": "Page 11 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/11.pgm", "dpi": null, "zones": []}, "source": "11.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','a89249e13bd580640a9b2eee66d7f4d5');
COMMIT;
