"""Other libraries' errors, in few enough words for one of our messages."""


def first_line(error: BaseException | str) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
