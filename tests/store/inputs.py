"""The inputs from which the released evalkit wrote the folders in format-1/. Never change them."""

import json
from http.server import BaseHTTPRequestHandler

PAGES = 12
PORT = 47613
"""An endpoint's address is part of its identity, so the mock must listen where it did then."""

ENGINE = """
from evalkit import Word

def read(image):
    number = image.getpixel((0, 0))
    if number == 3:
        raise ValueError("torn page")
    text = f"Page {number} of the ledger, with its entries" + " and rnore" * (number % 3)
    words = enumerate(text.split())
    return [Word(word, (n, 0, n + 1, 9), 0.9 - 0.4 * ("rn" in word)) for n, word in words]

def by_ink(image):
    ink = sum(image.histogram()[:128]) / image.width / image.height
    return "The tide turns at noon" if ink > 0.05 else "lhe"

read.version = by_ink.version = "1"
"""
HOCR = "<div class='ocr_page'><span class='ocr_line'>Page {} of the 1edger</span></div>"
ENDPOINT = f"openai:url=http://127.0.0.1:{PORT}/v1,model=m"

COMMANDS = {
    "scans": "run scans --engine engine.py:read --fold case --measure --name-fields (?P<half>\\d)",
    "unfinished": "run scans --engine engine.py:read",
    "census": "run worklist.csv --engine engine.py:read",
    "map": "map --engine engine.py:by_ink --text line.txt --axis thrs=0.2:0.9 --set blur=2 "
    "--budget 20",
    "stored": "score truth plain hocr --rules isri",
    "compared": "compare scans-out census-out",
    "endpoint": f"run scans --engine {ENDPOINT} --engine raw={ENDPOINT},markdown=false",
}


def write_inputs(folder):
    files = {"engine.py": ENGINE, "line.txt": "The tide turns at noon\n"}
    for number in range(PAGES):
        truth = f"Page {number} of the ledger, with its entries" + " and more" * (number % 3)
        files[f"scans/{number:02}.pgm"] = "P2 2 2 255 " + f"{number} " * 4
        files[f"scans/{number:02}.gt.txt"] = files[f"truth/{number:02}.txt"] = f"{truth}\n"
        files[f"hocr/{number:02}.hocr"] = HOCR.format(number)
        if number:
            files[f"plain/{number:02}.txt"] = f"{truth.replace('its', 'it~')}\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")


class Model(BaseHTTPRequestHandler):
    requests = 0

    def do_POST(self):
        Model.requests += 1
        self.rfile.read(int(self.headers["Content-Length"]))
        choice = {"finish_reason": "stop", "message": {"content": "**Page** of the ledger"}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_):
        pass
