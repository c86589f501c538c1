"""The sizes of images, and the faces in them."""

import io
import warnings
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from arcomem import ArcomemError, Option, Resource, StandardProcess
from arcomem.triples.vocabulary import ARCOMEM, RDF, SCHEMA, capture_iri, mint

if TYPE_CHECKING:
    from PIL.Image import Image

Box = tuple[int, int, int, int]  # left, top, width, height

_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "ICO", "JPEG2000"]
_MAX_PIXELS = 64_000_000
_SEARCHED_SIDE = 2000  # a larger image is scaled down to this before the search for faces


class SampleImageProcess(StandardProcess):
    """Records the size of each image, and the place of each face that looks at the camera.

    SVG images are only counted, as are those that can't be decoded or exceed 64 megapixels.
    """

    options = {
        "min.facedetect.size": Option(int, 30, "The least width of a face, in pixels."),
        "min.facedetect.votes": Option(int, 5, "More votes find fewer faces, and fewer false."),
    }

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        for key in cls.options:
            if not 0 <= config[key] <= 100_000:
                raise ArcomemError(f"option '{key}' must be from 0 to 100000, not {config[key]}.")

    def mapper(self, resource: Resource) -> None:
        if not resource.detected_mimetype.startswith("image/"):
            return
        if resource.detected_mimetype == "image/svg+xml":
            self.increment_counter("vector images")
            return
        if (image := _decode(resource.content)) is None:
            self.increment_counter("undecodable images")
            return
        add, capture = self.triple_store.add, capture_iri(resource.id)
        add(capture, RDF.type, SCHEMA.ImageObject)
        add(capture, SCHEMA.width, image.width)
        add(capture, SCHEMA.height, image.height)
        self.increment_counter("images")
        for box in self._faces(image):
            face = mint("face", resource.id, "-".join(map(str, box)))
            add(capture, ARCOMEM.face, face)
            add(face, RDF.type, ARCOMEM.Face)
            sides = ARCOMEM.left, ARCOMEM.top, SCHEMA.width, SCHEMA.height
            for side, pixels in zip(sides, box, strict=True):
                add(face, side, pixels)
            self.increment_counter("faces")

    def _faces(self, image: "Image") -> list[Box]:
        import numpy as np

        least = self.config["min.facedetect.size"]
        scale = max(1, max(image.size) / _SEARCHED_SIDE)
        if min(image.size) < max(least, scale):
            return []
        searched = image.resize((round(image.width / scale), round(image.height / scale)))
        boxes = _detector().detectMultiScale(
            np.asarray(searched),
            minNeighbors=self.config["min.facedetect.votes"],
            minSize=[int(np.ceil(least / scale))] * 2,
        )
        return sorted(map(tuple, np.rint(np.multiply(boxes, scale)).astype(int).tolist()))


def _decode(content: bytes) -> "Image | None":
    """In grey, and turned as a browser shows it."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > _MAX_PIXELS:
                return None
            return ImageOps.exif_transpose(image.convert("L"))
    except Exception:  # Pillow's decoders raise errors of every kind on damaged files
        return None


@cache
def _detector() -> Any:
    """Viola and Jones's method, with the cascade that Lienhart trained."""
    import cv2
    from cv2.data import haarcascades

    cv2.setNumThreads(0)  # the workers fill the cores already
    return cv2.CascadeClassifier(f"{haarcascades}haarcascade_frontalface_alt.xml")
