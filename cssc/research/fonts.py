"""Fonts for the scripts that Matplotlib's own does not cover."""

from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


def use_system_fonts(figure: Figure) -> bool:
    """Let the figure's texts fall back on fonts that have their letters. Whether any was needed."""
    texts = figure.findobj(Text)
    default = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    letters = {letter for text in texts for letter in text.get_text() if letter.isprintable()}
    missing = {letter for letter in letters if not default.get_char_index(ord(letter))}
    families = []
    # Matplotlib's own list of fonts is from its first run, and lacks those installed since.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first) if missing else ():
        with suppress(RuntimeError, OSError):  # Colour emoji and bitmap fonts cannot be drawn.
            font = font_manager.get_font(path)
            found = {letter for letter in missing if font.get_char_index(ord(letter))}
            if found and "lastresort" not in font.family_name.lower().replace(" ", ""):
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= found
        if not missing:
            break
    for text in texts if families else ():
        text.set_fontfamily([default.family_name, *families])
    return bool(families)


def _plainest_first(path: str) -> tuple[int, str]:
    return sum(style in path.lower() for style in ("bold", "italic", "oblique", "serif")), path
