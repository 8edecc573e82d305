"""Screenshots as an animated GIF, each above its caption."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

_BAR_HEIGHT = 52
_BAR_COLOUR = "#0b4f54"


class Frame(NamedTuple):
    png: bytes
    caption: str
    seconds: float
    action: str = ""
    """The key or the click that led to it."""


def save_animation(frames: Sequence[Frame], path: Path) -> None:
    pictures = list(map(_captioned, frames))
    width, height = pictures[0].size
    strip = Image.new("RGB", (width, height * len(pictures)))
    for number, picture in enumerate(pictures):
        strip.paste(picture, (0, number * height))
    # With one palette, a frame stores only the pixels that changed.
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *others = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    durations = [round(1000 * frame.seconds) for frame in frames]
    first.save(path, save_all=True, append_images=others, duration=durations, loop=0, optimize=True)


def _captioned(frame: Frame) -> Image.Image:
    screenshot = Image.open(BytesIO(frame.png))
    picture = Image.new("RGB", (screenshot.width, screenshot.height + _BAR_HEIGHT), _BAR_COLOUR)
    picture.paste(screenshot)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(22)
    middle = screenshot.height + _BAR_HEIGHT // 2
    pen.text((32, middle), frame.caption, "white", font, anchor="lm")
    pen.text((picture.width - 32, middle), frame.action, "#ffd98a", font, anchor="rm")
    return picture
