"""Keeps text from a repository or a model from acting on the terminal."""


def printable(text: str, keep: str = "\t") -> str:
    """Control characters, direction overrides and undecodable bytes are spelled out."""
    if text.isprintable():
        return text
    spaces = "\xa0\u3000"
    return "".join(c if c.isprintable() or c in keep or c in spaces else ascii(c)[1:-1] for c in text)
