"""Raised and lowered text, written so that it never runs into the number before it."""

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LONGEST = 30


def script(mark: str, text: str, following: str = "") -> str:
    """`mark` is `^` or `_`: 2^n, 2^(n-1), 1011₂, x_i, x^(2)y."""
    inner = text.strip()
    if not inner:
        return text
    if mark == "_" and inner.isdecimal():
        return text.translate(_SUBSCRIPTS)
    # Such a long one is only small print.
    if len(inner) > _LONGEST and " " in inner:
        return f" {text}"
    runs_on = text[-1].isalnum() and following[:1].isalnum()
    is_plain = inner.lstrip("-+−").isalnum() and not runs_on
    return text.replace(inner, f"{mark}{inner}" if is_plain else f"{mark}({inner})")
