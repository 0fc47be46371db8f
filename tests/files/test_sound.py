import av
import numpy as np
import pytest

from nodalong.core.errors import InputError
from nodalong.files import sound
from nodalong.files.sound import RATE, read_clip, read_sound


def write(path, channels, rate, codec, layout=None):
    """`channels` is (channels, samples)."""
    layout = layout or ("mono", "stereo")[len(channels) - 1]
    with av.open(str(path), "w") as container:
        track = container.add_stream(codec, rate, layout=layout)
        samples = np.ascontiguousarray(channels, np.float32)
        frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    return path


def tone(rate, seconds=2.5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


def peak_hertz(clip):
    return np.abs(np.fft.rfft(clip.samples)).argmax() * RATE / len(clip.samples)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels"),
    [
        ("déjà vu.wav", "pcm_s16le", 8000, 1),
        ("a.WAV", "pcm_s24le", 96000, 2),
        ("a.wav", "pcm_u8", 11025, 1),
        ("a.flac", "flac", 44100, 2),
        ("a.ogg", "libopus", 48000, 1),
        ("a.mp3", "libmp3lame", 22050, 2),
        ("a.m4a", "aac", 44100, 2),
    ],
)
def test_any_form_gives_the_same_sound(tmp_path, caplog, name, codec, rate, channels):
    clip = read_clip(write(tmp_path / name, [tone(rate)] * channels, rate, codec))
    assert (clip.rate, clip.samples.dtype) == (RATE, np.float32)
    assert clip.time == pytest.approx(2.5, abs=0.06)
    assert peak_hertz(clip) == pytest.approx(440, abs=1)
    assert clip.samples.std() == pytest.approx(0.5 / 2**0.5, rel=0.08)
    assert not caplog.records


@pytest.mark.parametrize("gains", [(1, -1), (0, 1), (0, 0, 1, 0, 0, 0)])
def test_no_arrangement_of_channels_loses_the_sound(tmp_path, gains):
    layout = "5.1" if len(gains) == 6 else None
    path = write(tmp_path / "a.wav", np.outer(gains, tone(RATE)), RATE, "pcm_s16le", layout)
    assert read_clip(path).samples.std() > 0.05


def test_sound_streams_a_second_at_a_time(tmp_path, monkeypatch):
    path = write(tmp_path / "a.wav", [tone(44100)], 44100, "pcm_s16le")
    assert [block.time for block in read_sound(path)] == pytest.approx([1, 2, 2.5])
    monkeypatch.setattr(sound, "MAX_CLIP_SECONDS", 2)
    with pytest.raises(InputError, match="limit of 2 s"):
        read_clip(path)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "libmp3lame")]
)
def test_a_file_cut_short_gives_what_it_has_and_says_so(tmp_path, caplog, name, codec):
    path = write(tmp_path / name, [tone(RATE, 6)], RATE, codec)
    path.write_bytes(path.read_bytes()[: int(0.6 * path.stat().st_size)])
    assert 2 < read_clip(path).time < 4
    assert "cut short" in caplog.text


@pytest.mark.parametrize("content", [None, b"", b"file,label\n" * 50, b"RIFF\x24\x00\x00\x00WAVE"])
def test_what_is_not_sound_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.wav"):
        read_clip(tmp_path / "bad.wav")


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    samples = tone(RATE)
    samples[100:110] = np.nan
    clip = read_clip(write(tmp_path / "a.wav", [samples], RATE, "pcm_f32le"))
    assert peak_hertz(clip) == pytest.approx(440, abs=1)


@pytest.mark.parametrize(("hiss", "click"), [(0, 0), (0.02, 0), (0, 0.9)])
def test_a_silent_first_track_does_not_hide_the_second(tmp_path, hiss, click):
    beeps = tone(RATE) * (np.arange(40_000) // 8000 % 2)
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        tracks = [container.add_stream("flac", RATE, layout="mono") for _ in range(2)]
        noise = np.random.default_rng(0).normal(0, hiss, len(beeps))
        noise[16_000:16_400] += click
        for track, samples in zip(tracks, (noise, beeps), strict=True):
            frame = av.AudioFrame.from_ndarray(np.float32([samples]), format="fltp", layout="mono")
            frame.sample_rate, frame.pts = RATE, 0
            container.mux([*track.encode(frame), *track.encode(None)])
    assert peak_hertz(read_clip(tmp_path / "a.mkv")) == pytest.approx(440, abs=1)
