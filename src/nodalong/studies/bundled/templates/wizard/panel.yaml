# The wizard's buttons, each with its key. Behaviour is also measured from each step that has a
# name until the next button is pressed.
name: listening
variables: {listening: I see., thanks: That is all.}
panel:
  Greet: {key: "1", say: Hello., gesture: wave}
  Ask for a story: {key: "2", name: story, say: "Will you tell me about your week?"}
  Show interest: {key: "3", say: "{listening}", gesture: nod}
  Ask for more: {key: "4", name: follow-up, say: "What happened then?"}
  Ask again: {key: "5", say: "Sorry, could you repeat that?"}
  Finish:
    key: "0"
    steps:
      - "{thanks} Goodbye."
      - end: completed
