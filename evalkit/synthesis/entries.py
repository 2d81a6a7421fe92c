"""The words and numbers that fill the built-in tables and forms."""

from collections.abc import Callable
from random import Random

Entry = Callable[[Random], str]


def _one_of(choices: str) -> Entry:
    return lambda rng: rng.choice(choices.split(", "))


def _number(most: int, decimals: int = 0, suffix: str = "") -> Entry:
    """Spread evenly over its orders of magnitude, so that a column's numbers differ in length."""
    return lambda rng: f"{most ** rng.uniform(0.3, 1):,.{decimals}f}{suffix}"


def _code(rng: Random) -> str:
    return "".join(rng.choices("ABCDEFGHKLMNPRSTVWXZ", k=2)) + f"-{rng.randrange(1000, 100_000)}"


def _date(rng: Random) -> str:
    return f"{rng.randint(1995, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


_SUBJECTS = {
    "Part": "Hinge, Brass valve, Gasket, Drive belt, Washer, Oil filter, Spindle, Copper pipe, "
    "Bracket, Fuse, Ball bearing, Pulley",
    "Crop": "Barley, Winter wheat, Oats, Lentils, Sugar beet, Flax, Maize, Field beans, Rye, "
    "Clover, Potatoes, Millet",
    "Site": "North quay, Old mill, Depot, Upper weir, Foundry, East yard, Sawmill, Pump house, "
    "Quarry, Granary, Boat shed, Kiln",
    "Expense": "Rent, Heating, Freight, Road tolls, Printing, Repairs, Insurance, Bank fees, "
    "Postage, Cleaning, Spare parts, Training",
}
SUBJECTS = {heading: names.split(", ") for heading, names in _SUBJECTS.items()}
"""The heading of a table's first column, and what it may list."""

_STATUS = _one_of("Approved, On hold, Shipped, Closed, In review, Returned")

COLUMNS: dict[str, Entry] = {
    "Count": _number(5000),
    "Cost": _number(90_000, 2),
    "Unit price": _number(400, 2),
    "Share": _number(99, 1, "%"),
    "Mass (kg)": _number(3000, 1),
    "Hours": _number(900),
    "Change": lambda rng: f"{rng.uniform(-30, 30):+.1f}",
    "Code": _code,
    "Checked": _date,
    "Status": _STATUS,
}
COLUMN_GROUPS = ("Planned", "Actual", "First half", "Second half", "This year", "Last year")
ROW_GROUPS = ("North", "South", "East", "West", "Coast", "Inland")

FIELDS: dict[str, Entry] = {
    "Invoice number": _code,
    "Order number": _code,
    "Account": lambda rng: f"{rng.randrange(1000, 10_000)} {rng.randrange(100_000, 1_000_000)}",
    "Date issued": _date,
    "Date due": _date,
    "Time": lambda rng: f"{rng.randrange(24):02}:{rng.randrange(60):02}",
    "Total": _number(90_000, 2),
    "Deposit": _number(9000, 2),
    "Tax rate": _number(25, 1, "%"),
    "Net weight": _number(3000, 1, " kg"),
    "Goods": _one_of(_SUBJECTS["Part"]),
    "Deliver to": _one_of(_SUBJECTS["Site"]),
    "Payment": _one_of("Bank transfer, Cash, Cheque, Debit card, Standing order"),
    "Status": _STATUS,
}
FORM_TITLES = ("Delivery note", "Purchase order", "Goods received", "Repair request", "Credit note")
