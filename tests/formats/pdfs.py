"""Small PDFs, written out by hand so that what they hold is known."""

import zlib
from typing import NamedTuple

FONTS = {
    "Sans": "/BaseFont/Helvetica/Encoding/WinAnsiEncoding",
    "Bold": "/BaseFont/Times-Bold",
    "Slanted": "/BaseFont/Courier-Oblique",
    "Unmapped": "/BaseFont/Helvetica/ToUnicode 3 0 R",
}
_PRIVATE = "1 beginbfrange <20> <7E> <E020> endbfrange"


class Sheet(NamedTuple):
    content: str
    size: tuple = (300, 200)
    entries: str = ""
    picture: object = None
    """Grey pixels, which `/Picture Do` draws."""
    form: str = ""
    """What `/Form Do` draws. `FORM` in the entries refers to it."""


def text(words, x=20, y=20, font="Sans", mode=0):
    return f"BT /{font} 12 Tf {mode} Tr {x} {y} Td ({words}) Tj ET "


def picture(width=300, height=200, x=0, y=0):
    return f"q {width} 0 0 {height} {x} {y} cm /Picture Do Q "


def _stream(data, entries=""):
    data = zlib.compress(data.encode("latin-1") if isinstance(data, str) else data)
    head = f"<<{entries}/Filter/FlateDecode/Length {len(data)}>>"
    return f"{head}stream\n{data.decode('latin-1')}\nendstream"


def write_pdf(path, *sheets, trailer=""):
    objects, kids = (
        ["<</Type/Catalog/AcroForm<</Fields[]>>/Pages 2 0 R>>", "", _stream(_PRIVATE)],
        [],
    )

    def add(body):
        objects.append(body)
        return f"{len(objects)} 0 R"

    fonts = "".join(f"/{name}<</Type/Font/Subtype/Type1{font}>>" for name, font in FONTS.items())
    for sheet in sheets:
        box, drawn = "[0 0 {} {}]".format(*sheet.size), ""
        if sheet.picture is not None:
            rows, columns = sheet.picture.shape
            kind = f"/Subtype/Image/Width {columns}/Height {rows}/BitsPerComponent 8"
            drawn = "/Picture " + add(
                _stream(sheet.picture.tobytes(), kind + "/ColorSpace/DeviceGray")
            )
        resources = f"/Resources<</Font<<{fonts}>>/XObject<<{drawn}/Form {len(objects) + 1} 0 R>>>>"
        form = add(_stream(sheet.form, f"/Subtype/Form/BBox{box}{resources}"))
        entries = f"/MediaBox{box}{resources}{sheet.entries.replace('FORM', form)}"
        kids.append(
            add(f"<</Type/Page/Parent 2 0 R/Contents {add(_stream(sheet.content))}{entries}>>")
        )
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes(f"{body}xref\n0 {size}\n{table}{end}".encode("latin-1"))
    return path
