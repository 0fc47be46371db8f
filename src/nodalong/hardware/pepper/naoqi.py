"""NAOqi's numbers and names. The stand-in keeps its own, so that a slip here shows in tests."""

from nodalong.core.geometry import Pose

# ALVideoDevice's numbers, from the NAOqi 2.8 manual.
TOP_CAMERA, DEPTH_CAMERA = 0, 2
LUMA, YUV422, MILLIMETRES = 0, 9, 17
RESOLUTIONS = {160: 0, 320: 1, 640: 2, 1280: 3}  # By width.
XTION, XTION_LENS_DEG = 4, 58.0
DEPTH_MOUNT = Pose((0.05138, 0.039, 0.1194))  # In the head's frame, from Pepper's URDF.

LANGUAGES = {
    "ar": "Arabic",
    "cs": "Czech",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nb": "Norwegian",
    "nl": "Dutch",
    "no": "Norwegian",
    "pl": "Polish",
    "pt": "Portuguese",
    "pt-br": "Brazilian",
    "ru": "Russian",
    "sv": "Swedish",
    "tr": "Turkish",
    "zh": "Chinese",
    "zh-tw": "MandarinTaiwan",
}


def language_name(code: str) -> str:
    """NAOqi's name for a language tag such as en or pt-BR. Any other goes as it is written."""
    tag = code.lower().replace("_", "-")
    return LANGUAGES.get(tag) or LANGUAGES.get(tag.partition("-")[0], code)
