"""Whether rendered faces can be read, by distance: python -m benchmarks.rendering"""

from dataclasses import replace

from benchmarks.speed.inputs import EYE, facing
from nodalong.core.percepts import SMILE_THRESHOLD
from nodalong.core.seeds import stream
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera


def faces(people: int = 12) -> None:
    """Each person stands still for a second, then smiles."""
    print("metres  frames with a face  smiles seen  false smiles")
    for metres in (0.5, 1.0, 2.0, 3.0, 4.0):
        found = seen = false = 0
        for seed in range(people):
            script = {"route": "stand", "stop": metres, "population": "still"}
            script["reactions"] = [{"at": 1.0, "do": "smile", "hold": 2}]
            person = SimulatedPerson(PersonScript.model_validate(script), seed, EYE)
            person.build = replace(person.build, skin_tone=seed / (people - 1))
            view = facing(person, 0)
            camera = SimulatedCamera("camera", Scene([person]), lambda v=view: v, stream(seed))
            decoder = FaceDecoder()
            frames = [decoder.decode(camera.read(frame / 30)) for frame in range(60)]
            found += sum(map(bool, frames))
            smiling = [any(face.smile >= SMILE_THRESHOLD for face in frame) for frame in frames]
            seen, false = seen + (sum(smiling[30:]) >= 5), false + any(smiling[:30])
        print(f"{metres:6}  {found / (60 * people):18.0%}  {seen:8}/{people}  {false:9}/{people}")


if __name__ == "__main__":
    faces()
