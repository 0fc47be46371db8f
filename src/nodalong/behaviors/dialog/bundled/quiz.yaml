description: Asks three questions from a table, takes a touch or a word for each, and keeps the score.
variables: {score: 0}
steps:
  - say: Let us play a quiz. Touch your answer, or say it.
    show: Quiz
  - each: quiz/items.csv      # Each column is a variable in the steps below.
    sample: 3                 # Three rows, drawn under the seed.
    steps:
      - ask: "{prompt}"
        show: {picture: "{picture}"}
        buttons: ["{a}", "{b}", "{c}"]
        store: choice
        timeout: 10
      - log: {correct: "{choice == right}"}
      - choose: choice
        when:
          "{right}":
            - set: {score: "{score + 1}"}
            - That is *right*!
        otherwise: The answer is [pause 0.4] {right}.
  - show: "{score} of 3"
  - choose: score
    when:
      at least 2: Well done! You got {score} right.
    otherwise: You got {score} right. Thank you for playing.
