"""Record the voice model's answers to simulated speakers: python -m training.voice_answers

`percepts` fidelity replays them. Run this after changing the model or the synthesis.
"""

import numpy as np

from nodalong.core.emotions import WALK_UP_EMOTIONS
from nodalong.core.seeds import stream
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.perception.recognisers import default_voice
from nodalong.perception.voice.decoder import VoiceDecoder
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript, Reaction
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.microphone import SimulatedMicrophone

LINES = {"word": "yes", "phrase": "no, not really", "sentence": "I am looking for the meeting room"}
SPEAKERS = 40


def answer(emotion: str, line: str, seed: int) -> list[float]:
    """The scores of someone standing at 1 m, or zeros if they were not heard as speech."""
    script = PersonScript(emotion=emotion, route="stand", reactions=(Reaction(at=1, say=line),))
    person = SimulatedPerson(script, seed, (0.0, 0.0, 1.15))
    microphone = SimulatedMicrophone("microphone", [person], RobotSpeechLog(), stream(seed, "room"))
    decoder = VoiceDecoder()
    times = np.arange(0, person.speech[0].end + 1.5, 0.1)
    heard = [each for time in times for each in decoder.decode(microphone.read(time), False)]
    return [heard[-1].scores[label] if heard else 0.0 for label in WALK_UP_EMOTIONS]


if __name__ == "__main__":
    scores = np.array(
        [
            [[answer(emotion, line, seed) for seed in range(SPEAKERS)] for line in LINES.values()]
            for emotion in WALK_UP_EMOTIONS
        ]
    )
    judged = scores.any(-1)
    right = judged & (scores.argmax(-1) == np.arange(len(scores))[:, None, None])
    results = {
        f"{name}_{kind}": round(float(outcomes[:, i].mean()), 3)
        for name, outcomes in (("judged", judged), ("uar", right))
        for i, kind in enumerate(LINES)
    }
    model = default_voice().model
    card = Card(
        method="voice-answers",
        data=f"{SPEAKERS} simulated speakers in each emotion",
        terms="None: it is simulated",
        real_data=False,
        labels=WALK_UP_EMOTIONS,
        scores=results,
        settings={
            "lines": list(LINES.values()),
            "least_score": model.card.settings["least_score"],
            "recogniser": model.sha256,
        },
        command="python -m training.voice_answers",
    )
    save_model(SHIPPED / "voice-answers.npz", ModelFile(card, {"scores": scores.round(4)}))
    print(*(f"{name}: {value:.1%}" for name, value in results.items()), sep="\n")
    print("Recall of", *WALK_UP_EMOTIONS, "in a sentence:", right[:, -1].mean(-1))
    neutral, sad = (WALK_UP_EMOTIONS.index(label) for label in ("neutral", "sad"))
    print(f"Neutral sentences heard as sad: {np.mean(scores[neutral, -1].argmax(-1) == sad):.0%}")
