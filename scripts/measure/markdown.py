"""Prints tables that can be pasted into docs/performance.md. A row is printed as soon as it is measured."""


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |")


def table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def paragraph(text: str) -> None:
    print(f"\n{text}")


def duration(seconds: float) -> str:
    if seconds >= 10:
        return f"{seconds:.1f} s"
    if seconds >= 0.1:
        return f"{seconds * 1000:,.0f} ms"
    return f"{seconds * 1000:.1f} ms"


def ratio(numerator: float, denominator: float) -> str:
    quotient = numerator / denominator
    return f"{quotient:,.0f}" if quotient >= 20 else f"{quotient:.1f}"
