description: A visitor pauses and is misheard as real people are, and the model is too slow.
dialog: interview
people:
  - route: stand
    reactions:
      - {hears: your name, say: My name is Maria.}
      - {hears: how many robots, say: Two.}
      - hears: like to do
        say: >-
          Well, in the summer I like to go out on my bicycle, and in the winter I mostly stay in
          and cook for my friends, which takes up most of the weekend.
      - {hears: at home, question: true, say: "At home, I think."}
language_model:
  - {reply: How nice., delay: 30}
expect:
  - variables: {model: timeout}
  - never_said: How nice
  - outcome: completed
