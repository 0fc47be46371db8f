description: A short interview in free speech. A language model helps, if the rig has one.

variables:
  listening_nods: yes     # A study's condition can set this to no.

steps:
  - {say: Hello. I would like to ask you a few questions., gesture: wave}

  - ask_open: What is your name?
    pick: name
    store: name
    answered: Nice to meet you, {name}.
    unclear: Never mind. It is nice to meet you.
    silence: [I will leave you in peace. Goodbye., {end: no_answer}]

  - ask_open: How many robots have you talked to before?
    pick: number
    store: robots
    again: Please give me just a number. How many robots?
  - choose: robots
    when:
      "0": Then I am honoured to be the first.
      over 0: Then you know what to expect.

  - ask_open: What do you like to do in your free time?
    store: pastime
    longest: 60
    too_long: I am sorry to interrupt. We are short of time.
    answered:
      - chat: >-
          You are Pepper, a friendly robot who is interviewing a visitor. Show that you understood
          what they said about their free time, and ask one short question about it.
        turns: 1
        max_words: 30
        fallback: Thank you for telling me about that.
        optional: true
        result: model

  - ask_open: Lastly, would you rather have a robot at home, or at work?
    store: place
    words:
      home, house: I would like to see your home one day.
      work, office: I would try to be a good colleague.
      neither, nowhere: That is fair enough.

  - {say: That was all. Thank you for talking with me., gesture: bow}
