"""Traditional characters as Simplified ones."""

import warnings


def simplified(text: str) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # zhconv imports pkg_resources, which warns of its own end.
        import zhconv

        return str(zhconv.convert(text, "zh-cn"))
