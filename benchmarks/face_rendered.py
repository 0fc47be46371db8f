"""Face perception on rendered people, where the truth is known. Every figure is simulated.

python -m benchmarks.face_rendered
"""

import math

import numpy as np

from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.figure import Build
from training.sitter import SMILE, Sitter, film, looking_at

BUILDS = [
    Build(1.58 + 0.05 * (n * 5 % 6), n % 2, 0.3 + 0.08 * n, 0.15 * (n * 2 % 5), n / 5, style=n)
    for n in range(6)
]


def watch(sitter, seconds, aim=None):
    """Each frame's time, yaw and pitch in degrees, smile and position error. NaN where unseen."""
    decoder, rows = FaceDecoder(), []
    for frame in film([sitter], seconds, aim=aim or looking_at(sitter)):
        row = [frame.time, *[math.nan] * 4]
        for face in decoder.decode(frame)[:1]:
            error = math.dist(face.position, sitter.head(frame.time))
            row[1:] = math.degrees(face.yaw), math.degrees(face.pitch), face.smile, error
        rows.append(row)
    return np.array(rows).T


def wave(time, hertz):
    return np.sin(2 * np.pi * hertz * time)


def gain(times, angles, size, hertz):
    """The share of a sine that comes through in phase, and the noise that is left."""
    seen = np.isfinite(angles)
    if seen.sum() < 5:
        return math.nan, math.nan
    truth = size * wave(times[seen], hertz)
    slope, offset = np.polyfit(truth, angles[seen], 1)
    return slope, np.std(angles[seen] - slope * truth - offset)


def by_distance(build, metres):
    """A 4° nod at 3 Hz, and then a smile."""
    sitter = Sitter(
        lambda _: (metres, 0.0),
        lambda t: (0, 2 * wave(t, 3) * (t < 1), 0),
        lambda t: SMILE if t >= 1 else {},
        build,
    )
    times, _, pitch, smile, error = watch(sitter, 1.2)
    nod = gain(times[:30], pitch[:30], 2, 3)
    return np.isfinite(pitch).mean(), *nod, np.nanmean(error), np.nanmean(smile[:30]), smile[-1]


def near(build):
    def expression(t):
        jaw = {"jawOpen": 0.2 * (1 + wave(t, 4))} if t > 1 else {}
        return {unit: size * math.sin(math.pi * t) ** 2 for unit, size in SMILE.items()} | jaw

    times, yaw, *_ = watch(Sitter(degrees=lambda t: (8 * wave(t, 2), 0, 0), build=build), 1)
    shake = gain(times, yaw, 8, 2)[0]
    times, _, pitch, *_ = watch(Sitter(degrees=lambda t: (0, 2 * wave(t, 6), 0), build=build), 1)
    fast = gain(times, pitch, 2, 6)[0]
    talking = watch(Sitter(face_units=expression, build=build), 2)[2]
    still = Sitter(build=build)
    pitch = looking_at(still)(0)[1]
    _, yaws, pitches, *_ = watch(still, 1, lambda t: (12 * wave(t, 1), pitch + 8 * wave(t, 2)))
    return shake, fast, np.ptp(talking), np.std(yaws), np.std(pitches), yaws.mean(), pitches.mean()


def report(title, names, rows):
    print(title)
    for name, values in zip(names, np.transpose(rows), strict=True):
        print(f"  {name:44}{np.nanmean(values):6.2f}   by skin tone: {np.round(values, 2)}")


if __name__ == "__main__":
    for metres in (0.5, 1, 2, 3, 4):
        names = ["share of frames", "gain of a 4° nod at 3 Hz", "pitch noise (°)"]
        names += ["position error (m)", "smile score, neutral", "smile score, smiling"]
        report(f"At {metres} m", names, [by_distance(build, metres) for build in BUILDS])
    names = ["gain of a 16° shake at 2 Hz", "gain of a 4° nod at 6 Hz"]
    names += ["pitch range while smiling and talking (°)"]
    names += [f"{angle} noise while the robot's head moves (°)" for angle in ("yaw", "pitch")]
    names += [f"{angle} when facing the robot (°)" for angle in ("yaw", "pitch")]
    report("At 1 m", names, [near(build) for build in BUILDS])
