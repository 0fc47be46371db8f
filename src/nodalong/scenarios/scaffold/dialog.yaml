# Try it from the keyboard with `nodalong run dialog.yaml`, or add `--camera 0`.
description: Offers a tour, and takes a nod, a shake or a word for an answer.
language: en

steps:
  - say: [Hello!, Good to see you!]
    gesture: wave
  - ask: Would you like a tour of the lab?
    retries: 2
    yes:
      - say: Wonderful. The tour starts by the window.
        gesture: point_left
    no: Another time, then.
    silence: I will be here if you need me.
  - say: Goodbye!
