description: Shows a painting to one visitor or a party, and asks what each of them thought.
steps:
  - choose: party.size
    when:
      over 1: {say: "Welcome, all of you!", gesture: wave}
    otherwise: {say: Welcome!, gesture: wave}
  - ask: Would you like to hear about the painting?
    to: anyone                # Whoever answers becomes the partner.
    buttons: true
    no:
      - Enjoy your visit.
      - end: declined
  - name: painting
    show: {picture: guide/harbour.png, text: The harbour at dawn}
  - look: left                # The robot remembers where its visitors stand.
  - say: This painting shows the harbour at dawn. [pause] Look at the *light* on the water.
    gesture: point_left
  - look: partner
  - each: party
    steps:
      - {ask: Did you like it?, yes: I am glad., no: That is all right.}
      - log:                  # One row for each visitor, with who they were and what they answered.
  - name: goodbye
    say: Thank you for coming. Goodbye!
panel:                        # Buttons for a wizard, in the console.
  Come closer: {key: "1", say: Please come a little closer.}
  The painting again: {key: "2", jump: painting}
  Wrap up: {key: "3", jump: goodbye}
