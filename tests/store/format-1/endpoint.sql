-- Written by the release of format 1: evalkit run scans --engine openai:url=http://127.0.0.1:47613/v1,model=m --engine raw=openai:url=http://127.0.0.1:47613/v1,model=m,markdown=false
PRAGMA application_id = 1163283284;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE engines (
    label TEXT PRIMARY KEY, record TEXT NOT NULL, edition TEXT NOT NULL, finished INTEGER NOT NULL
);
INSERT INTO "engines" VALUES('openai','{"label": "openai", "name": "openai", "version": "", "options": {"url": "http://127.0.0.1:47613/v1", "model": "m"}}','15c38813feba9d52',1);
INSERT INTO "engines" VALUES('raw','{"label": "raw", "name": "openai", "version": "", "options": {"url": "http://127.0.0.1:47613/v1", "model": "m", "markdown": "false"}}','4cc2630984f78e06',1);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('claim','{"sources": ["{folder}/scans"], "engines": ["openai", "raw"]}');
INSERT INTO "notes" VALUES('study','{"name": "OCR engines on scans", "datasets": [{"images": "scans"}]}');
INSERT INTO "notes" VALUES('census','null');
INSERT INTO "notes" VALUES('rules','{"name": "default", "fold": [], "equivalences": null, "stopwords": null}');
INSERT INTO "notes" VALUES('remarks','[]');
INSERT INTO "notes" VALUES('labels','["openai", "raw"]');
INSERT INTO "notes" VALUES('planned','0');
INSERT INTO "notes" VALUES('measures','{}');
INSERT INTO "notes" VALUES('machine','{"Date": "2027-01-02", "Machine": "Linux on x86_64, 2 cores", "Python": "3.11.7", "Libraries": "ocr-evalkit 0.1.0, rapidfuzz 4.0.1, regex 2026.12.32, numpy 2.4.6, opencv-python-headless 5.1.0.95, Pillow 13.0.0, uharfbuzz 0.57.0, matplotlib 3.11.2"}');
INSERT INTO "notes" VALUES('counts','{"key": [{"name": "default", "fold": [], "equivalences": null, "stopwords": null}, "rules:default|fold:none", ["characters", "character_errors", "characters_correct", "words", "words_missed", "word_errors", "output_words", "bag_of_words_errors", "fields", "field_errors"], ["openai", "raw"]], "reads": {"openai": [["00.pgm", "ok", 0.015130115999909322, false, null, 0, 0, [38, 20, 18, 8, 4, 4, 4, 4, 1, 1]], ["01.pgm", "ok", 0.02266386200017223, false, null, 0, 0, [47, 29, 18, 10, 6, 6, 4, 6, 1, 1]], ["02.pgm", "ok", 0.010065222999855905, false, null, 0, 0, [56, 38, 18, 12, 8, 8, 4, 8, 1, 1]], ["03.pgm", "ok", 0.008562330999893675, false, null, 0, 0, [38, 20, 18, 8, 4, 4, 4, 4, 1, 1]], ["04.pgm", "ok", 0.014137915999981487, false, null, 0, 0, [47, 29, 18, 10, 6, 6, 4, 6, 1, 1]], ["05.pgm", "ok", 0.01992635000010523, false, null, 0, 0, [56, 38, 18, 12, 8, 8, 4, 8, 1, 1]], ["06.pgm", "ok", 0.01665052299972558, false, null, 0, 0, [38, 20, 18, 8, 4, 4, 4, 4, 1, 1]], ["07.pgm", "ok", 0.008417714999723103, false, null, 0, 0, [47, 29, 18, 10, 6, 6, 4, 6, 1, 1]], ["08.pgm", "ok", 0.011106875999985277, false, null, 0, 0, [56, 38, 18, 12, 8, 8, 4, 8, 1, 1]], ["09.pgm", "ok", 0.009238349000042945, false, null, 0, 0, [38, 20, 18, 8, 4, 4, 4, 4, 1, 1]], ["10.pgm", "ok", 0.010371447999887096, false, null, 0, 0, [48, 30, 18, 10, 6, 6, 4, 6, 1, 1]], ["11.pgm", "ok", 0.017768691999890507, false, null, 0, 0, [57, 39, 18, 12, 8, 8, 4, 8, 1, 1]]], "raw": [["00.pgm", "ok", 0.01746876400011388, false, null, 0, 0, [38, 22, 18, 8, 4, 4, 4, 4, 1, 1]], ["01.pgm", "ok", 0.04736277199981487, false, null, 0, 0, [47, 31, 18, 10, 6, 6, 4, 6, 1, 1]], ["02.pgm", "ok", 0.020477010999911727, false, null, 0, 0, [56, 40, 18, 12, 8, 8, 4, 8, 1, 1]], ["03.pgm", "ok", 0.010569114000190893, false, null, 0, 0, [38, 22, 18, 8, 4, 4, 4, 4, 1, 1]], ["04.pgm", "ok", 0.011679750000212152, false, null, 0, 0, [47, 31, 18, 10, 6, 6, 4, 6, 1, 1]], ["05.pgm", "ok", 0.014926672999990842, false, null, 0, 0, [56, 40, 18, 12, 8, 8, 4, 8, 1, 1]], ["06.pgm", "ok", 0.005905078000068897, false, null, 0, 0, [38, 22, 18, 8, 4, 4, 4, 4, 1, 1]], ["07.pgm", "ok", 0.0024818609999783803, false, null, 0, 0, [47, 31, 18, 10, 6, 6, 4, 6, 1, 1]], ["08.pgm", "ok", 0.01676315200006684, false, null, 0, 0, [56, 40, 18, 12, 8, 8, 4, 8, 1, 1]], ["09.pgm", "ok", 0.016097859999945285, false, null, 0, 0, [38, 22, 18, 8, 4, 4, 4, 4, 1, 1]], ["10.pgm", "ok", 0.004842262999773084, false, null, 0, 0, [48, 32, 18, 10, 6, 6, 4, 6, 1, 1]], ["11.pgm", "ok", 0.01506923499982804, false, null, 0, 0, [57, 41, 18, 12, 8, 8, 4, 8, 1, 1]]]}}');
CREATE TABLE outcomes (
    engine TEXT, edition TEXT, sample TEXT, status TEXT NOT NULL,
    seconds REAL, cached INTEGER NOT NULL, message TEXT NOT NULL, recognition TEXT NOT NULL,
    words TEXT NOT NULL, PRIMARY KEY (sample, engine, edition)
);
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','01.pgm','ok',4.73627719998148677404e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','00.pgm','ok',1.74687640001138788647e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','01.pgm','ok',2.26638620001722301822e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','02.pgm','ok',2.04770109999117266852e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','00.pgm','ok',1.51301159999093215446e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','02.pgm','ok',1.00652229998559050727e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','03.pgm','ok',1.05691140001908934209e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','04.pgm','ok',1.16797500002121523721e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','06.pgm','ok',5.90507800006889738142e-03,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','03.pgm','ok',8.56233099989367474336e-03,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','07.pgm','ok',2.48186099997838027775e-03,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','04.pgm','ok',1.41379159999814874026e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','05.pgm','ok',1.49266729999908420722e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','05.pgm','ok',1.99263500001052307197e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','08.pgm','ok',1.67631520000668388092e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','09.pgm','ok',1.60978599999452853808e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','06.pgm','ok',1.66505229997255810303e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','07.pgm','ok',8.41771499972310266457e-03,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','08.pgm','ok',1.11068759999852773034e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','09.pgm','ok',9.23834900004294468089e-03,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','11.pgm','ok',1.77686919998905068496e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('openai','15c38813feba9d52','10.pgm','ok',1.03714479998870956478e-02,0,'','["Page of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','10.pgm','ok',4.84226299977308372035e-03,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
INSERT INTO "outcomes" VALUES('raw','4cc2630984f78e06','11.pgm','ok',1.50692349998280405998e-02,0,'','["**Page** of the ledger", null, false, 0, 0]','[]');
CREATE TABLE samples (id TEXT PRIMARY KEY, position INTEGER, record TEXT NOT NULL, fingerprint);
INSERT INTO "samples" VALUES('00.pgm',0,'{"id": "00.pgm", "truth": "Page 0 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/00.pgm", "dpi": null, "zones": []}, "source": "00.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','d1e2c42f8aa2060826a3d14ba0d7f791');
INSERT INTO "samples" VALUES('01.pgm',1,'{"id": "01.pgm", "truth": "Page 1 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/01.pgm", "dpi": null, "zones": []}, "source": "01.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','385a5be9bc755c95bed6f152949ef3fc');
INSERT INTO "samples" VALUES('02.pgm',2,'{"id": "02.pgm", "truth": "Page 2 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/02.pgm", "dpi": null, "zones": []}, "source": "02.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','8228495e73edf1f44142d1c86ebd543b');
INSERT INTO "samples" VALUES('03.pgm',3,'{"id": "03.pgm", "truth": "Page 3 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/03.pgm", "dpi": null, "zones": []}, "source": "03.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','26c655508be8200e4a5575eaeaf1ec3d');
INSERT INTO "samples" VALUES('04.pgm',4,'{"id": "04.pgm", "truth": "Page 4 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/04.pgm", "dpi": null, "zones": []}, "source": "04.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','2d579c11dd615f8d7c3682337f04eaa7');
INSERT INTO "samples" VALUES('05.pgm',5,'{"id": "05.pgm", "truth": "Page 5 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/05.pgm", "dpi": null, "zones": []}, "source": "05.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','e34848c874358a5285f0fcf820d3f097');
INSERT INTO "samples" VALUES('06.pgm',6,'{"id": "06.pgm", "truth": "Page 6 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/06.pgm", "dpi": null, "zones": []}, "source": "06.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','4f8331a89da1daec1ae462a94208d0aa');
INSERT INTO "samples" VALUES('07.pgm',7,'{"id": "07.pgm", "truth": "Page 7 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/07.pgm", "dpi": null, "zones": []}, "source": "07.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','ba53ff397493c8cd163d8e38cd0e8b59');
INSERT INTO "samples" VALUES('08.pgm',8,'{"id": "08.pgm", "truth": "Page 8 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/08.pgm", "dpi": null, "zones": []}, "source": "08.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','51f6a9e877fa658f2e6030db79d58308');
INSERT INTO "samples" VALUES('09.pgm',9,'{"id": "09.pgm", "truth": "Page 9 of the ledger, with its entries\n", "image": {"path": "{folder}/scans/09.pgm", "dpi": null, "zones": []}, "source": "09.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','0a32a1f931d3204f2522d166d2ea8981');
INSERT INTO "samples" VALUES('10.pgm',10,'{"id": "10.pgm", "truth": "Page 10 of the ledger, with its entries and more\n", "image": {"path": "{folder}/scans/10.pgm", "dpi": null, "zones": []}, "source": "10.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','e19ca80daf97465ab2f1f8a79714a4c4');
INSERT INTO "samples" VALUES('11.pgm',11,'{"id": "11.pgm", "truth": "Page 11 of the ledger, with its entries and more and more\n", "image": {"path": "{folder}/scans/11.pgm", "dpi": null, "zones": []}, "source": "11.pgm", "unit": "page", "dataset": "scans", "series": "", "defects": {}, "seed": 0, "metadata": {}}','a89249e13bd580640a9b2eee66d7f4d5');
COMMIT;
