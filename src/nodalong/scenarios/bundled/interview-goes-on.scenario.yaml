description: A visitor goes on just as the robot takes the turn. The model's server is down.
dialog: interview
people:
  - route: stand
    population: still
    reactions:
      - {hears: your name, say: "My name is [pause 1.0] Tom."}
      - {hears: how many robots, say: Zero.}
      - {hears: like to do, say: "I read a lot. [pause 1.5] Mostly about boats."}
      - {hears: at home, question: true, say: At home.}
language_model:
  - {fails: unreachable, delay: 1}
expect:
  - variables: {name: Tom, pastime: I read a lot. Mostly about boats., model: unreachable}
  - {said: Thank you for telling me, times: 1}
  - outcome: completed
