import io

import pytest
from arcomem_modules.images import SampleImageProcess
from PIL import Image

from arcomem import Resource
from arcomem.archive import read_resources
from arcomem.testing import run_module
from arcomem.triples.vocabulary import ARCOMEM, SCHEMA, capture_iri


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return Resource.of(f"http://a.example/{format}", file.getvalue(), f"image/{format.lower()}")


def faces(resource, least=30):
    graph = run_module(SampleImageProcess, [resource], {"min.facedetect.size": least}).triples
    sides = ARCOMEM.left, ARCOMEM.top, SCHEMA.width, SCHEMA.height
    found = graph.objects(capture_iri(resource.id), ARCOMEM.face)
    return [[graph.value(face, side).value for side in sides] for face in found]


@pytest.fixture(scope="module")
def portrait(shared):
    """It is 370 pixels square, and the face is about 160 wide."""
    archive = shared / "data/archives/ukwa_BL-20140325121225068-00000-32090-opera-8443.warc.gz"
    photo = next(r for r in read_resources(archive) if "Lewis5016sf" in r.url)
    return Image.open(io.BytesIO(photo.content))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF"])
def test_the_size_is_recorded(format):
    image = saved(Image.new("RGB", (64, 48), "teal"), format)
    result, capture = run_module(SampleImageProcess, [image]), capture_iri(image.id)
    size = [result.triples.value(capture, side).value for side in (SCHEMA.width, SCHEMA.height)]
    assert (size, result.counters) == ([64, 48], {"images": 1})


def test_what_cannot_be_decoded_is_counted():
    whole = saved(Image.effect_noise((64, 64), 50)).content
    resources = [
        Resource.of("http://a.example/cut", whole[:500], "image/png"),
        saved(Image.new("1", (9000, 9000))),
        Resource.of(
            "http://a.example/v", '<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml"
        ),
        Resource.of("http://a.example/", "<!doctype html><p>Not found", "image/png"),
    ]
    result = run_module(SampleImageProcess, resources)
    assert result.counters == {"undecodable images": 2, "vector images": 1}
    assert not result.triples


def test_a_face_is_found_unless_it_is_too_small(portrait):
    assert faces(saved(portrait), least=80) == [pytest.approx([77, 37, 160, 160], abs=15)]
    assert faces(saved(portrait), least=250) == []


def test_a_photo_is_turned_as_its_exif_says(portrait):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = saved(portrait.rotate(90), "JPEG", exif=exif)
    assert faces(sideways) == [pytest.approx([77, 37, 160, 160], abs=15)]


def test_a_large_image_gives_boxes_in_its_own_pixels(portrait):
    wide = Image.new("RGB", (4000, 370), "grey")
    wide.paste(portrait, (3000, 0))
    assert faces(saved(wide, "JPEG"), least=80) == [pytest.approx([3077, 37, 160, 160], abs=15)]
