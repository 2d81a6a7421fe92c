"""Images and PDFs paired with the truth that lies beside them, or in a folder of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from evalkit.corpus.exports import one_format
from evalkit.corpus.files import IMAGE_SUFFIXES, PAGED_SUFFIXES, Listing, is_pdf, list_files, suffix
from evalkit.corpus.manifests import Entry
from evalkit.corpus.paged import document_key, numbered_files
from evalkit.corpus.pairing import Names, choose_truth, is_marked_truth, pair, pair_below, untagged
from evalkit.corpus.workspaces import is_workflow_output, pair_declared
from evalkit.errors import EvalkitError
from evalkit.support.wording import counted

Numbered = Sequence[tuple[int, Path]]


class PairedImages(NamedTuple):
    entries: list[Entry]
    """The pages of one document may share a truth file, and then are in their order."""
    truth_without_image: list[str]
    remarks: list[str]
    page_files: Mapping[Path, Numbered] = MappingProxyType({})
    """Of each document whose truth is a file a page."""


def pair_images(
    source: Path, truth: Path | None, encoding: str = "utf-8", format: str | None = None
) -> PairedImages:
    """Every image and PDF of a folder, or one of them, with its truth file if it has one."""
    single = not source.is_dir()
    if single and suffix(source.name) not in IMAGE_SUFFIXES:
        raise EvalkitError(
            f"{source} is not a folder, an image, a PDF or a manifest (.csv or .jsonl). "
            "If it lists ids and their texts, add --truth-format kaldi"
        )
    folder = source.parent if single else source
    if truth and not single and _is_own_truth(truth, folder):
        paired = pair_images(source, None, encoding, format)
        others = [entry for entry in paired.entries if not truth.samefile(entry.image)]
        name = truth.resolve().relative_to(folder.resolve()).as_posix()
        kept = {k: v for k, v in paired.page_files.items() if k != folder / name}
        own = Entry(name, folder / name, truth)
        return paired._replace(entries=[own, *others], page_files=kept)
    if truth and not truth.is_dir():
        names = [source.name] if single else _one_document(source, truth)
        return PairedImages([Entry(name, folder / name, truth) for name in names], [], [])
    listing = list_files(folder, deep=not single)
    images = [source.name] if single else images_of(source, listing)
    home = truth or folder
    documents, aside = _truth_files(folder, listing, home)
    if single:
        documents = _for_one_file(source, listing.images, documents, home)
    # `title_page.txt` is no second format of `title.txt` if it has an image of its own.
    stems = set(map(untagged, images))
    documents, formats = one_format(home, documents, encoding, format, distinct=stems)
    page_files, documents = _take_page_files(images, documents, listing.images)
    if single and truth and not documents and not page_files and not truth.samefile(folder):
        page_files = _whole_folder(source, truth)

    # Beside a scan, a PDF of its name is a copy or an engine's searchable output.
    scans = [name for name in images if not is_pdf(name) and name not in page_files]
    pairs = pair(Names(folder, scans), Names(home, documents))
    spare = sorted(set(documents) - set(pairs.values()))
    alone = [name for name in scans if name not in pairs]
    declared = pair_declared(folder, alone, home, spare, encoding) if alone and spare else {}
    pairs |= {image: files[0] for image, files in declared.items()}
    spare = sorted(set(spare).difference(*declared.values()))
    shared = _shared_truth([name for name in alone if name not in pairs], pairs, spare)
    pairs |= shared
    pdfs = [name for name in images if is_pdf(name) and name not in page_files]
    copied = {*map(document_key, pairs), *numbered_files(pairs)} if pdfs else set()
    spare = sorted(set(spare) - set(shared.values()))
    pairs |= pair(Names(folder, pdfs), Names(home, spare)) if pdfs else {}
    copies = [
        name
        for name in pdfs
        if name not in pairs and (document_key(name) in copied or is_marked_truth(name))
    ]
    derived = [name for name in alone if name not in pairs and is_workflow_output(name)]
    passed = {*shared, *([] if single else copies), *derived}
    entries = [
        Entry(name, folder / name, home / pairs[name] if name in pairs else None)
        for name in (*(name for name in images if name not in passed), *shared)
    ]
    by_image = {folder / name: _paths(home, files) for name, files in page_files.items()}
    if single:
        return PairedImages(entries, [], formats, by_image)
    remarks = formats + counted(
        aside + derived, "file", "set aside as OCR output rather than truth"
    )
    remarks += counted(copies, "PDF", "named after images that have truth, left out")
    chosen = [files[0] for files in declared.values()]
    remarks += counted(chosen, "file", "paired by the image named inside, or by METS")
    further = [file for files in declared.values() for file in files[1:]]
    remarks += counted(further, "file", "for pages that have other truth, left out")
    return PairedImages(entries, sorted(set(spare) - set(pairs.values())), remarks, by_image)


def pair_entries(
    entries: list[Entry],
    folder: Path,
    truth: Path | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
) -> PairedImages:
    """A manifest's entries with their truth, found by name unless the manifest gives it."""
    if not truth and any(map(gives_truth, entries)):
        return PairedImages(without_absent_truth(entries), [], [])
    names = [file_name(entry) for entry in entries]
    home, images = truth or folder, list(dict.fromkeys(names))
    documents, _ = _truth_files(folder, list_files(folder)._replace(images=images), home)
    documents, remarks = one_format(home, documents, encoding, format)
    page_files, documents = _take_page_files(images, documents, images)
    pairs = pair_below(Names(folder, images), Names(home, documents))
    found, by_image = [], {}
    for name, entry in zip(names, entries, strict=True):
        found.append(entry._replace(text=None, truth=home / pairs[name] if name in pairs else None))
        if name in page_files:
            by_image[entry.image] = _paths(home, page_files[name])
    return PairedImages(found, [], remarks, by_image)


def without_absent_truth(entries: list[Entry]) -> list[Entry]:
    """A worklist names truth that is yet to be written, so a file that is absent is no error."""
    return [e if e.truth and e.truth.is_file() else e._replace(truth=None) for e in entries]


def file_name(entry: Entry) -> str:
    """A worklist's entries are named as their samples are, with the page."""
    return entry.name.removesuffix(f"#page={entry.page}")


def gives_truth(entry: Entry) -> bool:
    return entry.text is not None or bool(entry.row and entry.row.keys() & {"truth", "text"})


def images_of(source: Path, listing: Listing) -> list[str]:
    if not listing.images:
        kinds = ", ".join(sorted(IMAGE_SUFFIXES))
        raise EvalkitError(f"{source} holds no images: looked in it and below it for {kinds}")
    return listing.images


def _is_own_truth(truth: Path, folder: Path) -> bool:
    """Whether it is a PDF in the folder, other than the original of the scans beside it."""
    if not (is_pdf(truth.name) and truth.resolve().is_relative_to(folder.resolve())):
        return False
    scans = [name for name in list_files(folder).images if not truth.samefile(folder / name)]
    return {document_key(truth.name)} != set(numbered_files(scans) or map(document_key, scans))


def _one_document(folder: Path, truth: Path) -> list[str]:
    names = images_of(folder, list_files(folder))
    names = [name for name in names if not truth.samefile(folder / name)]
    pages = next(iter(numbered_files(names).values()), [])
    if len(names) > 1 and not (len(pages) == len(names) and are_consecutive(pages)):
        raise EvalkitError(
            f"{truth} is one text, but the files in {folder} are not numbered as the pages of one "
            "document: give --truth a folder with a file for each, or add --truth-format kaldi if "
            "it lists ids and their texts"
        )
    return [name for _, name in pages] or names


def are_consecutive(numbered: Sequence[tuple[int, str]]) -> bool:
    return all(number == numbered[0][0] + n for n, (number, _) in enumerate(numbered))


def _for_one_file(source: Path, beside: list[str], documents: list[str], home: Path) -> list[str]:
    if suffix(source.name) in PAGED_SUFFIXES and (pages := home / source.stem).is_dir():
        inside = list_files(pages, deep=False).documents
        documents = sorted({*documents, *(f"{pages.name}/{n}" for n in inside if not is_pdf(n))})
    base = source.name.partition(".")[0].lower()
    # `scan.back.txt` is not the truth of `scan.png` if there is a `scan.back.png`.
    rivals = {untagged(name) for name in beside} - {untagged(source.name)}
    return [
        name for name in documents if name.lower().startswith(base) and untagged(name) not in rivals
    ]


def _whole_folder(source: Path, truth: Path) -> dict[str, list[tuple[int, str]]]:
    """One document's truth may be a folder of bare numbers, such as `1.txt` or `page_1.txt`."""
    numbered = numbered_files(choose_truth(list_files(truth).documents)[0]).get("")
    return {source.name: numbered} if numbered and suffix(source.name) in PAGED_SUFFIXES else {}


def _take_page_files(
    images: list[str], documents: list[str], beside: list[str]
) -> tuple[dict[str, list[tuple[int, str]]], list[str]]:
    """The files of each document that has a file a page and none for the whole, and the rest."""
    if not (paged := [name for name in images if suffix(name) in PAGED_SUFFIXES]):
        return {}, documents
    owned, whole = set(map(document_key, beside)), set(map(document_key, documents))
    numbered = numbered_files(name for name in documents if document_key(name) not in owned)
    found = {name: numbered[key] for name in paged if (key := document_key(name)) in numbered}
    taken = {file for files in found.values() for _, file in files}
    # Beside `doc_1.gt.txt`, a plain `doc.txt` is stored output.
    marked = {document_key(name) for name in documents if is_marked_truth(name)}
    for name, files in [*found.items()]:
        if (key := document_key(name)) not in whole:
            continue
        if key not in marked and all(is_marked_truth(file) for _, file in files):
            taken |= {each for each in documents if document_key(each) == key}
        else:
            del found[name]
    return found, [name for name in documents if name not in taken]


def _shared_truth(alone: list[str], pairs: dict[str, str], spare: list[str]) -> dict[str, str]:
    """`doc.txt` for each of `doc_1.png` and `doc_2.png`, if none is missing or has its own."""
    if not alone or not spare:
        return {}
    texts, split = {document_key(name): name for name in spare}, numbered_files(pairs)
    return {
        image: texts[key]
        for key, pages in numbered_files(name for name in alone if not is_pdf(name)).items()
        if key in texts and key not in split
        if len(pages) > 1 and pages[0][0] <= 1 and are_consecutive(pages)
        for _, image in pages
    }


def _paths(home: Path, numbered: Sequence[tuple[int, str]]) -> Numbered:
    return [(number, home / name) for number, name in numbered]


def _truth_files(folder: Path, listing: Listing, home: Path) -> tuple[list[str], list[str]]:
    """A PDF is another file's truth only in a folder of truth, or with `.gt` in its name."""
    beside = home.samefile(folder)
    found = listing if beside else list_files(home)
    texts = [name for name in found.documents if not is_pdf(name)]
    pdfs = [name for name in found.images if is_pdf(name) and (not beside or is_marked_truth(name))]
    if not beside and folder.resolve().is_relative_to(home.resolve()):
        # The folder of truth holds the images too, and they are not their own truth.
        inner = folder.resolve().relative_to(home.resolve())
        pdfs = [n for n in pdfs if is_marked_truth(n) or not Path(n).is_relative_to(inner)]
    output = [name for name in texts if is_workflow_output(name)]
    texts = [name for name in texts if not is_workflow_output(name)]
    files, aside = choose_truth(texts, beside=listing.images if beside else ())
    transcribed = {*map(document_key, files), *numbered_files(files)} if pdfs else set()
    return files + [name for name in pdfs if document_key(name) not in transcribed], aside + output
