"""Images whose truth is a list of labels that does not lie where its paths start."""

from pathlib import Path

from evalkit.corpus.files import IMAGE_SUFFIXES, list_files, suffix
from evalkit.corpus.folders import PairedImages, file_name, images_of, without_absent_truth
from evalkit.corpus.manifests import Entry
from evalkit.errors import EvalkitError


def pair_labels(source: Path, labels: list[Entry]) -> PairedImages:
    """The images of a folder, or one image, each with its rows."""
    folder = source if source.is_dir() else source.parent
    images = images_of(source, list_files(source)) if source.is_dir() else [source.name]
    by_tail: dict[str, list[str]] = {}
    for image in images:
        for tail in _tails(image):
            by_tail.setdefault(tail, []).append(image)
    rows: dict[str, list[tuple[int, Entry]]] = {}
    orphans = []
    for label in labels:
        # The list's paths may start above or below the folder, so the longest shared end decides.
        if not (tail := next(filter(by_tail.__contains__, _tails(file_name(label))), "")):
            orphans.append(label.name)
        elif len(by_tail[tail]) > 1:
            first, second = by_tail[tail][:2]
            raise EvalkitError(
                f"both {first} and {second} in {source} pair with the label of {label.name}: "
                "name the one folder of images that the list is for, or write their paths in it"
            )
        else:
            rows.setdefault(by_tail[tail][0], []).append((tail.count("/"), label))
    entries = []
    for image in images:
        longest = max((depth for depth, _ in rows.get(image, ())), default=0)
        own = [label for depth, label in rows.get(image, ()) if depth == longest]
        orphans += [label.name for depth, label in rows.get(image, ()) if depth < longest]
        if len({file_name(label) for label in own}) > 1:
            raise EvalkitError(
                f"the labels of {own[0].name} and {own[-1].name} both pair with {folder / image}: "
                "name the folder from which the list's paths start"
            )
        entries += [
            label._replace(name=image, image=folder / image)
            for label in own or [Entry(image, folder / image)]
        ]
    return PairedImages(without_absent_truth(entries), orphans if source.is_dir() else [], [])


def _tails(name: str) -> list[str]:
    """Ever shorter ends of a path, each with its suffix and then without."""
    whole = name.casefold()
    bare = whole.removesuffix(suffix(whole)) if suffix(whole) in IMAGE_SUFFIXES else whole
    tails = (each.split("/")[n:] for n in range(whole.count("/") + 1) for each in (whole, bare))
    return list(dict.fromkeys(map("/".join, tails)))
