"""XML without namespaces, entities or the network."""

from typing import TypeAlias

from lxml import etree

from evalkit.errors import EvalkitError

Element: TypeAlias = etree._Element


def parse_xml(data: bytes, name: str) -> Element:
    """The root, with bare tags, so that every version of a schema reads alike."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise EvalkitError(f"{name} is broken XML ({error.msg}): mend or remove it") from None
    for element in root.iter():
        if not isinstance(element.tag, str):
            raise EvalkitError(f"{name} uses the entity {element.text}: write its text in full")
        element.tag = element.tag.rpartition("}")[2]
    return root
